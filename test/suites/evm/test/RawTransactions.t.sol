// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

import "../src/Base.sol";

// Each is signed with the key 1 and sends 5 wei to 0xc0de, with 100,000 gas at up to 10 wei.
// Nonce 0.
bytes constant LEGACY = hex"f862800a830186a094000000000000000000000000000000000000c0de058082f4f5a05c9855a005df1bc57ebd935329"
    hex"3a9244ed846bdf4428f2b11c5f475b1c3ba373a07253de6bb3969114056c8ce427eb54aac160fcad586ee69276874fb6"
    hex"df02aa5d";

// Nonce 3.
bytes constant LATE = hex"f862030a830186a094000000000000000000000000000000000000c0de058082f4f5a05c804dc8e5d58e6684c108676c"
    hex"856c4344df47a63e48eb5cb8dea8e3a2c31cbaa038248997b7e6e72112812271390129535ef04fe21a8485b413a42fb9"
    hex"e4409998";

// For chain 1.
bytes constant MAINNET = hex"f860800a830186a094000000000000000000000000000000000000c0de058026a0ca39d074082a9754e6370b0aa685d1"
    hex"073a78e7d0639aeb06c49f50d98de23163a00e47c3551b1aa34b5b60de2b6ad229d7d2c89f41a1a71fa64624403058fa"
    hex"851b";

// With 20,000 gas.
bytes constant STARVED = hex"f861800a824e2094000000000000000000000000000000000000c0de058082f4f6a07409c2aca55a02bbd62500861a24"
    hex"c87360afcfee08a33c61a32029c23d1802eca0250475e11ef1b4fb8496b1d58a2de4236cc357d60656c257f30c8f2c53"
    hex"3d81d8";

// With 20,000,000 gas.
bytes constant GREEDY = hex"f863800a8401312d0094000000000000000000000000000000000000c0de058082f4f5a01cb329a75028b3bfbed5f3b7"
    hex"b779c8ed363de1406fe7221bba62c0b00557666aa037488dec1c16cd15b9f13041a25b109b3a6c758c7ade7a7973725b"
    hex"f0b2cf8684";

// Deploys the code 0x2a.
bytes constant CREATION = hex"f858800a830186a080058a602a60005360016000f382f4f6a07fd11d369119317da1eaa781d6c196754895fb9d1c3d05"
    hex"96d6b1413cd0f2660ea00dc1ceac86970e0e7a546eb94e3bcdbef250fa491b7ba9de34e92b05ae9e89c2";

// Lists slot 0 of its target.
bytes constant LISTED = hex"01f89d827a69800a830186a094000000000000000000000000000000000000c0de0580f838f794000000000000000000"
    hex"000000000000000000c0dee1a0000000000000000000000000000000000000000000000000000000000000000080a0dd"
    hex"c266456193dd89e427de758150343265faec5b3f997af24c744656d4cecb1aa051b2c9389efa3f58f17b526f6bebca5b"
    hex"188f20bdf07ef40f4feca6b29a3569f6";

// Tips 2 wei.
bytes constant TIPPING = hex"02f865827a6980020a830186a094000000000000000000000000000000000000c0de0580c001a0bd12706693f2df36f8"
    hex"673e7b4771155b45fcf81ddf6f1091dee86ac9ecbbc499a009dabb7343d8759eaafd7e78cf22c90c29ed7a5cd70ff33b"
    hex"b3587eab486fd7d6";

// Carries one blob.
bytes constant BLOB = hex"03f888827a6980020a830186a094000000000000000000000000000000000000c0de0580c003e1a001ababababababab"
    hex"abababababababababababababababababababababababab80a070b49a4bb1ab08326e6351a990cb64f639f6b5488a8c"
    hex"ed9186efbae9b3efc035a059536667ce4ddc6bb8ab05197df784b4079c49964435b35f0e685d37d0735c94";

// Delegates the account of the key 2 to its target.
bytes constant DELEGATING = hex"04f8c4827a6980020a830186a094000000000000000000000000000000000000c0de0580c0f85ef85c827a6994000000"
    hex"000000000000000000000000000000c0de8080a0024fb6f81894bf68377e14b33db337c01c12a8e66e9c8963be6a6aff"
    hex"06a7a22da03f17ef6e12bdc077ce5364284248c03450e6d3120132409ddb665e913418dd8b01a0c975c590d4d021461e"
    hex"6e16d875655cbda74de22afed235d0609eca2ae047f2429f9023df9dbef62500d11e63b2bfc8736843f82913a52d660a"
    hex"d68f3750289848";

contract Sink {
    address public origin;

    receive() external payable {
        origin = tx.origin;
    }
}

contract RawTransactionsTest {
    address constant SIGNER = 0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf;
    address payable constant TARGET = payable(address(0xc0de));

    function setUp() public {
        vm.deal(SIGNER, 1 ether);
        vm.fee(1);
        vm.coinbase(ALICE);
        vm.etch(TARGET, type(Sink).runtimeCode);
    }

    function expectSent(uint256 fee, uint256 tip) internal view {
        vm.assertEq(Sink(TARGET).origin(), SIGNER);
        vm.assertEq(TARGET.balance, 5);
        vm.assertEq(1 ether - 5 - SIGNER.balance, fee);
        vm.assertEq(ALICE.balance, tip);
        vm.assertEq(vm.getNonce(SIGNER), 1);
        vm.assertEq(tx.origin, msg.sender);
        vm.assertEq(block.basefee, 1);
    }

    uint256 constant GAS = 43_217;

    function test_broadcastChargesFees() public {
        vm.broadcastRawTransaction(LEGACY);
        expectSent(GAS * 10, GAS * 9);
    }

    function test_broadcastIgnoresNonce() public {
        vm.broadcastRawTransaction(LATE);
        expectSent(GAS * 10, GAS * 9);
    }

    function test_broadcastWithAccessList() public {
        vm.broadcastRawTransaction(LISTED);
        expectSent((GAS + 2300) * 10, (GAS + 2300) * 9);
    }

    function test_broadcastWithTip() public {
        vm.broadcastRawTransaction(TIPPING);
        expectSent(GAS * 3, GAS * 2);
    }

    function test_broadcastWithBlob() public {
        vm.broadcastRawTransaction(BLOB);
        expectSent(GAS * 3 + 2 ** 17, GAS * 2);
    }

    function test_broadcastThatHaltsPaysForAllGas() public {
        vm.etch(TARGET, hex"fe");
        vm.broadcastRawTransaction(LEGACY);
        vm.assertEq(SIGNER.balance, 1 ether - 1_000_000);
    }

    function test_broadcastRefusesLowPrice() public {
        vm.fee(11);
        vm.broadcastRawTransaction(LEGACY);
    }

    function test_broadcastRefusesPoorSender() public {
        vm.deal(SIGNER, 4);
        vm.broadcastRawTransaction(LEGACY);
    }

    function test_broadcastRefusesOtherChain() public {
        vm.broadcastRawTransaction(MAINNET);
    }

    function test_executeIsFree() public {
        vm.assertEq(vm.executeTransaction(LEGACY), "");
        expectSent(0, 0);
    }

    function test_executeCreation() public {
        vm.assertEq(vm.executeTransaction(CREATION), hex"2a");
        vm.assertEq(vm.computeCreateAddress(SIGNER, 0).code, hex"2a");
    }

    function test_executeWithAuthorization() public {
        vm.executeTransaction(DELEGATING);
        vm.assertEq(vm.addr(2).code, abi.encodePacked(hex"ef0100", TARGET));
    }

    function test_executeIsNotAnExpectedCall() public {
        vm.expectCall(TARGET, "");
        vm.executeTransaction(LEGACY);
    }

    function test_executeThatRevertsKeepsNonce() public {
        vm.etch(TARGET, hex"60015ffd");
        vm._expectCheatcodeRevert(bytes("transaction reverted: 0x00"));
        vm.executeTransaction(LEGACY);
        vm.assertEq(vm.getNonce(SIGNER), 1);
        vm.assertEq(SIGNER.balance, 1 ether);
    }

    function test_executeReportsHalt() public {
        vm.etch(TARGET, hex"5b5f56");
        vm.executeTransaction(LEGACY);
    }

    function test_executeRefusesWrongNonce() public {
        vm.executeTransaction(LATE);
    }

    function test_executeRefusesTooLittleGas() public {
        vm.executeTransaction(STARVED);
    }

    function test_executeRefusesTooMuchGas() public {
        vm.executeTransaction(GREEDY);
    }

    function test_executeRefusesTruncatedData() public {
        vm.executeTransaction(hex"f86580");
    }

    function test_executeRefusesUnknownType() public {
        vm.executeTransaction(hex"05c0");
    }
}
