// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base} from "./Base.sol";

/// What forge 1.8 adds to forks.
contract NewerTest is Base {
    function test_rpcJson() public {
        vm.assertEq(vm.rpcJson("node", "eth_chainId", "[]"), '"0x4d2"');
        vm.createSelectFork("node", 2);
        vm.assertEq(vm.parseJsonUint(vm.rpcJson("eth_getBlockByNumber", '["0x2", false]'), ".number"), 2);
    }

    function test_answersArbSys() public {
        vm.createSelectFork(vm.envString("ARBITRUM_URL"), 2);
        vm.assertEq(block.number, 1000);
        vm.assertEq(this.arbBlockNumber(), abi.encode(2));
        (bool hasSucceeded,) = address(100).staticcall{gas: 2}(abi.encodeWithSignature("arbBlockNumber()"));
        vm.assertFalse(hasSucceeded);
    }

    function arbBlockNumber() external view returns (bytes memory output) {
        (, output) = address(100).staticcall(abi.encodeWithSignature("arbBlockNumber()"));
    }

    /// forge-config: default.evm_version = "cancun"
    function test_keepsHardforkOnForks() public {
        vm.createSelectFork("node", 2);
        vm.rollFork(3);
        vm.assertEq(vm.getEvmVersion(), "cancun");
    }

    function baseFee() external view returns (uint256) {
        return block.basefee;
    }

    function test_keepsCheatedFees() public {
        vm.createSelectFork("node", 2);
        vm.fee(7);
        vm.rollFork(3);
        vm.assertEq(this.baseFee(), 7);
        vm.createSelectFork("node", 2);
        vm.assertNotEq(this.baseFee(), 7);
    }
}
