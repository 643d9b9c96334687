// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "../src/Base.sol";
import {Pool, POOL_TYPE} from "../src/Pool.sol";

contract JsonTest is Base {
    function document() internal view returns (string memory) {
        return vm.readFile("fixtures/document.json");
    }

    function test_scalars() public view {
        string memory text = document();
        vm.assertTrue(vm.parseJsonBool(text, ".bools[0]"));
        vm.assertEq(vm.parseJsonUint(text, ".uints[1]"), 1e30);
        vm.assertEq(vm.parseJsonInt(text, ".ints[0]"), -1);
        vm.assertEq(vm.parseJsonAddress(text, ".addresses[0]"), ALICE);
        vm.assertEq(vm.parseJsonBytes32(text, ".words[0]"), WORD);
        vm.assertEq(vm.parseJsonString(text, ".strings[0]"), unicode'é"\n');
        vm.assertEq(vm.parseJsonBytes(text, ".blobs[1]"), hex"01ff");
    }

    function test_arrays() public view {
        string memory text = document();
        vm.assertEq(vm.parseJsonBoolArray(text, ".bools"), bools(true, false));
        vm.assertEq(vm.parseJsonUintArray(text, ".uints"), uints(16, 1e30));
        vm.assertEq(vm.parseJsonIntArray(text, ".ints"), ints(-1, -2 ether));
        vm.assertEq(vm.parseJsonAddressArray(text, ".addresses"), addresses(ALICE, address(0)));
        vm.assertEq(vm.parseJsonBytes32Array(text, ".words"), words(WORD, 0));
        vm.assertEq(vm.parseJsonStringArray(text, ".strings"), strings(unicode'é"\n', "2"));
        vm.assertEq(vm.parseJsonBytesArray(text, ".blobs"), blobs("", hex"01ff"));
    }

    function test_keys() public {
        string memory text = document();
        vm.assertEq(vm.parseJsonKeys(text, ".chains"), strings("10", "1"));
        vm.assertTrue(vm.keyExistsJson(text, ".chains.10"));
        vm.assertFalse(vm.keyExistsJson(text, ".chains.2"));
        refuses("parseJsonKeys", text, ".bools", 'JSON value at ".bools" is not an object');
    }

    function test_guessedTypes() public view {
        vm.assertEq(vm.parseJson('{"b": 2, "a": true}'), abi.encode(true, 2));
        Pool[] memory pools = abi.decode(vm.parseJson(document(), ".pools"), (Pool[]));
        vm.assertEq(abi.encode(pools[1]), abi.encode(Pool("high", 3000)));
        vm.assertEq(vm.parseJson(document(), ".absent"), "");
    }

    function test_describedTypes() public view {
        string memory text = document();
        vm.assertEq(vm.parseJsonType('{"b": 2, "a": true}', "Small(uint8 b,bool a)"), abi.encode(2, true));
        vm.assertEq(vm.parseJsonType(text, ".pools[0]", POOL_TYPE), abi.encode(Pool("low", 500)));
        vm.assertEq(abi.decode(vm.parseJsonTypeArray(text, ".pools", POOL_TYPE), (Pool[]))[1].fee, 3000);
    }

    function test_guessedScalars() public {
        vm.assertEq(vm.parseJson("null"), abi.encode(0));
        vm.assertEq(vm.parseJson("-1e3"), abi.encode(-1000));
        vm.assertEq(vm.parseJson("123456789012345678901234567890"), abi.encode(123456789012345678901234567890));
        vm.assertEq(vm.parseJson('"18446744073709551616"'), abi.encode(1 << 64));
        vm.assertEq(vm.parseJson('"12"'), abi.encode("12"));
        vm.assertEq(vm.parseJson('"0x123"'), abi.encode(hex"0123"));
        vm.assertEq(vm.parseJson(document(), ".addresses[0]"), abi.encode(ALICE));
        refuses("parseJson", "1.5", "unsupported JSON number: 1.5");
    }

    function test_paths() public {
        string memory text = document();
        vm.assertEq(vm.parseJson(text, ".pools[*].fee"), abi.encode(uints(500, 3000)));
        vm.assertEq(vm.parseJson(text, "$..fee"), abi.encode(uints(500, 3000)));
        vm.assertEq(vm.parseJson(text, "$..[:2]"), "");
        vm.assertEq(vm.parseJsonString(text, ".pools[?(@.fee > 500)].name"), "high");
        vm.assertEq(vm.parseJsonUint(text, "$['pools'][-1].fee"), 3000);
        vm.assertTrue(vm.keyExists(text, ".pools[1]"));
        vm.assertFalse(vm.keyExists(text, ".pools[2]"));
        refuses("parseJsonUint", text, ".pools[*].fee", 'path ".pools[*].fee" must return exactly one JSON value');
        refuses("parseJson", text, ".a[", 'failed selecting from JSON: "path error: \\n$.a[\\n^^^^\\n"');
    }

    function test_errors() public {
        refuses("parseJson", '{"a":\n1,}', "failed parsing JSON: trailing comma at line 2 column 3");
        refuses("parseJson", "", "failed parsing JSON: EOF while parsing a value at line 1 column 0");
        refuses("parseJsonUint", "[1]", ".", "expected uint256, found array");
        refuses("parseJsonType", "{}", "A(bool a)", 'field "a" not found in JSON object');
        refuses("parseJsonType", "[1]", "uint8[2]", "array length mismatch");
        refuses("parseJsonType", "{}", "A(B b)", "missing type in type resolution: B");
    }

    function test_writeJson() public {
        string memory path = string.concat(scratch("json"), "/a.json");
        vm.writeJson("text", path, ".new.key");
        vm.assertEq(vm.readFile(path), '{\n  "new": {\n    "key": "text"\n  }\n}');
        vm.writeJson('{"b":[],"1":1.50}', path);
        vm.writeJson("[2]", path, "b");
        vm.assertEq(vm.readFile(path), '{\n  "b": [\n    2\n  ],\n  "1": 1.50\n}');
        refusesThree("writeJson", "1", path, ".b.c", "final destination is not an object, cannot insert key.");
    }
}

contract SerializationTest is Base {
    function setUp() public {
        vm.serializeBool("begun", "inSetUp", true);
    }

    function assertMember(string memory json, string memory value) internal pure {
        vm.assertEq(json, string.concat('{"k":', value, "}"));
    }

    function test_scalars() public {
        assertMember(vm.serializeBool("o", "k", true), "true");
        assertMember(vm.serializeUint("o", "k", type(uint64).max), "18446744073709551615");
        assertMember(vm.serializeUintToHex("o", "k", 255), '"0xff"');
        assertMember(vm.serializeInt("o", "k", -1), "-1");
        assertMember(vm.serializeAddress("o", "k", ALICE), string.concat('"', ALICE_TEXT, '"'));
        assertMember(vm.serializeBytes32("o", "k", WORD), string.concat('"', WORD_TEXT, '"'));
        assertMember(vm.serializeString("o", "k", 'a"\n'), '"a\\"\\n"');
        assertMember(vm.serializeBytes("o", "k", hex"01"), '"0x01"');
    }

    function test_arrays() public {
        assertMember(vm.serializeBool("o", "k", bools(true, false)), "[true,false]");
        assertMember(vm.serializeUint("o", "k", uints(1, 1 << 64)), '[1,"18446744073709551616"]');
        assertMember(vm.serializeInt("o", "k", ints(-1, 1 << 63)), '[-1,"9223372036854775808"]');
        assertMember(vm.serializeAddress("o", "k", addresses(ALICE, ALICE)), vm.replace('["x","x"]', "x", ALICE_TEXT));
        assertMember(vm.serializeBytes32("o", "k", words(WORD, WORD)), vm.replace('["x","x"]', "x", WORD_TEXT));
        assertMember(vm.serializeString("o", "k", strings('{"b": 1}', "[1]")), '[{"b":1},"[1]"]');
        assertMember(vm.serializeBytes("o", "k", blobs("", hex"02")), '["0x","0x02"]');
    }

    function test_objectsCarryOverFromSetUpAndSortTheirKeys() public {
        vm.serializeUint("begun", "z", 1);
        vm.assertEq(vm.serializeUint("begun", "a", 2), '{"a":2,"inSetUp":true,"z":1}');
    }

    function test_serializeJsonReplacesTheObject() public {
        vm.assertEq(vm.serializeJson("begun", '{"c": 1, "a": 2}'), '{"c": 1, "a": 2}');
        vm.assertEq(vm.serializeUint("begun", "b", 3), '{"a":2,"b":3,"c":1}');
        refuses("serializeJson", "o", "1e18", "invalid type: number, expected a map at line 1 column 4");
    }

    function test_serializeJsonType() public {
        bytes memory pool = abi.encode(Pool("low", 500));
        vm.assertEq(vm.serializeJsonType(POOL_TYPE, pool), '{"name":"low","fee":500}');
        assertMember(vm.serializeJsonType("o", "k", "(uint8,bool)", abi.encode(1, true)), "[1,true]");
    }
}
