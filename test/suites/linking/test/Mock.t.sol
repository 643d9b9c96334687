// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Plain} from "../src/Parts.sol";

contract PlainMock is Plain {}

contract BesideMockTest {
    function test_keepsNew() public {
        require(new Plain().creator() == address(this));
    }
}
