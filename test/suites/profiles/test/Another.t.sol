// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// Its artifact comes before Doubler's, so it takes the first address whenever it is built.
library Adder {
    function next(uint256 x) external pure returns (uint256) {
        return x + 1;
    }
}

contract AnotherTest {
    function test_adds() public pure {
        require(Adder.next(1) == 2);
    }
}
