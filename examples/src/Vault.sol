// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Holds each deposit for a day.
contract Vault {
    event Withdrawn(address indexed owner, uint256 amount);

    error Locked(uint256 until);

    mapping(address => uint256) public balanceOf;
    mapping(address => uint256) public unlockTime;

    function deposit() external payable {
        require(msg.value > 0, "nothing to deposit");
        balanceOf[msg.sender] += msg.value;
        unlockTime[msg.sender] = block.timestamp + 1 days;
    }

    function withdraw() external {
        if (block.timestamp < unlockTime[msg.sender]) revert Locked(unlockTime[msg.sender]);
        uint256 amount = balanceOf[msg.sender];
        balanceOf[msg.sender] = 0;
        emit Withdrawn(msg.sender, amount);
        (bool success,) = msg.sender.call{value: amount}("");
        require(success, "the payment failed");
    }
}
