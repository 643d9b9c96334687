// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Test} from "cheatvm/Test.sol";
import {Math} from "examples/src/Math.sol";

/// The example's fuzz test as it is written for forge.
contract SqrtTest is Test {
    function testFuzz_sqrt(uint256 value) public {
        string[] memory command = new string[](3);
        command[0] = "node";
        command[1] = "sqrt.js";
        command[2] = vm.toString(value);
        assertEq(Math.sqrt(value), abi.decode(vm.ffi(command), (uint256)));
    }
}
