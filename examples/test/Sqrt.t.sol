// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Test} from "cheatvm/Test.sol";
import {Math} from "../src/Math.sol";
import {exact} from "./Cheatcodes.sol";

contract SqrtTest is Test {
    function testFuzz_sqrt(uint256 value) public pure {
        assertEq(Math.sqrt(value), exact.sqrt(value));
    }
}
