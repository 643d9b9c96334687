// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base, Counter} from "../src/Base.sol";

contract FuzzTest is Base {
    struct Nested {
        int24 tick;
        bytes3[2] tags;
        string[] names;
    }

    Counter counter = new Counter();

    function fixtureSecret() public pure returns (bytes32[1] memory) {
        return [keccak256(abi.encode(7))];
    }

    /// solc reverts on any argument that is not encoded canonically.
    function test_everyType(uint8, int8, int256, bool, address, bytes1, bytes memory, Nested memory) public pure {}

    /// forge-config: default.fuzz.runs = 1000
    function test_findsMaximum(uint256 x) public pure {
        require(x != type(uint256).max, "maximum");
    }

    /// forge-config: default.fuzz.runs = 1000
    function test_findsMinimum(int64 x) public pure {
        require(x != type(int64).min, "minimum");
    }

    function test_findsFixture(bytes32 secret) public pure {
        require(secret != fixtureSecret()[0], "fixture");
    }

    function test_assumes(uint256 x) public pure {
        vm.assume(x % 4 == 1);
        require(x % 2 == 1);
    }

    /// forge-config: default.fuzz.max_test_rejects = 10
    function test_rejectsAll(uint256) public pure {
        vm.assume(false);
    }

    function test_flag(uint256) public {
        flagFailure();
    }

    function test_revertsWithoutData(uint256) public pure {
        revert();
    }

    function test_skips(uint256) public {
        vm.skip(true, "no input will do");
    }

    function test_randomDiffersBetweenRuns(uint256) public view {
        require(vm.randomUint() % 4 != 0, "a multiple of four");
    }

    function test_randomDiffersBetweenRunsToo(uint256) public view {
        require(vm.randomUint() % 4 == 0, "no multiple of four");
    }

    /// forge-config: default.fuzz.fail_on_revert = false
    function test_toleratesCalleeRevert(uint256) public view {
        counter.refuse();
    }

    /// forge-config: default.fuzz.fail_on_revert = false
    function test_stillFailsOnOwnRevert(uint256) public pure {
        revert("own");
    }

    /// forge-config: default.fuzz.fail_on_revert = false
    function test_stillFailsOnAssertion(uint256) public pure {
        vm.assertTrue(false);
    }
}
