// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Base} from "../src/Base.sol";

contract AssertionsTest is Base {
    uint256 constant MAX = type(uint256).max;
    string constant WHY = "why";

    /// Tries an assertion with and without a message. The form without one ignores the last argument.
    function check(string memory opening, bytes memory passing, bytes memory failing, string memory detail) private {
        bytes4 plain = bytes4(keccak256(bytes(string.concat(opening, ")"))));
        bytes4 explained = bytes4(keccak256(bytes(string.concat(opening, ",string)"))));
        (bool first,) = address(vm).call(bytes.concat(plain, passing));
        (bool second,) = address(vm).call(bytes.concat(explained, passing));
        require(first && second, opening);
        refuses(bytes.concat(plain, failing), string.concat("assertion failed", detail));
        refuses(bytes.concat(explained, failing), string.concat(WHY, detail));
    }

    /// Tries `assertEq` and `assertNotEq` on one type, with `a` twice and with `a` and `b`.
    function checkEquality(string memory kind, bytes memory same, bytes memory other, string memory a, string memory b)
        private
    {
        string memory types = string.concat("(", kind, ",", kind);
        check(string.concat("assertEq", types), same, other, string.concat(": ", a, " != ", b));
        check(string.concat("assertNotEq", types), other, same, string.concat(": ", a, " == ", a));
    }

    /// Tries a comparison of 1,500 with its neighbours, on both integer types, with and without decimals.
    function checkOrder(string memory name, int256 passing, int256 failing, string memory operator, string memory shown)
        private
    {
        string[2] memory types = ["(uint256,uint256", "(int256,int256"];
        for (uint256 i; i < 2; i++) {
            check(
                string.concat(name, types[i]),
                abi.encode(1500, passing, WHY),
                abi.encode(1500, failing, WHY),
                string.concat(": 1500 ", operator, " ", vm.toString(failing))
            );
            checkDecimalOrder(string.concat(name, "Decimal", types[i]), passing, failing, operator, shown);
        }
    }

    function checkDecimalOrder(
        string memory opening,
        int256 passing,
        int256 failing,
        string memory operator,
        string memory shown
    ) private {
        check(
            string.concat(opening, ",uint256"),
            abi.encode(1500, passing, 3, WHY),
            abi.encode(1500, failing, 3, WHY),
            string.concat(": 1.500 ", operator, " ", shown)
        );
    }

    function holds(string memory signature, uint256 left, uint256 right) private returns (bool success) {
        (success,) = address(vm).call(abi.encodeWithSignature(signature, left, right));
    }

    function test_truth() public {
        check("assertTrue(bool", abi.encode(true, WHY), abi.encode(false, WHY), "");
        check("assertFalse(bool", abi.encode(false, WHY), abi.encode(true, WHY), "");
    }

    function test_scalars() public {
        checkEquality("bool", abi.encode(true, true, WHY), abi.encode(true, false, WHY), "true", "false");
        checkEquality("uint256", abi.encode(1e18, 1e18, WHY), abi.encode(1e18, 2, WHY), "1000000000000000000", "2");
        checkEquality("int256", abi.encode(-1, -1, WHY), abi.encode(-1, 1, WHY), "-1", "1");
        checkEquality(
            "address",
            abi.encode(vm, vm, WHY),
            abi.encode(vm, 0, WHY),
            "0x7109709ECfa91a80626fF3989D68f67F5b1DD12D",
            "0x0000000000000000000000000000000000000000"
        );
        checkEquality(
            "bytes32",
            abi.encode(MAX, MAX, WHY),
            abi.encode(MAX, 0, WHY),
            vm.toString(bytes32(MAX)),
            vm.toString(bytes32(0))
        );
        checkEquality("string", abi.encode("a\"\n", "a\"\n", WHY), abi.encode("a\"\n", "", WHY), "a\"\n", "");
        checkEquality("bytes", abi.encode(hex"ab", hex"ab", WHY), abi.encode(hex"ab", hex"ab00", WHY), "0xab", "0xab00");
    }

    function test_listsOfWords() public {
        uint256[] memory a = new uint256[](2);
        uint256[] memory b = new uint256[](2);
        b[1] = 1;
        bytes memory same = abi.encode(a, a, WHY);
        bytes memory other = abi.encode(a, b, WHY);
        checkEquality("bool[]", same, other, "[false, false]", "[false, true]");
        checkEquality("uint256[]", same, other, "[0, 0]", "[0, 1]");
        checkEquality("int256[]", same, other, "[0, 0]", "[0, 1]");
        string memory zero = vm.toString(address(0));
        checkEquality("address[]", same, other, pair(zero, zero), pair(zero, vm.toString(address(1))));
        zero = vm.toString(bytes32(0));
        checkEquality("bytes32[]", same, other, pair(zero, zero), pair(zero, vm.toString(bytes32(uint256(1)))));
    }

    function pair(string memory first, string memory second) private pure returns (string memory) {
        return string.concat("[", first, ", ", second, "]");
    }

    function test_listsOfDifferentLengths() public {
        string[] memory a = new string[](1);
        string[] memory b = new string[](2);
        (a[0], b[0], b[1]) = ("x", "x", "y");
        checkEquality("string[]", abi.encode(a, a, WHY), abi.encode(a, b, WHY), "[x]", "[x, y]");
        checkEquality("bytes[]", abi.encode(a, a, WHY), abi.encode(a, b, WHY), "[0x78]", "[0x78, 0x79]");
    }

    function test_order() public {
        checkOrder("assertEq", 1500, 1501, "!=", "1.501");
        checkOrder("assertNotEq", 1501, 1500, "==", "1.500");
        checkOrder("assertGt", 1499, 1500, "<=", "1.500");
        checkOrder("assertGe", 1500, 1501, "<", "1.501");
        checkOrder("assertLt", 1501, 1500, ">=", "1.500");
        checkOrder("assertLe", 1500, 1499, ">", "1.499");
    }

    function test_orderIsSoliditys(uint256 a, uint256 b) public {
        require(holds("assertGt(uint256,uint256)", a, b) == a > b);
        require(holds("assertGe(uint256,uint256)", a, b) == a >= b);
        require(holds("assertLt(uint256,uint256)", a, b) == a < b);
        require(holds("assertLe(uint256,uint256)", a, b) == a <= b);
        require(holds("assertGt(int256,int256)", a, b) == int256(a) > int256(b));
        require(holds("assertGe(int256,int256)", a, b) == int256(a) >= int256(b));
        require(holds("assertLt(int256,int256)", a, b) == int256(a) < int256(b));
        require(holds("assertLe(int256,int256)", a, b) == int256(a) <= int256(b));
    }

    function test_absoluteTolerance() public {
        check(
            "assertApproxEqAbs(uint256,uint256,uint256",
            abi.encode(10, 13, 3, WHY),
            abi.encode(14, 10, 3, WHY),
            ": 14 !~= 10 (max delta: 3, real delta: 4)"
        );
        check(
            "assertApproxEqAbs(int256,int256,uint256",
            abi.encode(type(int256).min, type(int256).max, MAX, WHY),
            abi.encode(-2, 2, 3, WHY),
            ": -2 !~= 2 (max delta: 3, real delta: 4)"
        );
        check(
            "assertApproxEqAbsDecimal(uint256,uint256,uint256,uint256",
            abi.encode(10, 13, 3, 1, WHY),
            abi.encode(14, 10, 3, 1, WHY),
            ": 1.4 !~= 1.0 (max delta: 0.3, real delta: 0.4)"
        );
        check(
            "assertApproxEqAbsDecimal(int256,int256,uint256,uint256",
            abi.encode(-1, 2, 3, 0, WHY),
            abi.encode(-2, 2, 3, 0, WHY),
            ": -2.0 !~= 2.0 (max delta: 3.0, real delta: 4.0)"
        );
    }

    function test_relativeTolerance() public {
        check(
            "assertApproxEqRel(uint256,uint256,uint256",
            abi.encode(110, 100, 0.1e18, WHY),
            abi.encode(111, 100, 0.1e18, WHY),
            ": 111 !~= 100 (max delta: 10.0000000000000000%, real delta: 11.0000000000000000%)"
        );
        check(
            "assertApproxEqRel(int256,int256,uint256",
            abi.encode(0, 0, 0, WHY),
            abi.encode(-1, 0, 1, WHY),
            ": -1 !~= 0 (max delta: 0.0000000000000001%, real delta: undefined)"
        );
        check(
            "assertApproxEqRelDecimal(uint256,uint256,uint256,uint256",
            abi.encode(MAX, MAX / 2 + 1, 1e18, 2, WHY),
            abi.encode(MAX, 1, MAX, 2, WHY),
            ": overflow in delta calculation"
        );
        check(
            "assertApproxEqRelDecimal(int256,int256,uint256,uint256",
            abi.encode(-90, -100, 0.1e18, 2, WHY),
            abi.encode(-89, -100, 0.1e18, 2, WHY),
            ": -0.89 !~= -1.00 (max delta: 10.0000000000000000%, real delta: 11.0000000000000000%)"
        );
    }

    function test_fails_throughTheBareName() public pure {
        assertEq(uint256(1), 2, "sum");
    }

    /// forge-config: default.assertions_revert = false
    function test_fails_laterWhenAssertionsDoNotRevert() public pure {
        assertEq(uint256(1), 2);
        assertTrue(false, "second");
    }
}
