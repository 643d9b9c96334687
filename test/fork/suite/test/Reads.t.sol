// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base} from "./Base.sol";

/// For runs through a faulty proxy.
contract ReadsTest is Base {
    function setUp() public {
        vm.createSelectFork("keyed", 2);
    }

    function test_reads() public view {
        vm.assertEq(registry.values(1), 10);
        vm.assertEq(registry.writes(), 1);
        vm.assertEq(address(registry).balance, 5);
        vm.assertEq(vm.getNonce(AUTHOR), 2);
    }

    function test_mustFail_expectsARevert() public {
        vm.expectRevert();
        registry.values(1);
    }

    function test_mustFail_catchesARevert() public view {
        try registry.writes() {
            revert("the read went through");
        } catch {}
    }
}
