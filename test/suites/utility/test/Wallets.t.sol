// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Base, Vm} from "../src/Base.sol";

contract WalletsTest is Base {
    uint256 constant ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141;
    address constant ONE = 0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf;
    string constant PHRASE = "test test test test test test test test test test test junk";
    string constant PATH = "m/44'/60'/0'/0";
    uint256 constant FIRST_KEY = 0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80;
    string constant CZECH = "prase starosta fajfka nahradit strhnout podpora najisto vojensky diktovat hrnek "
        "karton komnata panna kralovat vinice penze hravost vichr";
    uint256 constant CZECH_KEY = 0x877bb63aa8dca9507722912373ec8990e39049b01df0d3bdea81c5213131de40;

    function test_addr() public {
        assertEq(vm.addr(1), ONE);
        assertEq(vm.addr(1), ONE);
        refuses(abi.encodeCall(vm.addr, 0), "vm.addr: private key cannot be 0");
        refuses(
            abi.encodeCall(vm.addr, ORDER),
            string.concat("vm.addr: private key must be less than the Secp256k1 curve order (", vm.toString(ORDER), ")")
        );
    }

    function test_createWallet() public {
        Vm.Wallet memory wallet = vm.createWallet(1);
        assertEq(wallet.addr, ONE);
        assertEq(wallet.privateKey, 1);
        assertEq(address(uint160(uint256(keccak256(abi.encode(wallet.publicKeyX, wallet.publicKeyY))))), ONE);
        assertEq(vm.getLabel(ONE), string.concat("unlabeled:", vm.toString(ONE)));
        assertEq(vm.createWallet(1, "one").addr, ONE);
        assertEq(vm.getLabel(ONE), "one");
        assertEq(vm.getWallets().length, 0);
    }

    function test_createWalletFromName() public {
        Vm.Wallet memory wallet = vm.createWallet(unicode"Zoë");
        assertEq(wallet.privateKey, uint256(keccak256(unicode"Zoë")));
        assertEq(vm.getLabel(wallet.addr), unicode"Zoë");
    }

    function test_labels() public {
        assertEq(vm.getLabel(address(0xc0)), "configured");
        vm.label(address(0xc0), "renamed");
        assertEq(vm.getLabel(address(0xc0)), "renamed");
    }

    function test_deriveKey() public pure {
        assertEq(vm.deriveKey(PHRASE, 0), FIRST_KEY);
        assertEq(vm.addr(vm.deriveKey(PHRASE, 1)), 0x70997970C51812dc3A010C7d01b50e0d17dc79C8);
        assertEq(vm.deriveKey(PHRASE, "44h/60h/0h/0/", 0), FIRST_KEY);
        assertEq(vm.deriveKey(PHRASE, "m", 0), 0xbc66cc760775548bb6567bc2c4cf2ed4166d395a189afc6f75209ecc03f8198b);
        assertEq(vm.deriveKey(PHRASE, 1 << 31), 0x01b889f4861fc37595505809fc07b28f85bf8e8b6673aa39fc10d71a3e1f5e9a);
        assertEq(vm.deriveKey(CZECH, 0, "czech"), CZECH_KEY);
        assertEq(vm.deriveKey(CZECH, PATH, 0, "czech"), CZECH_KEY);
    }

    function refusesToDerive(string memory phrase, string memory path, string memory language, string memory message)
        private
    {
        refuses(
            abi.encodeWithSignature("deriveKey(string,string,uint32,string)", phrase, path, 0, language),
            string.concat("vm.deriveKey: ", message)
        );
    }

    function test_deriveKeyRefusals() public {
        string memory unbalanced = vm.replace(PHRASE, "junk", "test");
        refusesToDerive(unbalanced, PATH, "english", string.concat("the phrase `", unbalanced, "` is invalid"));
        refusesToDerive("test  junk", PATH, "english", "the word `` is invalid");
        refusesToDerive("Test", PATH, "english", "the word `Test` is invalid");
        refusesToDerive("test junk", PATH, "english", "the mnemonic's entropy length `3` is invalid");
        refusesToDerive(PHRASE, PATH, "french", "the word `test` is invalid");
        refusesToDerive(PHRASE, PATH, "latin", 'unsupported mnemonic language: "latin"');
        refusesToDerive(PHRASE, "m/x", "english", "Malformatted index during derivation: m/x/0");
    }

    function test_rememberKey() public {
        assertEq(vm.rememberKey(1), ONE);
        assertEq(vm.rememberKey(1), ONE);
        assertEq(vm.getWallets().length, 1);
        assertEq(vm.getWallets()[0], ONE);
    }

    function test_rememberKeys() public {
        address[] memory accounts = vm.rememberKeys(PHRASE, PATH, 2);
        assertEq(accounts.length, 2);
        assertEq(accounts[1], vm.addr(vm.deriveKey(PHRASE, 1)));
        assertEq(vm.rememberKeys(CZECH, PATH, "czech", 1)[0], vm.addr(CZECH_KEY));
        assertEq(vm.getWallets().length, 3);
    }
}
