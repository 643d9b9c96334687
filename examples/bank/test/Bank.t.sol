// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Test} from "cheatvm/Test.sol";
import {Bank} from "../src/Bank.sol";

contract BankTest is Test {
    function test_transfer() public {
        address bob = address(0xB0B);
        vm.label(bob, "bob");
        Bank bank = new Bank();
        bank.deposit{value: 100}();
        bank.transfer(bob, 30);
        bank.transfer(bob, 12);
        assertEq(bank.balanceOf(bob), 42);
    }
}
