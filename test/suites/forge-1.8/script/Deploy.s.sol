// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Box} from "../src/Parts.sol";

contract Deploy {
    function run() external returns (Box) {
        return new Box();
    }
}
