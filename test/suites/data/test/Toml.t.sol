// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "../src/Base.sol";
import {Pool, POOL_TYPE} from "../src/Pool.sol";

contract TomlTest is Base {
    function document() internal view returns (string memory) {
        return vm.readFile("fixtures/document.toml");
    }

    function test_scalars() public view {
        string memory text = document();
        vm.assertTrue(vm.parseTomlBool(text, ".bools[0]"));
        vm.assertEq(vm.parseTomlUint(text, ".uints[1]"), 1e30);
        vm.assertEq(vm.parseTomlInt(text, ".ints[0]"), -1);
        vm.assertEq(vm.parseTomlAddress(text, ".addresses[0]"), ALICE);
        vm.assertEq(vm.parseTomlBytes32(text, ".words[0]"), WORD);
        vm.assertEq(vm.parseTomlString(text, ".strings[0]"), unicode'é"\n');
        vm.assertEq(vm.parseTomlBytes(text, ".blobs[1]"), hex"01ff");
    }

    function test_arrays() public view {
        string memory text = document();
        vm.assertEq(vm.parseTomlBoolArray(text, ".bools"), bools(true, false));
        vm.assertEq(vm.parseTomlUintArray(text, ".uints"), uints(16, 1e30));
        vm.assertEq(vm.parseTomlIntArray(text, ".ints"), ints(-1, -2 ether));
        vm.assertEq(vm.parseTomlAddressArray(text, ".addresses"), addresses(ALICE, address(0)));
        vm.assertEq(vm.parseTomlBytes32Array(text, ".words"), words(WORD, 0));
        vm.assertEq(vm.parseTomlStringArray(text, ".strings"), strings(unicode'é"\n', "2"));
        vm.assertEq(vm.parseTomlBytesArray(text, ".blobs"), blobs("", hex"01ff"));
    }

    function test_keys() public {
        string memory text = document();
        vm.assertEq(vm.parseTomlKeys(text, ".chains"), strings("10", "1"));
        vm.assertTrue(vm.keyExistsToml(text, ".chains.10"));
        vm.assertFalse(vm.keyExistsToml(text, ".chains.2"));
        refuses("parseTomlKeys", text, ".bools", 'JSON value at ".bools" is not an object');
    }

    function test_guessedTypes() public view {
        vm.assertEq(vm.parseToml("b = 2\na = true"), abi.encode(true, 2));
        Pool[] memory pools = abi.decode(vm.parseToml(document(), ".pools"), (Pool[]));
        vm.assertEq(abi.encode(pools[1]), abi.encode(Pool("high", 3000)));
        vm.assertEq(vm.parseToml(document(), ".absent"), "");
    }

    function test_describedTypes() public view {
        string memory text = document();
        vm.assertEq(vm.parseTomlType("b = 2\na = true", "Small(uint8 b,bool a)"), abi.encode(2, true));
        vm.assertEq(vm.parseTomlType(text, ".pools[0]", POOL_TYPE), abi.encode(Pool("low", 500)));
        vm.assertEq(abi.decode(vm.parseTomlTypeArray(text, ".pools", POOL_TYPE), (Pool[]))[1].fee, 3000);
    }

    function test_valuesThatJsonLacks() public pure {
        vm.assertEq(vm.parseTomlString("a = 1979-05-27 07:32:00.500z", ".a"), "1979-05-27T07:32:00.5Z");
        vm.assertEq(vm.parseTomlString("a = 07:32", ".a"), "07:32:00");
        vm.assertEq(vm.parseTomlString("a = -inf", ".a"), "-inf");
        vm.assertEq(vm.parseToml('a = "null"', ".a"), abi.encode(0));
        vm.assertEq(vm.parseTomlUint("a = 1e18", ".a"), 1e18);
    }

    function test_strings() public pure {
        vm.assertEq(vm.parseTomlString('a = """\r\nx\\\n\n  y\r\n"""""', ".a"), 'xy\r\n""');
        vm.assertEq(vm.parseTomlString("a = 'c:\\new' # comment", ".a"), "c:\\new");
        vm.assertEq(vm.parseTomlString('a = "\\x41\\u00e9\\U0001F600\\e"', ".a"), unicode"Aé😀\x1b");
    }

    function test_tableStandsWhereItsHeaderIs() public pure {
        vm.assertEq(vm.parseTomlKeys("[a.x]\n[b]\n[a]", "."), strings("b", "a"));
    }

    function test_malformedTextNamesItsPlace() public {
        vm._expectCheatcodeRevert(bytes("failed parsing TOML: TOML parse error at line 2, column 1\n  |\n2 | a = 2\n"));
        vm.parseToml("a = 1\na = 2");
        vm._expectCheatcodeRevert(bytes("floating-point number overflowed"));
        vm.parseToml("a = 1e400");
    }

    function test_writeToml() public {
        string memory path = string.concat(scratch("toml"), "/a.toml");
        vm.writeToml('{"t":{"u":{"n":null}},"rows":[{"a":1.0}],"mixed":[{},1],"q":"\\""}', path);
        string memory plain = "mixed = [\n    {},\n    1,\n]\nq = '\"'\n";
        vm.assertEq(vm.readFile(path), string.concat(plain, '\n[t.u]\nn = "null"\n\n[[rows]]\na = 1.0\n'));
        vm.writeToml("[true]", path, ".t");
        vm.assertEq(vm.readFile(path), string.concat(plain, "t = [true]\n\n[[rows]]\na = 1.0\n"));
        refuses("writeToml", "1", path, "failed to serialize TOML: unsupported i64 type");
    }
}
