// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

import {Vm} from "cheatvm/Vm.sol";

Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
address constant ALICE = address(0xa11ce);
address constant BOB = address(0xb0b);

contract Counter {
    uint256 public count;

    function add(uint256 amount) external payable returns (uint256) {
        return count += amount;
    }

    function clear() external {
        count = 0;
    }
}

/// Remembers who called it.
contract Witness {
    address public sender = msg.sender;
    address public origin = tx.origin;

    function look() external {
        (sender, origin) = (msg.sender, tx.origin);
    }

    function peek() external view returns (address, address, address) {
        return (msg.sender, tx.origin, address(this));
    }

    function expect(address expectedSender, address expectedOrigin) external view {
        vm.assertEq(sender, expectedSender);
        vm.assertEq(origin, expectedOrigin);
    }
}

/// The gas of reading a counter, which tells whether its slot was warm.
function readCost(Counter counter) view returns (uint256) {
    counter.count();
    return vm.lastCallGas().gasTotalUsed;
}
