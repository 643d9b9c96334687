// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

library Doubling {
    function twice(uint256 value) external pure returns (uint256) {
        return 2 * value;
    }
}

contract Box {
    event Filled(address indexed by, uint256 amount);

    uint256 public amount;

    function fill(uint256 value) external {
        amount = value;
        emit Filled(msg.sender, value);
    }
}

contract Witness {
    address public origin = tx.origin;

    function fees() external view returns (uint256, uint256, bytes32) {
        return (block.basefee, tx.gasprice, blobhash(0));
    }
}
