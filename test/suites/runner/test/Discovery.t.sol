// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base} from "../src/Base.sol";
import {DependencyTest} from "../lib/dependency/Dependency.sol";

abstract contract AbstractTest {
    function value() internal pure virtual returns (uint256);

    function test_usesOverride() public pure {
        require(value() == 1, "not one");
    }
}

contract FirstChildTest is AbstractTest, DependencyTest {
    function value() internal pure override returns (uint256) {
        return 1;
    }
}

contract SecondChildTest is AbstractTest {
    function value() internal pure override returns (uint256) {
        return 2;
    }
}

contract TakesArgumentsTest {
    constructor(uint256) {}

    function test_neverRuns() public pure {}
}

contract NamesTest {
    function test() public pure {}

    function testimony() external pure returns (uint256) {
        return 1;
    }

    function test_overloaded() public pure {}

    function test_overloaded(uint8) public pure {
        revert("the other one");
    }

    function test_internal() internal pure {}

    function Test_upperCase() public pure {}
}

contract RemovedPrefixTest {
    function testFail_unit() public pure {}

    function testFailFuzz(uint256) public pure {}

    function test_besideThem() public pure {}
}

// An empty `test` is a common way to keep a file out of forge's coverage.
library HiddenFromCoverage {
    function test() public {}

    function testFail_writes() public {}

    function test_takesStorage(uint256[] storage) public view {}
}

library PureLibrary {
    function test() public pure {}

    function test(uint256[] storage) public view {}
}
