// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

library Math {
    /// Rounds down.
    function sqrt(uint256 value) internal pure returns (uint256 root) {
        if (value < 2) return value;
        unchecked {
            uint256 halfOfBits;
            for (uint256 step = 64; step > 0; step >>= 1) {
                if (value >> (2 * (halfOfBits + step)) > 0) halfOfBits += step;
            }
            root = 3 << halfOfBits >> 1;
            for (uint256 round; round < 7; round++) root = (root + value / root) >> 1;
            if (root > value / root) root--;
        }
    }
}
