// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

import "../src/Base.sol";

/// Each test fails. Its reason names the event if forge's signature cache knows it.
contract EventNamesTest {
    struct Pair { uint256 a; address b; }

    event Paid(address indexed to, uint256 amount, bool isLast);
    event Late(uint256 amount, address indexed to);
    event Noted(string indexed topic, string text);
    event Unnamed(uint256, int8 indexed);
    event Plain(uint256, address who);
    event Paired(Pair pair);
    event Listed(uint16[] items, bytes2 tag);
    event Hidden(uint256 amount) anonymous;
    event Empty();

    function send(uint256 kind, uint256 value) public {
        address to = address(uint160(value));
        if (kind == 0) emit Paid(to, value, false);
        if (kind == 1) emit Late(value, address(1));
        if (kind == 2) emit Noted(value == 1 ? "a" : "b", value == 1 ? "c" : "d\"");
        if (kind == 3) emit Unnamed(value, -int8(uint8(value)));
        if (kind == 4) emit Plain(value, to);
        if (kind == 5) emit Paired(Pair(value, to));
        if (kind == 6) emit Listed(new uint16[](1), bytes2(uint16(value)));
        if (kind == 7) emit Listed(new uint16[](value % 3), 0);
        if (kind == 8) emit Hidden(value);
        if (kind == 9) emit Empty();
        if (kind == 10) assembly { log1(0, 0, 5) }
        if (kind == 11) {
            bytes32 topic = Paid.selector;
            assembly { mstore(0, value) mstore(32, 0) log1(0, 64, topic) }
        }
        if (kind == 12) {
            bytes32 topic = Plain.selector;
            assembly { mstore(0, value) log2(0, 32, topic, value) }
        }
    }

    function expect(uint256 expected, uint256 actual) private {
        if (expected == 8) vm.expectEmitAnonymous();
        else vm.expectEmit();
        send(expected, 1);
        this.send(actual, 20_000);
    }

    function test_fails_parameters() public {
        expect(0, 0);
    }

    function test_fails_indexedAfterData() public {
        expect(1, 1);
    }

    function test_fails_strings() public {
        expect(2, 2);
    }

    function test_fails_unnamed() public {
        expect(3, 3);
    }

    function test_fails_unnamedWithoutTopics() public {
        expect(4, 4);
    }

    function test_fails_struct() public {
        expect(5, 5);
    }

    function test_fails_list() public {
        expect(6, 6);
    }

    function test_fails_otherLength() public {
        expect(7, 7);
    }

    function test_fails_anonymous() public {
        expect(8, 8);
    }

    function test_fails_otherEvent() public {
        expect(0, 9);
    }

    function test_fails_unknownEvent() public {
        expect(0, 10);
    }

    function test_fails_unknownTemplate() public {
        expect(10, 0);
    }

    function test_fails_missingTopic() public {
        expect(11, 11);
    }

    function test_fails_guessedTopic() public {
        expect(12, 12);
    }
}
