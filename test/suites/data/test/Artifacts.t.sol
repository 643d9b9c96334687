// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "../src/Base.sol";
import {Refusing, Twin, Vault} from "../src/Vault.sol";
import {Twin as OtherTwin} from "../src/other/Twin.sol";

contract ArtifactsTest is Base {
    function test_getCodeByEveryName() public view {
        string[5] memory names =
            ["Vault", "Vault:0.8.39", "Vault.sol:Vault", "src/Vault.sol:Vault:0.8.39", "out/Vault.sol/Vault.json"];
        for (uint256 i; i < names.length; i++) {
            vm.assertEq(vm.getCode(names[i]), type(Vault).creationCode);
            vm.assertEq(vm.getDeployedCode(names[i]), type(Vault).runtimeCode);
        }
        vm.assertEq(vm.getCode("other/Twin.sol"), type(OtherTwin).creationCode);
        vm.assertEq(vm.getCode("Vault.sol:Twin"), type(Twin).creationCode);
    }

    function test_artifactsOfOtherTools() public view {
        vm.assertEq(vm.getCode("fixtures/hardhat.json"), hex"6001");
        vm.assertEq(vm.getDeployedCode("fixtures/hardhat.json"), hex"6002");
    }

    function test_getCodeErrors() public {
        refuses("getCode", "Absent", "no matching artifact found");
        refuses("getCode", "Twin", "multiple matching artifacts found");
        refuses("getCode", "Vault.sol", "multiple matching artifacts found");
        refuses("getCode", "Unfinished", "no bytecode for contract; is it abstract or unlinked?");
        refuses("getDeployedCode", "fixtures/solc.json", "no bytecode for contract; is it abstract or unlinked?");
        refuses(
            "getCode", "Vault:0.8", "failed parsing version: unexpected end of input while parsing minor version number"
        );
    }

    function test_getArtifactPath() public anywhere {
        string memory path = string.concat(vm.projectRoot(), "/out/Vault.sol/Vault.json");
        vm.assertEq(vm.getArtifactPathByCode(type(Vault).creationCode), path);
        vm.assertEq(vm.getArtifactPathByDeployedCode(type(Vault).runtimeCode), path);
        refusesWith("getArtifactPathByCode", "(bytes)", abi.encode(hex"00"), "no matching artifact found");
    }

    function check(address vault, address expected, uint256 limit, uint256 value) internal view {
        vm.assertEq(addresses(vault, Vault(vault).creator()), addresses(expected, address(this)));
        vm.assertEq(uints(Vault(vault).limit(), vault.balance), uints(limit, value));
    }

    function created(uint256 nonce) internal view returns (address) {
        return vm.computeCreateAddress(address(this), nonce);
    }

    function salted(bytes32 salt, bytes memory args) internal view returns (address) {
        return vm.computeCreate2Address(salt, keccak256(bytes.concat(type(Vault).creationCode, args)), address(this));
    }

    function test_deployCode() public {
        check(vm.deployCode("Vault"), created(1), 0, 0);
        check(vm.deployCode("Vault", abi.encode(5)), created(2), 5, 0);
        check(vm.deployCode("Vault", uint256(9)), created(3), 0, 9);
        check(vm.deployCode("Vault", abi.encode(5), uint256(9)), created(4), 5, 9);
    }

    function test_deployCodeWithSalt() public {
        bytes memory args = abi.encode(5);
        check(vm.deployCode("Vault", WORD), salted(WORD, ""), 0, 0);
        check(vm.deployCode("Vault", args, WORD), salted(WORD, args), 5, 0);
        check(vm.deployCode("Vault", uint256(9), ~WORD), salted(~WORD, ""), 0, 9);
        check(vm.deployCode("Vault", args, 9, ~WORD), salted(~WORD, args), 5, 9);
    }

    function test_deployCodeUnderPrank() public {
        vm.prank(ALICE);
        address vault = vm.deployCode("Vault");
        vm.assertEq(vault, vm.computeCreateAddress(ALICE, 0));
        vm.assertEq(Vault(vault).creator(), ALICE);
    }

    function failureOf(bytes memory call) internal returns (bytes memory) {
        (bool succeeded, bytes memory output) = address(vm).call(call);
        vm.assertFalse(succeeded);
        return output;
    }

    function test_deployCodePassesFailuresOn() public {
        vm.assertEq(
            failureOf(abi.encodeWithSignature("deployCode(string)", "Refusing")),
            abi.encodeWithSelector(Refusing.Refused.selector, 7)
        );
        vm.assertEq(failureOf(abi.encodeWithSignature("deployCode(string,uint256)", "Vault", 1 << 200)), "");
        vm.deployCode("Vault", WORD);
        vm.assertEq(failureOf(abi.encodeWithSignature("deployCode(string,bytes32)", "Vault", WORD)), "");
    }

    function test_deployCodeMeetsExpectRevert() public {
        vm.expectRevert(abi.encodeWithSelector(Refusing.Refused.selector, 7));
        vm.deployCode("Refusing");
    }
}

contract BroadcastsTest is Base {
    function describe(Vm.BroadcastTxSummary memory entry) internal pure returns (bytes memory) {
        return abi.encodePacked(
            uint8(uint256(entry.txHash)),
            entry.txType,
            uint8(uint160(entry.contractAddress)),
            uint8(entry.blockNumber),
            entry.success
        );
    }

    function test_getBroadcast() public view {
        vm.assertEq(describe(vm.getBroadcast("Vault", 31337, Vm.BroadcastTxType.Create)), hex"0101a10101");
        vm.assertEq(describe(vm.getBroadcast("Vault", 31337, Vm.BroadcastTxType.Call)), hex"0200a10200");
    }

    function test_getBroadcastsGoNewestFirst() public view {
        Vm.BroadcastTxSummary[] memory all = vm.getBroadcasts("Vault", 31337);
        vm.assertEq(all.length, 3);
        vm.assertEq(describe(all[0]), hex"0302a30301");
        vm.assertEq(uints(all[1].blockNumber, all[2].blockNumber), uints(2, 1));
        vm.assertEq(vm.getBroadcasts("Vault", 31337, Vm.BroadcastTxType.Create2).length, 1);
        vm.assertEq(vm.getBroadcasts("Vault", 1).length, 0);
    }

    function test_getDeployment() public {
        vm.assertEq(vm.getDeployment("Vault"), address(0xa3));
        vm.assertEq(vm.getDeployment("Vault", 31337), address(0xa3));
        vm.assertEq(vm.getDeployments("Vault", 31337), addresses(address(0xa3), address(0xa1)));
        refuses("getDeployment", "Unmined", "no deployment found for Unmined on chain 31337");
        vm.chainId(1);
        refuses("getDeployment", "Vault", "No broadcasts found");
    }
}
