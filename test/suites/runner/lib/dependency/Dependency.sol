// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract DependencyTest {
    function test_inherited() public pure {}
}
