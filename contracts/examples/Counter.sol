// SPDX-License-Identifier: MIT
pragma solidity ^0.8.13;

contract Counter {
    uint256 public count;

    function increment() external {
        count++;
    }

    function decrement() external {
        count--;
    }
}
