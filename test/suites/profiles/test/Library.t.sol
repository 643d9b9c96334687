// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

library Doubler {
    function twice(uint256 x) external pure returns (uint256) {
        return 2 * x;
    }
}

contract LibraryTest {
    function test_linked() public pure {
        require(Doubler.twice(2) == 4);
    }
}
