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

type Price is uint128;

uint256 constant SIDES = 2;

contract Hooked {
    uint256 public answer;

    constructor(
        function() external hook,
        function(bytes memory) external view returns (uint256) /* asked */ ask,
        function() external payable,
        function() external[] memory more
    ) {
        require(hook.address == msg.sender);
        answer = ask("abc") + more.length;
    }
}

contract Typed {
    enum Side { Buy, Sell }

    uint256 public sum;

    constructor(Price price, Side side, uint8[SIDES][] memory pairs, bytes4 args) {
        sum = Price.unwrap(price) + uint8(side) + pairs.length + uint32(args);
    }
}

contract Picky {
    error Refused(bytes reason);

    event Made(address creator);

    address public creator = msg.sender;
    address public origin = tx.origin;

    constructor(uint256 reasonSize) payable {
        if (reasonSize > 0) revert Refused(new bytes(reasonSize));
        assembly {
            tstore(0, 1)
        }
        emit Made(msg.sender);
    }

    function refuse() external pure {
        revert("refused");
    }

    function isFresh() external view returns (bool result) {
        assembly {
            result := tload(0)
        }
    }
}

contract Numbered {
    uint256 public number;

    constructor(uint256 number_) payable {
        number = number_;
    }
}
