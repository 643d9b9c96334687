// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Base} from "../src/Base.sol";

contract Empty {}

contract CalculationsTest is Base {
    function test_computeCreateAddress() public {
        assertEq(vm.computeCreateAddress(address(this), 1), address(new Empty()));
        refuses(
            abi.encodeCall(vm.computeCreateAddress, (address(this), 1 << 64)),
            "vm.computeCreateAddress: nonce must be less than 2^64"
        );
    }

    function test_computeCreate2Address() public {
        bytes32 codeHash = keccak256(type(Empty).creationCode);
        assertEq(vm.computeCreate2Address("salt", codeHash, address(this)), address(new Empty{salt: "salt"}()));
        (, bytes memory created) =
            0x4e59b44847b379578588920cA78FbF26c0B4956C.call(bytes.concat(bytes32("salt"), type(Empty).creationCode));
        assertEq(vm.computeCreate2Address("salt", codeHash), address(bytes20(created)));
    }

    function test_ensNamehash() public pure {
        bytes32 eth = keccak256(abi.encode(0, keccak256("eth")));
        assertEq(vm.ensNamehash(""), bytes32(0));
        assertEq(vm.ensNamehash("eth"), eth);
        assertEq(vm.ensNamehash("Ab\ufe0f.eth"), keccak256(abi.encode(eth, keccak256("Ab"))));
    }

    function test_sort() public {
        uint256[] memory values = new uint256[](4);
        (values[0], values[1], values[2], values[3]) = (type(uint256).max, 10, type(uint256).max - 1, 9);
        uint256[] memory sorted = vm.sort(values);
        (values[0], values[1], values[2], values[3]) = (9, 10, type(uint256).max - 1, type(uint256).max);
        assertEq(sorted, values);
    }

    function test_toRlp() public pure {
        bytes[] memory items = new bytes[](3);
        (items[1], items[2]) = (hex"01", "dog");
        assertEq(vm.toRlp(items), hex"c6800183646f67");
        assertEq(vm.fromRlp(hex"c6800183646f67ff"), items);
    }

    function test_rlpRoundTrip(bytes[] memory items) public pure {
        assertEq(vm.fromRlp(vm.toRlp(items)), items);
    }

    function refusesRlp(bytes memory rlp, string memory reason) private {
        refuses(abi.encodeCall(vm.fromRlp, rlp), string.concat("vm.fromRlp: Failed to decode RLP: ", reason));
    }

    function test_fromRlpRefusals() public {
        refusesRlp("", "input too short");
        refusesRlp(hex"c1820102", "input too short");
        refusesRlp(hex"ffffffffffffffffff", "input too short");
        refusesRlp(hex"80", "unexpected string");
        refusesRlp(hex"c1c0", "unexpected list");
        refusesRlp(hex"c28101", "non-canonical single byte");
        refusesRlp(hex"f80180", "non-canonical size");
        refusesRlp(hex"f90001", "leading zero");
    }
}

contract ForgeToolsTest is Base {
    function test_version() public view {
        assertEq(vm.split(vm.getFoundryVersion(), "+")[0], "1.7.1");
        assertEq(vm.foundryVersionCmp("1.7.0"), 1);
        assertEq(vm.foundryVersionCmp("1.7.1"), 0);
        assertEq(vm.foundryVersionCmp("1.10.0"), -1);
        assertTrue(vm.foundryVersionAtLeast("1.7.1"));
        assertTrue(vm.foundryVersionAtLeast("0.9.9"));
        assertFalse(vm.foundryVersionAtLeast("1.7.2"));
    }

    function refusesVersion(string memory version, string memory reason) private {
        refuses(
            abi.encodeCall(vm.foundryVersionCmp, version),
            string.concat("vm.foundryVersionCmp: invalid version `", version, "`: ", reason)
        );
    }

    function test_versionRefusals() public {
        refusesVersion("", "empty string, expected a semver version");
        refusesVersion("1.7", "unexpected end of input while parsing minor version number");
        refusesVersion("v1.7.1", "unexpected character 'v' while parsing major version number");
        refusesVersion("1.7.1.0", "unexpected character '.' after patch version number");
        refusesVersion("1.07.1", "invalid leading zero in minor version number");
        refusesVersion("1.7.1-nightly", "pre-release versions are not supported");
        refusesVersion("1.7.1+abc", "build metadata is not supported");
    }

    function test_breakpoint() public {
        vm.breakpoint(unicode"é");
        vm.breakpoint("a", false);
        refuses(
            abi.encodeWithSignature("breakpoint(string)", "ab"),
            "vm.breakpoint: breakpoints must be exactly one character"
        );
        refuses(
            abi.encodeWithSignature("breakpoint(string,bool)", "1", true),
            "vm.breakpoint: only alphabetic characters are accepted as breakpoints"
        );
    }

    function test_pausedTracingLeavesExecutionAlone() public {
        vm.pauseTracing();
        address created = address(new Empty());
        vm.resumeTracing();
        assertGt(created.code.length, 0);
    }
}
