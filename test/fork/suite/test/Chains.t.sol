// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base} from "./Base.sol";

/// CHAIN_URLS lists proxies that pose as other chains. What is read on each is the test's reason.
contract ChainsTest is Base {
    function test_mustFail_atABlock() public {
        report(false);
    }

    function test_mustFail_atATransaction() public {
        report(true);
    }

    function report(bool isAtATransaction) private {
        string[] memory urls = vm.envString("CHAIN_URLS", ",");
        string memory text;
        for (uint256 i; i < urls.length; i++) {
            if (isAtATransaction) vm.createSelectFork(urls[i], setting("20"));
            else vm.createSelectFork(urls[i], 2);
            text = string.concat(text, this.blockValues(isAtATransaction));
        }
        revert(text);
    }

    /// At a block, forge leaves the blob fee at 1 whatever the chain's is.
    function blockValues(bool hasBlobFee) external view returns (string memory text) {
        uint256 blobFee = hasBlobFee ? block.blobbasefee : 0;
        uint256[4] memory values = [block.chainid, block.number, block.prevrandao, blobFee];
        for (uint256 i; i < values.length; i++) {
            text = string.concat(text, i == 0 ? "; " : " ", vm.toString(values[i]));
        }
    }
}

/// It adds blocks to the node, so it runs alone.
contract MiningTest is Base {
    function test_seesNewBlocks() public {
        vm.createSelectFork("node");
        uint256 first = block.number;
        vm.rpc("evm_mine", "[]");
        vm.createSelectFork("node");
        vm.assertEq(block.number, first + 1);
    }

    function test_mustFail_isTracedAtItsOwnBlock() public {
        vm.createSelectFork("node");
        vm.rpc("evm_mine", "[]");
        revert(vm.toString(block.number));
    }
}
