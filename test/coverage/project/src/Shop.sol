// SPDX-License-Identifier: MIT
pragma solidity ^0.8.26;

// A comment at the end of a line gives its hits, and then those of its branches.
library Prices {
    function discount(uint256 price, uint256 count) internal pure returns (uint256) { // 3
        if (count >= 10) { // 3 [1, 2]
            return price / 2; // 1
        }
        return price; // 2
    }

    function tax(uint256 price) external pure returns (uint256) { // 1
        return price / 5; // 1
    }

    function unused(uint256 price) internal pure returns (uint256) { // 0
        return price * 3; // 0
    }
}

abstract contract Owned {
    address public immutable owner;

    constructor() { // 2
        owner = msg.sender; // 2
    }

    modifier onlyOwner() { // 3
        require(msg.sender == owner, "not the owner"); // 3 [1, 2]
        _;
    }
}

contract Shop is Owned {
    error Refused();

    event Sold(uint256 count, uint256 cost);

    uint256 public price;
    uint256 public sold;
    mapping(uint256 => uint256) public stock;

    constructor(uint256 firstPrice) { // 2
        if (firstPrice == 0) { // 2 [0, 2]
            price = 1; // 0
        } else {
            price = firstPrice; // 2
        }
    }

    function setPrice(uint256 newPrice) external onlyOwner { // 3
        price = newPrice; // 2
    }

    function buy(uint256 count) external returns (uint256 cost) { // 3
        uint256 each = Prices.discount(price, count); // 3
        cost = each * count; // 3
        sold += count; // 2
        emit Sold(count, cost); // 2
    }

    function gross() external view returns (uint256) { // 1
        return price + Prices.tax(price); // 1
    }

    function fill(uint256 shelves) external { // 1
        for (uint256 shelf = 0; shelf < shelves; shelf++) { // 4
            if (shelf == 1) { // 3 [1, 2]
                continue; // 1
            }
            if (shelf == 7) { // 2 [0, 2]
                break; // 0
            }
            stock[shelf] = 5; // 2
        }
    }

    function drain(uint256 shelves) external { // 1
        while (shelves > 0) { // 1
            uint256 step = price ^ 7; // 0
            stock[shelves] = step; // 0
            shelves--; // 0
        }
        sold = 0; // 1
    }

    function grade(uint256 score) external pure returns (uint256) { // 2
        if (score > 90) { // 2 [1, 1]
            return 3; // 1
        } else if (score > 50) { // 1 [0, 1]
            return 2; // 0
        }
        return score > 10 ? score * 2 : 0; // 1 [0, 1]
    }

    function sameReverts(uint256 value) external { // 2
        if (value == 1) { // 2 [0, 2]
            revert Refused(); // 0
        }
        sold = value; // 2
        if (value == 2) { // 2 [1, 1]
            revert Refused(); // 1
        }
        price = value; // 1
        if (value == 3) { // 1 [0, 1]
            revert Refused(); // 0
        }
    }

    function firstTwin(uint256 value) external { // 0
        stock[value] = value; // 0
    }

    function secondTwin(uint256 value) external { // 1
        stock[value] = value; // 1
    }

    function attempt(Shop other) external returns (bool) { // 1
        try other.setPrice(1) { // 1 [0, 1]
            return true; // 0
        } catch {
            return false; // 1
        }
    }

    function raw(uint256 value) external returns (uint256 result) { // 2
        assembly {
            if gt(value, 100) { // 2 [0, 2]
                sstore(0, 1) // 0
            }
            switch value // 2 [1, 0, 1]
            case 1 {
                result := sload(0) // 1
            }
            case 2 {
                result := sload(1) // 0
            }
            default {
                sstore(1, value) // 1
            }
        }
    }

    function never(uint256 value) external { // 0
        require(value > 1, "small"); // 0 [0, 0]
        sold = value + 1; // 0
    }
}

contract Proxy {
    address immutable target;

    constructor(address implementation) { // 1
        target = implementation; // 1
    }

    fallback(bytes calldata input) external returns (bytes memory) { // 1
        (bool ok, bytes memory output) = target.delegatecall(input); // 1
        require(ok); // 1 [0, 1]
        return output; // 1
    }
}

function double(uint256 value) pure returns (uint256) { // 1
    return value * 2; // 1
}
