// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface Vm {
    function addr(uint256) external pure returns (address);
    function assertLt(int256, int256) external pure;
    function assertNotEq(uint256, uint256) external pure;
    function assume(bool) external pure;
    function prank(address) external;
    function sign(uint256, bytes32) external pure returns (uint8, bytes32, bytes32);
    function warp(uint256) external;
}

Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
