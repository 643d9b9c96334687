// SPDX-License-Identifier: MIT
pragma solidity ^0.8.26;

// Offsets count bytes, not characters: «é», 算術, 🧮.
library Math {
    error TooLarge(uint256 value);

    function narrow(uint256 value) internal pure returns (uint8) {
        if (value > 255) revert TooLarge(value); // #narrow
        return uint8(value);
    }

    function share(uint256 total, uint256 parts) external pure returns (uint256) {
        return total / parts; // #share
    }
}

function halve(uint256 value) pure returns (uint256) {
    require(value % 2 == 0, "odd"); // #halve
    return value / 2;
}
