// SPDX-License-Identifier: MIT
pragma solidity ^0.8.13;

/// A token that sells for one wei a unit, and whose holders can sign transfers for others to send.
contract Token {
    mapping(address => uint256) public balanceOf;
    mapping(address => uint256) public nonceOf;

    event Transfer(address indexed from, address indexed to, uint256 amount);

    error InsufficientBalance(uint256 held, uint256 needed);
    error Expired();
    error WrongSigner();

    function buy() external payable {
        balanceOf[msg.sender] += msg.value;
        emit Transfer(address(0), msg.sender, msg.value);
    }

    function transfer(address to, uint256 amount) external {
        move(msg.sender, to, amount);
    }

    /// What `from` signs to allow one transfer.
    function digestOf(address from, address to, uint256 amount, uint256 deadline) public view returns (bytes32) {
        return keccak256(abi.encode(block.chainid, this, from, to, amount, deadline, nonceOf[from]));
    }

    function transferSigned(address from, address to, uint256 amount, uint256 deadline, uint8 v, bytes32 r, bytes32 s)
        external
    {
        if (block.timestamp > deadline) revert Expired();
        address signer = ecrecover(digestOf(from, to, amount, deadline), v, r, s);
        if (signer == address(0) || signer != from) revert WrongSigner();
        nonceOf[from]++;
        move(from, to, amount);
    }

    function move(address from, address to, uint256 amount) private {
        if (balanceOf[from] < amount) revert InsufficientBalance(balanceOf[from], amount);
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
    }
}
