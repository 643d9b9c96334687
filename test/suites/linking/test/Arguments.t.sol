// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Funded, Hooked, Plain, Price, Typed} from "../src/Parts.sol";

contract ArgumentsTest {
    modifier creates() {
        new Plain({});
        _;
    }

    function hook() external {}

    function pay() external payable {}

    function count(bytes memory data) external pure returns (uint256) {
        return data.length;
    }

    function test_functionTypes() public {
        require(new Hooked(this.hook, this.count, this.pay, new function() external[](2)).answer() == 5);
    }

    function test_otherTypes() public {
        require(new Typed(Price.wrap(1), Typed.Side.Sell, new uint8[2][](3), 0x00000004).sum() == 9);
    }

    function test_inModifier() public creates {}

    function test_inConditional() public {
        require((block.number > 0 ? new Plain() : new Plain{salt: 0}()).creator() == address(this));
    }

    function test_tryWithOptions() public {
        try new Funded{value: 2, salt: "salt"}() {} catch {
            revert("not created");
        }
    }
}
