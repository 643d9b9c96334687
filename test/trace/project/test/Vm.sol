// SPDX-License-Identifier: MIT
pragma solidity ^0.8.26;

interface Vm {
    function addr(uint256 key) external pure returns (address);
    function assertEq(uint256 left, uint256 right) external pure;
    function envOr(string calldata name, string calldata fallbackValue) external view returns (string memory);
    function expectCall(address callee, bytes calldata data) external;
    function expectEmit() external;
    function expectRevert(bytes calldata data) external;
    function ffi(string[] calldata command) external returns (bytes memory);
    function label(address account, string calldata name) external;
    function prank(address sender) external;
    function readFile(string calldata path) external view returns (string memory);
    function store(address target, bytes32 slot, bytes32 value) external;
    function writeLine(string calldata path, string calldata line) external;
}

Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
