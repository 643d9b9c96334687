// SPDX-License-Identifier: MIT
pragma solidity ^0.8.13;

import {Test} from "cheatvm/Test.sol";
import {Token} from "./Token.sol";

contract TokenTest is Test {
    event Transfer(address indexed from, address indexed to, uint256 amount);

    Token token = new Token();
    address alice;
    uint256 aliceKey;
    address bob = makeAddr("bob");

    function setUp() public {
        (alice, aliceKey) = makeAddrAndKey("alice");
        cheats.deal(alice, 1 ether);
        // A prank makes the next call come from another account.
        vm.prank(alice);
        token.buy{value: 100}();
    }

    function test_buyerPays() public view {
        assertEq(token.balanceOf(alice), 100);
        assertEq(cheats.balanceOf(alice), 1 ether - 100);
    }

    function test_transferIsAnnounced() public {
        vm.expectEmit(address(token));
        emit Transfer(alice, bob, 30);
        vm.prank(alice);
        token.transfer(bob, 30);
    }

    function test_cannotOverspend() public {
        vm.expectRevert(abi.encodeWithSelector(Token.InsufficientBalance.selector, 100, 101));
        vm.prank(alice);
        token.transfer(bob, 101);
    }

    function test_signedTransferWorksOnce() public {
        uint256 deadline = block.timestamp;
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(aliceKey, token.digestOf(alice, bob, 30, deadline));
        token.transferSigned(alice, bob, 30, deadline, v, r, s);
        assertEq(token.balanceOf(bob), 30);

        vm.expectRevert(Token.WrongSigner.selector);
        token.transferSigned(alice, bob, 30, deadline, v, r, s);
    }

    function test_signedTransferExpires() public {
        uint256 deadline = block.timestamp + 1 hours;
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(aliceKey, token.digestOf(alice, bob, 30, deadline));
        vm.warp(deadline + 1);
        vm.expectRevert(Token.Expired.selector);
        token.transferSigned(alice, bob, 30, deadline, v, r, s);
    }

    /// A test with parameters is a fuzz test: it runs with 256 inputs.
    function test_transferKeepsTheTotal(address to, uint256 amount) public {
        vm.assume(to != alice);
        amount = bound(amount, 0, 100);
        vm.prank(alice);
        token.transfer(to, amount);
        assertEq(token.balanceOf(to), amount);
        assertEq(token.balanceOf(alice) + token.balanceOf(to), 100);
    }
}
