// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base, Registry} from "./Base.sol";

/// Runs with --fork-url, at block 2.
contract LaunchedTest is Base {
    Registry local = new Registry();

    function test_startsOnTheFork() public {
        vm.assertEq(vm.activeFork(), 0);
        vm.assertEq(block.chainid, 1234);
        vm.assertEq(block.number, 2);
        vm.assertEq(block.gaslimit, 30_000_000);
        vm.assertGt(tx.gasprice, 0);
        local.set(1, registry.values(1));
        vm.assertEq(local.values(1), 10);
    }

    function test_anotherFork() public {
        vm.assertEq(vm.createSelectFork("node", 3), 1);
        vm.assertEq(registry.values(1), 22);
        vm.assertEq(address(local).code.length, 0);
    }
}
