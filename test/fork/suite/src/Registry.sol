// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// The contract that the node holds. Its history is laid down in node.ts.
contract Registry {
    event Set(uint256 indexed key, uint256 value);

    uint256 public writes;
    mapping(uint256 => uint256) public values;

    function set(uint256 key, uint256 value) external payable {
        writes++;
        values[key] = value;
        emit Set(key, value);
    }

    function relay(address target, bytes calldata data) external returns (bytes memory) {
        (bool success, bytes memory output) = target.call(data);
        if (!success) {
            assembly { revert(add(output, 32), mload(output)) }
        }
        return output;
    }
}
