// SPDX-License-Identifier: MIT
pragma solidity >=0.8.13 <0.9.0;

import {Assertions} from "./Assertions.sol";
import {Cheats} from "./Cheats.sol";
import {console} from "./console.sol";
import {InvariantTargets} from "./InvariantTargets.sol";
import {Vm} from "./Vm.sol";

/// The base of a test contract: `vm`, `cheats`, the assertions and a few helpers.
abstract contract Test is Assertions, InvariantTargets {
    Cheats internal constant cheats = Cheats(0x7110000000000000000000000000000000000000);

    uint256 private constant HOAX_BALANCE = 1 << 128;
    uint256 private constant SIGN_BIT = 1 << 255;

    /// Fails the test.
    function fail() internal pure {
        vm.assertTrue(false);
    }

    /// Fails the test with a message.
    function fail(string memory message) internal pure {
        vm.assertTrue(false, message);
    }

    /// Maps a fuzzed value into the range from `min` to `max`. A value inside it stays as it is.
    function bound(uint256 value, uint256 min, uint256 max) internal pure returns (uint256) {
        require(min <= max, "bound: min is above max");
        if (min <= value && value <= max) return value;
        // Counting from the nearer extreme turns the fuzzer's edge cases into the range's own.
        uint256 size = max - min + 1;
        return value < SIGN_BIT ? min + (value % size) : max - (~value % size);
    }

    /// Maps a fuzzed value into the range from `min` to `max`. A value inside it stays as it is.
    function bound(int256 value, int256 min, int256 max) internal pure returns (int256) {
        // Flipping the sign bit keeps the order of signed values among unsigned ones.
        uint256 bounded = bound(uint256(value) ^ SIGN_BIT, uint256(min) ^ SIGN_BIT, uint256(max) ^ SIGN_BIT);
        return int256(bounded ^ SIGN_BIT);
    }

    /// A labelled address that depends only on `name`.
    function makeAddr(string memory name) internal returns (address account) {
        (account,) = makeAddrAndKey(name);
    }

    /// A labelled address that depends only on `name`, and its private key.
    function makeAddrAndKey(string memory name) internal returns (address account, uint256 privateKey) {
        Vm.Wallet memory wallet = vm.createWallet(name);
        return (wallet.addr, wallet.privateKey);
    }

    /// Sets the ether balance of an account.
    function deal(address account, uint256 balance) internal {
        vm.deal(account, balance);
    }

    /// Makes the next call come from `sender`, with plenty of ether.
    function hoax(address sender) internal {
        hoax(sender, HOAX_BALANCE);
    }

    /// Makes the next call come from `sender`, with `balance` wei.
    function hoax(address sender, uint256 balance) internal {
        vm.deal(sender, balance);
        vm.prank(sender);
    }

    /// Makes calls come from `sender`, with plenty of ether, until `vm.stopPrank`.
    function startHoax(address sender) internal {
        startHoax(sender, HOAX_BALANCE);
    }

    /// Makes calls come from `sender`, with `balance` wei, until `vm.stopPrank`.
    function startHoax(address sender, uint256 balance) internal {
        vm.deal(sender, balance);
        vm.startPrank(sender);
    }

    /// Moves time forward by `duration` seconds.
    function skip(uint256 duration) internal {
        // The optimizer may reuse an earlier read of `block.timestamp`.
        vm.warp(vm.getBlockTimestamp() + duration);
    }

    /// Moves time back by `duration` seconds.
    function rewind(uint256 duration) internal {
        vm.warp(vm.getBlockTimestamp() - duration);
    }
}
