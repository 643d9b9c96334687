// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Base} from "./Base.sol";

/// The readers that take a value for a key that is missing.
contract DefaultsTest is Base {
    function documents(string memory value) private pure returns (string memory json, string memory toml) {
        json = string.concat('{"one": ', value, ', "many": [', value, "]}");
        toml = string.concat("one = ", value, "\nmany = [", value, "]");
    }

    function test_uint() public pure {
        (string memory json, string memory toml) = documents('7');
        uint256[] memory held = new uint256[](1);
        uint256[] memory other = new uint256[](2);
        (held[0], other[0]) = (7, 9);
        assertEq(vm.parseJsonUint(json, ".one", other[0]), held[0]);
        assertEq(vm.parseJsonUint(json, ".none", other[0]), other[0]);
        assertEq(vm.parseJsonUintArray(json, ".many", other), held);
        assertEq(vm.parseJsonUintArray(json, ".none", other), other);
        assertEq(vm.parseTomlUint(toml, ".one", other[0]), held[0]);
        assertEq(vm.parseTomlUint(toml, ".none", other[0]), other[0]);
        assertEq(vm.parseTomlUintArray(toml, ".many", other), held);
        assertEq(vm.parseTomlUintArray(toml, ".none", other), other);
    }

    function test_int() public pure {
        (string memory json, string memory toml) = documents('-7');
        int256[] memory held = new int256[](1);
        int256[] memory other = new int256[](2);
        (held[0], other[0]) = (-7, -9);
        assertEq(vm.parseJsonInt(json, ".one", other[0]), held[0]);
        assertEq(vm.parseJsonInt(json, ".none", other[0]), other[0]);
        assertEq(vm.parseJsonIntArray(json, ".many", other), held);
        assertEq(vm.parseJsonIntArray(json, ".none", other), other);
        assertEq(vm.parseTomlInt(toml, ".one", other[0]), held[0]);
        assertEq(vm.parseTomlInt(toml, ".none", other[0]), other[0]);
        assertEq(vm.parseTomlIntArray(toml, ".many", other), held);
        assertEq(vm.parseTomlIntArray(toml, ".none", other), other);
    }

    function test_bool() public pure {
        (string memory json, string memory toml) = documents('true');
        bool[] memory held = new bool[](1);
        bool[] memory other = new bool[](2);
        (held[0], other[0]) = (true, false);
        assertEq(vm.parseJsonBool(json, ".one", other[0]), held[0]);
        assertEq(vm.parseJsonBool(json, ".none", other[0]), other[0]);
        assertEq(vm.parseJsonBoolArray(json, ".many", other), held);
        assertEq(vm.parseJsonBoolArray(json, ".none", other), other);
        assertEq(vm.parseTomlBool(toml, ".one", other[0]), held[0]);
        assertEq(vm.parseTomlBool(toml, ".none", other[0]), other[0]);
        assertEq(vm.parseTomlBoolArray(toml, ".many", other), held);
        assertEq(vm.parseTomlBoolArray(toml, ".none", other), other);
    }

    function test_address() public pure {
        (string memory json, string memory toml) = documents('"0x0000000000000000000000000000000000000007"');
        address[] memory held = new address[](1);
        address[] memory other = new address[](2);
        (held[0], other[0]) = (address(7), address(9));
        assertEq(vm.parseJsonAddress(json, ".one", other[0]), held[0]);
        assertEq(vm.parseJsonAddress(json, ".none", other[0]), other[0]);
        assertEq(vm.parseJsonAddressArray(json, ".many", other), held);
        assertEq(vm.parseJsonAddressArray(json, ".none", other), other);
        assertEq(vm.parseTomlAddress(toml, ".one", other[0]), held[0]);
        assertEq(vm.parseTomlAddress(toml, ".none", other[0]), other[0]);
        assertEq(vm.parseTomlAddressArray(toml, ".many", other), held);
        assertEq(vm.parseTomlAddressArray(toml, ".none", other), other);
    }

    function test_string() public pure {
        (string memory json, string memory toml) = documents('"seven"');
        string[] memory held = new string[](1);
        string[] memory other = new string[](2);
        (held[0], other[0]) = ("seven", "nine");
        assertEq(vm.parseJsonString(json, ".one", other[0]), held[0]);
        assertEq(vm.parseJsonString(json, ".none", other[0]), other[0]);
        assertEq(vm.parseJsonStringArray(json, ".many", other), held);
        assertEq(vm.parseJsonStringArray(json, ".none", other), other);
        assertEq(vm.parseTomlString(toml, ".one", other[0]), held[0]);
        assertEq(vm.parseTomlString(toml, ".none", other[0]), other[0]);
        assertEq(vm.parseTomlStringArray(toml, ".many", other), held);
        assertEq(vm.parseTomlStringArray(toml, ".none", other), other);
    }

    function test_bytes() public pure {
        (string memory json, string memory toml) = documents('"0x07"');
        bytes[] memory held = new bytes[](1);
        bytes[] memory other = new bytes[](2);
        (held[0], other[0]) = (hex"07", hex"09");
        assertEq(vm.parseJsonBytes(json, ".one", other[0]), held[0]);
        assertEq(vm.parseJsonBytes(json, ".none", other[0]), other[0]);
        assertEq(vm.parseJsonBytesArray(json, ".many", other), held);
        assertEq(vm.parseJsonBytesArray(json, ".none", other), other);
        assertEq(vm.parseTomlBytes(toml, ".one", other[0]), held[0]);
        assertEq(vm.parseTomlBytes(toml, ".none", other[0]), other[0]);
        assertEq(vm.parseTomlBytesArray(toml, ".many", other), held);
        assertEq(vm.parseTomlBytesArray(toml, ".none", other), other);
    }

    function test_bytes32() public pure {
        (string memory json, string memory toml) = documents('"0x0000000000000000000000000000000000000000000000000000000000000007"');
        bytes32[] memory held = new bytes32[](1);
        bytes32[] memory other = new bytes32[](2);
        (held[0], other[0]) = (bytes32(uint256(7)), bytes32(uint256(9)));
        assertEq(vm.parseJsonBytes32(json, ".one", other[0]), held[0]);
        assertEq(vm.parseJsonBytes32(json, ".none", other[0]), other[0]);
        assertEq(vm.parseJsonBytes32Array(json, ".many", other), held);
        assertEq(vm.parseJsonBytes32Array(json, ".none", other), other);
        assertEq(vm.parseTomlBytes32(toml, ".one", other[0]), held[0]);
        assertEq(vm.parseTomlBytes32(toml, ".none", other[0]), other[0]);
        assertEq(vm.parseTomlBytes32Array(toml, ".many", other), held);
        assertEq(vm.parseTomlBytes32Array(toml, ".none", other), other);
    }

    function test_aValueOfAnotherTypeIsNotReplaced() public {
        string memory signature = "parseJsonUint(string,string,uint256)";
        refuses(abi.encodeWithSignature(signature, '{"one": true}', ".one", 1), "as type `uint256`");
        refuses(abi.encodeWithSignature(signature, "{", ".one", 1), "failed parsing JSON");
    }
}
