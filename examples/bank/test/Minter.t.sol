// SPDX-License-Identifier: MIT
pragma solidity ^0.8.21;

import {Test} from "cheatvm/Test.sol";
import {minter, MinterPrecompile} from "./Cheatcodes.sol";

contract MinterTest is Test {
    address private constant ALICE = address(0xA11CE);

    function test_mint() public {
        vm.expectEmit(address(minter));
        emit MinterPrecompile.Minted(ALICE, 1 ether);
        minter.mint(ALICE, 1 ether);
        assertEq(ALICE.balance, 1 ether);
        assertEq(minter.minted(), 1 ether);
    }

    function test_cap() public {
        vm.expectRevert(abi.encodeWithSelector(MinterPrecompile.OverCap.selector, 1000 ether));
        minter.mint(ALICE, 1001 ether);
    }
}
