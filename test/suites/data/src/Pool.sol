// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Its fields are out of alphabetical order, and the cheatcodes must follow them.
struct Pool {
    string name;
    uint256 fee;
}

string constant POOL_TYPE = "Pool(uint256 fee,string name)";
