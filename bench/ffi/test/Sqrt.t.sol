// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// Not Test.sol: without a native solc, forge cannot follow its imports outside this project.
import {Vm} from "cheatvm/Vm.sol";
import {Math} from "examples/src/Math.sol";

/// The example's fuzz test as it is written for forge.
contract SqrtTest {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    function testFuzz_sqrt(uint256 value) public {
        string[] memory command = new string[](3);
        command[0] = "node";
        command[1] = "sqrt.js";
        command[2] = vm.toString(value);
        vm.assertEq(Math.sqrt(value), abi.decode(vm.ffi(command), (uint256)));
    }
}
