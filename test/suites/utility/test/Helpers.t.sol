// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Test} from "cheatvm/Test.sol";

contract Witness {
    function sender() external view returns (address) {
        return msg.sender;
    }
}

/// The helpers of cheatvm/Test.sol.
contract HelpersTest is Test {
    function test_boundUnsigned(uint256 value, uint256 a, uint256 b) public pure {
        (uint256 min, uint256 max) = a < b ? (a, b) : (b, a);
        uint256 bounded = bound(value, min, max);
        assertTrue(min <= bounded && bounded <= max);
        assertEq(bound(bounded, min, max), bounded);
    }

    function test_boundSigned(int256 value, int256 a, int256 b) public pure {
        (int256 min, int256 max) = a < b ? (a, b) : (b, a);
        int256 bounded = bound(value, min, max);
        assertTrue(min <= bounded && bounded <= max);
        assertEq(bound(bounded, min, max), bounded);
    }

    function test_boundKeepsExtremes() public pure {
        assertEq(bound(uint256(0), 5, 9), 5);
        assertEq(bound(type(uint256).max, 5, 9), 9);
        assertEq(bound(type(int256).min, -5, 9), -5);
        assertEq(bound(type(int256).max, -5, 9), 9);
    }

    function test_makeAddr() public {
        (address account, uint256 key) = makeAddrAndKey("ada");
        assertEq(account, vm.addr(key));
        assertEq(account, makeAddr("ada"));
        assertEq(vm.getLabel(account), "ada");
    }

    function test_hoax() public {
        Witness witness = new Witness();
        hoax(address(0xa), 5);
        assertEq(witness.sender(), address(0xa));
        assertEq(witness.sender(), address(this));
        assertEq(address(0xa).balance, 5);
        startHoax(address(0xb));
        witness.sender();
        assertEq(witness.sender(), address(0xb));
        assertEq(address(0xb).balance, 1 << 128);
    }

    function test_time() public {
        skip(10);
        rewind(3);
        assertEq(block.timestamp, 8);
    }

    function test_fails_onRequest() public pure {
        fail("on purpose");
    }
}
