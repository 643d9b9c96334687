// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Test} from "cheatvm/Test.sol";

contract PrecompileTest is Test {
    address private constant SHA512 = address(0x400);

    function test_digest() public view {
        (bool success, bytes memory digest) = SHA512.staticcall("abc");
        assertTrue(success);
        assertEq(digest.length, 64);
        assertEq(bytes32(digest), 0xddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a);
    }

    function test_price() public {
        assertEq(cheats.measureGas(SHA512, "abc"), 72);
    }
}
