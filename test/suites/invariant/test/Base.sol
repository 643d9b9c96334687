// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface Vm {
    function assertEq(uint256, uint256) external pure;
    function assume(bool) external pure;
    function deal(address, uint256) external;
    function etch(address, bytes calldata) external;
    function skip(bool, string calldata) external;
    function store(address, bytes32, bytes32) external;
    function warp(uint256) external;
}

Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

struct Selectors {
    address account;
    bytes4[] selectors;
}

struct ArtifactSelectors {
    string artifact;
    bytes4[] selectors;
}

struct Interfaces {
    address account;
    string[] artifacts;
}

function only(address account) pure returns (address[] memory list) {
    list = new address[](1);
    list[0] = account;
}

function only(string memory name) pure returns (string[] memory list) {
    list = new string[](1);
    list[0] = name;
}

function only(bytes4 selector) pure returns (bytes4[] memory list) {
    list = new bytes4[](1);
    list[0] = selector;
}

function only(address account, bytes4 selector) pure returns (Selectors[] memory list) {
    list = new Selectors[](1);
    list[0] = Selectors(account, only(selector));
}

/// Notes which of its functions have been called.
contract Pair {
    bool public hasLeft;
    bool public hasRight;

    function left() external {
        hasLeft = true;
    }

    function right() external {
        hasRight = true;
    }
}

contract Single {
    bool public isTouched;

    function touch() external {
        isTouched = true;
    }
}

/// Each invariant fails if the campaign makes the call that it is named after.
abstract contract Witnesses {
    Pair pair = new Pair();
    Single single = new Single();

    function invariant_left() public view {
        require(!pair.hasLeft(), "left was called");
    }

    function invariant_right() public view {
        require(!pair.hasRight(), "right was called");
    }

    function invariant_touch() public view {
        require(!single.isTouched(), "touch was called");
    }
}
