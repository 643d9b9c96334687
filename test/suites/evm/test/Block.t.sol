// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

import "../src/Base.sol";

contract BlockTest {
    function test_timeAndHeight() public {
        vm.warp(type(uint256).max);
        vm.roll(77);
        vm.assertEq(block.timestamp, type(uint256).max);
        vm.assertEq(vm.getBlockTimestamp(), type(uint256).max);
        vm.assertEq(block.number, 77);
        vm.assertEq(vm.getBlockNumber(), 77);
    }

    function test_chainId() public {
        vm.chainId(10);
        vm.assertEq(block.chainid, 10);
        vm.assertEq(vm.getChainId(), 10);
    }

    function test_chainIdRefusesLargeValue() public {
        vm.chainId(2 ** 64);
    }

    function test_coinbaseAndFees() public {
        vm.coinbase(ALICE);
        vm.fee(3);
        vm.txGasPrice(4);
        vm.assertEq(block.coinbase, ALICE);
        vm.assertEq(block.basefee, 3);
        vm.assertEq(tx.gasprice, 4);
    }

    function test_prevrandao() public {
        vm.prevrandao(uint256(5));
        vm.assertEq(block.prevrandao, 5);
        vm.prevrandao(bytes32("a"));
        vm.assertEq(bytes32(block.prevrandao), "a");
    }

    function test_difficultyIsRefusedAfterParis() public {
        vm.difficulty(1);
    }

    function test_setBlockhash() public {
        vm.roll(300);
        vm.setBlockhash(299, "recent");
        vm.setBlockhash(3, "old");
        vm.assertEq(blockhash(299), "recent");
        vm.assertEq(blockhash(3), 0);
    }

    function test_setBlockhashRefusesFutureBlock() public {
        vm.setBlockhash(2, 0);
    }

    function test_blobhashes() public {
        bytes32[] memory hashes = new bytes32[](2);
        hashes[1] = "blob";
        vm.blobhashes(hashes);
        vm.assertEq(blobhash(1), "blob");
        vm.assertEq(vm.getBlobhashes(), hashes);
    }

    function test_blobBaseFee() public {
        vm.blobBaseFee(50_000_000);
        vm.assertEq(vm.getBlobBaseFee(), 50_000_000);
        vm.assertEq(block.blobbasefee, 21689);
    }
}

contract BlockAfterSetUpTest {
    function setUp() public {
        vm.chainId(5);
        vm.txGasPrice(6);
        vm.fee(7);
        vm.blobhashes(new bytes32[](1));
        vm.setEvmVersion("cancun");
    }

    function test_whatCarriesOver() public view {
        vm.assertEq(block.chainid, 5);
        vm.assertEq(tx.gasprice, 6);
        vm.assertEq(block.basefee, 7);
        vm.assertEq(vm.getBlobhashes().length, 0);
        vm.assertEq(vm.getEvmVersion(), "cancun");
    }
}

contract HardforkTest {
    /// CLZ of 1, which only Osaka has.
    bytes constant COUNT_ZEROS = hex"60011e60005260206000f3";
    /// Returns what opcode 0x44 gives, without PUSH0.
    bytes constant DIFFICULTY = hex"4460005260206000f3";

    function test_setEvmVersion() public {
        vm.etch(ALICE, COUNT_ZEROS);
        vm.assertEq(vm.getEvmVersion(), "osaka");
        (bool succeeded,) = ALICE.call{gas: 1000}("");
        vm.assertTrue(succeeded);
        vm.setEvmVersion("prague");
        (succeeded,) = ALICE.call{gas: 1000}("");
        vm.assertFalse(succeeded);
    }

    function test_difficulty() public {
        vm.etch(ALICE, DIFFICULTY);
        vm.setEvmVersion("london");
        vm.difficulty(9);
        (, bytes memory output) = ALICE.call("");
        vm.assertEq(uint256(bytes32(output)), 9);
    }

    function test_parisIsCalledMerge() public {
        vm.setEvmVersion("paris");
        vm.assertEq(vm.getEvmVersion(), "merge");
    }

    function test_blobsAreRefusedBeforeCancun() public {
        vm.setEvmVersion("shanghai");
        vm.blobBaseFee(1);
    }

    function test_unknownNameIsRefused() public {
        vm.setEvmVersion("Cancun");
    }
}
