// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "../src/Hot.sol";
import "./Library.t.sol";
import "./Shared.t.sol";

contract HotTest { function test_new() public { new Hot(); } }
