// SPDX-License-Identifier: MIT
pragma solidity ^0.8.26;

import {Proxy, Shop, double} from "../src/Shop.sol";

contract ShopTest {
    Shop shop;
    Shop rival;

    function setUp() public {
        shop = new Shop(10);
        rival = new Shop(20);
    }

    function test_price() public {
        shop.setPrice(double(shop.price()));
        require(shop.gross() == 24);
        require(!rival.attempt(shop));
    }

    function test_buy() public {
        require(shop.buy(1) == 10);
        require(shop.buy(10) == 50);
        shop.setPrice(type(uint256).max);
        try shop.buy(2) {} catch {}
    }

    function test_loops() public {
        shop.fill(3);
        shop.drain(0);
    }

    function test_proxy() public {
        require(Shop(address(new Proxy(address(shop)))).grade(95) == 3);
        require(shop.grade(5) == 0);
    }

    function test_sharedCode() public {
        shop.secondTwin(1);
        shop.sameReverts(0);
        shop.raw(1);
        shop.raw(9);
    }

    function test_failing() public {
        shop.sameReverts(2);
    }
}
