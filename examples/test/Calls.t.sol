// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Test} from "cheatvm/Test.sol";
import {Vault} from "../src/Vault.sol";
import {calls} from "./Cheatcodes.sol";

contract CallsTest is Test {
    Vault private vault;

    function setUp() public {
        vault = new Vault();
        vault.deposit{value: 1}();
    }

    /// Each run starts from the one call that setUp made.
    function testFuzz_deposit(uint64 amount) public {
        vault.deposit{value: uint256(amount) + 1}();
        assertEq(calls.activityOf(address(vault)).calls, 2);
        assertEq(calls.activityOf(address(vault)).balance, uint256(amount) + 2);
    }
}
