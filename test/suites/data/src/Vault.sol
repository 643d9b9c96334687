// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Vault {
    address public creator = msg.sender;
    uint256 public limit;

    /// The argument is optional, so that every form of `deployCode` can deploy this.
    constructor() payable {
        assembly {
            codecopy(0, sub(codesize(), 32), 32)
            if lt(mload(0), 1000) { sstore(limit.slot, mload(0)) }
        }
    }
}

contract Refusing {
    error Refused(uint256 code);

    constructor() {
        revert Refused(7);
    }
}

abstract contract Unfinished {}

contract Twin {
    uint256 public constant SIDE = 1;
}
