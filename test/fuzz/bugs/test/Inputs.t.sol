// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

// Every test here has a counterexample that random inputs all but never hit.

import {vm} from "./Vm.sol";

contract MagicValues {
    address owner = address(uint160(uint256(keccak256("owner"))));

    struct Order {
        address maker;
        uint96 amount;
        bytes4[] tags;
    }

    function test_negative(int128 x) public pure {
        require(x != -77_123_456_789);
    }

    function test_fixedBytes(bytes4 selector, bytes12 tag) public pure {
        if (selector == 0xcafe1234) require(tag != "twelve bytes");
    }

    function test_storedAddress(address who, uint8 role) public view {
        require(who != owner || role != 201);
    }

    function test_insideStruct(Order memory order) public pure {
        if (order.amount == 123_456_789_012 && order.tags.length > 2) require(order.tags[2] != 0x01020304);
    }

    function test_independentFlags(uint64 a, uint64 b, uint64 c, uint64 d) public pure {
        uint256 hits;
        if (a == 111_222_333) hits++;
        if (b == 444_555_666) hits++;
        if (c == 777_888_999) hits++;
        if (d == 123_123_123) hits++;
        require(hits < 4);
    }

    function test_packedFields(uint256 word) public pure {
        if (uint32(word >> 100) == 0xfeedc0de && uint16(word) == 0x4242) require(word >> 240 != 0x1337);
    }

    function test_narrowField(uint256 word) public pure {
        require((word >> 13) & 0x3fff != 9001);
    }

    function test_addressFlags(address hook) public pure {
        require(uint160(hook) & 0xffffff != 0xabc123);
    }

    function test_behindAssume(uint256 x, uint256 y) public pure {
        vm.assume(x > 1e30 && x < 1e30 + 1000);
        require(y != x + 5);
    }

    function test_cheatcodeAssertion(uint256 x) public pure {
        vm.assertNotEq(x / 7, 98_765_432_101);
    }

    function test_signedAssertion(int64 x) public pure {
        int256 distance = int256(x) - 7_000_000_123;
        vm.assertLt(-(distance * distance), -25);
    }
}

contract Arithmetic {
    function bound(uint256 x, uint256 min, uint256 max) internal pure returns (uint256) {
        return x >= min && x <= max ? x : min + (x % (max - min + 1));
    }

    function test_linear(uint128 x) public pure {
        require(uint256(x) * 37 + 11 != 37 * 8_888_777_666_555 + 11);
    }

    function test_sum(uint64 a, uint64 b) public pure {
        if (a > 1e9 && b > 1e9) require(uint256(a) + b != 987_654_321_987);
    }

    function test_relation(uint96 a, uint128 b) public pure {
        if (a > 1e6) require(b != uint256(a) * 3 + 1_000_003);
    }

    function test_twoEquations(uint64 a, uint64 b) public pure {
        if (uint256(a) + b == 5_000_000_000) require(uint256(a) * 2 != uint256(b) + 1_000_000_000);
    }

    function test_modulo(uint256 x) public pure {
        if (x > 1e20) require(x % 1_000_003 != 765_432);
    }

    function test_division(uint256 amount) public pure {
        require(amount / 1e18 != 4_242_424);
    }

    function test_square(uint64 x) public pure {
        require(uint256(x) * x != 1_234_567_891 ** 2);
    }

    function test_polynomial(uint32 x) public pure {
        uint256 y = x;
        require(y ** 3 + 5 * y * y + 7 != 54_321 ** 3 + 5 * 54_321 ** 2 + 7);
    }

    function test_wrappingProduct(uint256 x) public pure {
        unchecked {
            require(x * 0x9e3779b97f4a7c15f39cc0605cedc835 + 1 != 0xdeadbeef);
        }
    }

    function test_exclusiveOr(uint128 x, uint128 key) public pure {
        if (key > 1e30) require(x ^ key ^ 0x5555aaaa5555aaaa != 0x123456789abcdef);
    }

    function test_bounded(uint256 x) public pure {
        x = bound(x, 1e18, 1e24);
        require(x * 997 / 1000 != 777_777e18);
    }

    function test_window(uint256 deposit, uint32 rate) public pure {
        deposit = bound(deposit, 1, 1e27);
        uint256 fee = deposit * bound(rate, 1, 10_000) / 10_000;
        require(fee < 31_337e15 || fee > 31_337e15 + 100);
    }

    function test_arraySum(uint32[] memory xs) public pure {
        uint256 sum;
        for (uint256 i; i < xs.length; i++) sum += xs[i];
        require(xs.length < 2 || sum != 3_000_000_019);
    }
}

contract Hashes {
    bytes32 secret = keccak256(abi.encode(uint256(1234)));
    bytes32 password = keccak256("open sesame");

    function test_smallPreimage(uint256 x) public view {
        require(keccak256(abi.encode(x)) != secret);
    }

    function test_hashedInTheSameRun(uint64 x, uint64 salt) public pure {
        require(keccak256(abi.encodePacked("id", x)) != keccak256(abi.encodePacked("id", salt ^ 0x77665544)));
    }

    function test_password(string memory guess) public view {
        require(keccak256(bytes(guess)) != password);
    }

    function test_behindChecksum(uint256 amount, bytes32 checksum) public pure {
        if (checksum == keccak256(abi.encode(amount))) require(amount != 555_444_333_222);
    }
}

contract Text {
    function test_prefix(bytes calldata data) public pure {
        if (data.length >= 4) require(bytes4(data) != 0x1626ba7e);
    }

    function test_byteByByte(bytes memory data) public pure {
        bytes memory wanted = hex"f00dfacecafe0102";
        if (data.length < wanted.length) return;
        for (uint256 i; i < wanted.length; i++) {
            if (data[i] != wanted[i] ^ 0x5a) return;
        }
        revert();
    }

    function test_characters(string memory text) public pure {
        bytes memory b = bytes(text);
        if (b.length == 5 && b[0] == "F" && b[1] == "U" && b[2] == "Z") require(b[3] != "Z" || b[4] != "!");
    }

    function test_longerThanUsual(bytes memory data) public pure {
        require(data.length != 200);
    }

    function test_decoded(bytes calldata data) public pure {
        if (data.length != 64) return;
        (uint256 kind, uint256 amount) = abi.decode(data, (uint256, uint256));
        require(kind != 7 || amount != 1e18 + 3);
    }
}
