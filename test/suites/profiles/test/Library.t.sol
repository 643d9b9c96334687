// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

library Doubler {
    function twice(uint256 x) external pure returns (uint256) {
        return 2 * x;
    }
}

contract LibraryTest {
    function test_isFirstLibrary() public pure {
        bytes32 first = keccak256(hex"d694_1f95d37f27ea0dea9c252fc09d5a6eaa97647353_80");
        require(address(Doubler) == address(uint160(uint256(first))), "not the first");
    }

    function test_linked() public pure {
        require(Doubler.twice(2) == 4);
    }
}
