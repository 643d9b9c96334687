// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "../src/Base.sol";

contract StringsTest is Base {
    function test_toString() public pure {
        vm.assertEq(vm.toString(ALICE), ALICE_TEXT);
        vm.assertEq(vm.toString(true), "true");
        vm.assertEq(vm.toString(bytes(hex"00ff")), "0x00ff");
        vm.assertEq(vm.toString(bytes("")), "0x");
        vm.assertEq(vm.toString(WORD), WORD_TEXT);
        vm.assertEq(vm.toString(int256(-12)), "-12");
        vm.assertEq(vm.toString(uint256(1e30)), "1000000000000000000000000000000");
    }

    function test_parseNumbers() public pure {
        vm.assertEq(vm.parseUint("0xff"), 255);
        vm.assertEq(vm.parseUint("0b101"), 5);
        vm.assertEq(vm.parseUint("1.5 ether"), 1.5 ether);
        vm.assertEq(vm.parseUint("2e3"), 2000);
        vm.assertEq(vm.parseInt("-3 gwei"), -3 gwei);
        vm.assertEq(vm.parseInt(vm.toString(type(int256).min)), type(int256).min);
    }

    function test_parseOthers() public pure {
        vm.assertTrue(vm.parseBool("TRUE"));
        vm.assertFalse(vm.parseBool("0"));
        vm.assertEq(vm.parseAddress("00000000000000000000000000000000000a11ce"), ALICE);
        vm.assertEq(vm.parseBytes("0xAb01"), hex"ab01");
        vm.assertEq(vm.parseBytes32(WORD_TEXT), WORD);
    }

    function test_parseErrors() public {
        refuses("parseUint", "ff", 'failed parsing "ff" as type `uint256`: missing hex prefix ("0x") for hex string');
        refuses(
            "parseUint",
            "-1",
            'failed parsing "-1" as type `uint256`: parser error:\n-1\n^\nexpected at least one digit'
        );
        refuses(
            "parseAddress",
            "0x12",
            'failed parsing "0x12" as type `address`: parser error:\n0x12\n^\ninvalid string length'
        );
        refuses("parseBool", "yes", 'failed parsing "yes" as type `bool`: parser error:\nyes\n   ^\ninvalid boolean');
    }

    function test_caseAndTrim() public pure {
        vm.assertEq(vm.toLowercase(unicode"AÉ ΑΣ"), unicode"aé ας");
        vm.assertEq(vm.toUppercase(unicode"straße"), "STRASSE");
        vm.assertEq(vm.trim("\u0085\t a b \r\n"), "a b");
        vm.assertEq(vm.trim("\ufeffa"), "\ufeffa");
    }

    function test_search() public pure {
        vm.assertEq(vm.indexOf(unicode"é-x", "x"), 3);
        vm.assertEq(vm.indexOf("abc", ""), 0);
        vm.assertEq(vm.indexOf("abc", "d"), type(uint256).max);
        vm.assertTrue(vm.contains("abc", "bc"));
        vm.assertFalse(vm.contains("abc", "cb"));
    }

    function test_replaceAndSplit() public pure {
        vm.assertEq(vm.replace("a.b.c", ".", "$&"), "a$&b$&c");
        vm.assertEq(vm.replace(unicode"a😀", "", "-"), unicode"-a-😀-");
        vm.assertEq(vm.split("a::", "::"), strings("a", ""));
        vm.assertEq(vm.split("ab", "").length, 4);
    }

    function test_base64() public pure {
        vm.assertEq(vm.toBase64(bytes(hex"fbff")), "+/8=");
        vm.assertEq(vm.toBase64URL(bytes(hex"fbff")), "-_8=");
        vm.assertEq(vm.toBase64(string("??>?")), "Pz8+Pw==");
        vm.assertEq(vm.toBase64URL(string("??>?")), "Pz8-Pw==");
    }
}
