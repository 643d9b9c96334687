// SPDX-License-Identifier: MIT
pragma solidity ^0.8.26;

import {Math, halve} from "./Math.sol";

abstract contract Owned {
    address public immutable owner;

    constructor(address firstOwner) {
        require(firstOwner != address(0), "no owner"); // #baseConstructor
        owner = firstOwner;
    }

    modifier onlyOwner() {
        require(msg.sender == owner, "not the owner"); // #onlyOwner
        _;
    }
}

contract Vault is Owned {
    using Math for uint256;

    error Locked();
    error Short(uint256 balance, uint256 wanted);

    event Deposited(address indexed from, uint256 amount);

    uint256 public total;
    uint256 public limit;
    uint256[] items;

    constructor(address firstOwner, uint256 firstLimit) Owned(firstOwner) { // #constructorHeader
        require(firstLimit > 0, "no limit"); // #constructor
        limit = firstLimit;
    }

    modifier withinLimit() {
        _;
        require(total <= limit, "over the limit"); // #withinLimit
    }

    function deposit(uint256 amount) external withinLimit { // #depositHeader
        require(amount != 0, "nothing"); // #nothing
        require(amount != 13, "unlucky"); // #unlucky
        total += amount; // #add
        emit Deposited(msg.sender, amount);
    }

    function withdraw(uint256 amount)
        external
        onlyOwner // #withdrawHeader
    {
        check(amount); // #withdraw
        total -= amount;
    }

    function check(uint256 amount) internal view {
        checkBalance(amount); // #check
    }

    function checkBalance(uint256 amount) private view {
        if (amount > total) {
            revert Short(total, amount); // #short
        }
    }

    function twins(uint256 value) external {
        if (value == 1) {
            revert Locked(); // #firstTwin
        }
        total = value;
        if (value == 2) {
            revert Locked(); // #secondTwin
        }
        require(value != 3); // #thirdTwin
        limit = value;
        require(value != 4); // #fourthTwin
    }

    function item(uint256 index) external view returns (uint256) {
        uint256 first = total + 1;
        uint256 found = items[index]; // #item
        return first + found;
    }

    function affirm(uint256 value) external {
        total = value;
        assert(value == 0); // #assert
    }

    function pack(uint256 first, uint256 second) external pure returns (uint256 packed) {
        packed = first.narrow(); // #packFirst
        packed = (packed << 8) | second.narrow(); // #packSecond
    }

    function split(uint256 parts) external view returns (uint256) {
        return Math.share(limit, parts); // #split
    }

    function half(uint256 value) external pure returns (uint256) {
        return halve(value); // #half
    }

    function countDown(uint256 steps) public returns (uint256) {
        require(steps > 0, "bottom"); // #bottom
        total = steps;
        return countDown(steps - 1) + 1; // #recurse
    }

    function raw(uint256 value) external {
        assembly {
            sstore(0, value)
            if value {
                revert(0, 0) // #assembly
            }
        }
    }

    function spin() external {
        while (true) total++; // #spin
    }
}

contract Proxy {
    address immutable target;

    constructor(address implementation) {
        target = implementation;
    }

    fallback(bytes calldata input) external returns (bytes memory) {
        (bool ok, bytes memory output) = target.delegatecall(input); // #delegate
        if (!ok) {
            assembly {
                revert(add(output, 32), mload(output))
            }
        }
        return output;
    }
}
