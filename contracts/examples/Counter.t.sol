// SPDX-License-Identifier: MIT
pragma solidity ^0.8.13;

import {console, Test} from "cheatvm/Test.sol";
import {Counter} from "./Counter.sol";

contract CounterTest is Test {
    Counter counter;

    /// Every test starts from the state that this leaves.
    function setUp() public {
        counter = new Counter();
    }

    function test_increments() public {
        counter.increment();
        assertEq(counter.count(), 1);
    }

    function test_cannotGoBelowZero() public {
        vm.expectRevert(abi.encodeWithSignature("Panic(uint256)", 0x11));
        counter.decrement();
    }

    /// `measureGas` runs a call on the live state, and then undoes it.
    function test_measuringLeavesNoTrace() public {
        uint256 gasUsed = cheats.measureGas(address(counter), abi.encodeCall(counter.increment, ()));
        console.log("increment() costs %d gas", gasUsed); // Shown with -vv.
        assertLt(gasUsed, 23_000, "over budget");
        assertEq(counter.count(), 0);
    }

    function test_firstIncrementCostsMost() public {
        bytes memory increment = abi.encodeCall(counter.increment, ());
        uint256 first = cheats.measureGas(address(counter), increment);
        counter.increment();
        uint256 second = cheats.measureGas(address(counter), increment);
        assertEq(first - second, 21_900, "the slot is now warm and already written");
    }
}
