// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Plain {
    address public creator = msg.sender;
}

contract Funded {
    constructor() payable {}

    receive() external payable {}
}

contract Box {
    struct Size {
        uint8 width;
        uint8 height;
    }

    error TooWide(uint8 width);

    string public label;
    Plain public content;

    constructor(string memory label_, Size memory size, Plain content_) payable {
        if (size.width > 9) revert TooWide(size.width);
        (label, content) = (label_, content_);
    }
}

contract Unnamed {
    constructor(uint256, address payable) {}
}
