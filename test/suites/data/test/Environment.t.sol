// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "../src/Base.sol";

contract EnvironmentTest is Base {
    string constant UNSET = "DATA_UNSET";

    function set(string memory name, string memory value) internal returns (string memory) {
        vm.setEnv(name, value);
        return name;
    }

    function test_bool() public {
        vm.assertTrue(vm.envBool(set("DATA_BOOL", "True")));
        vm.assertTrue(vm.envOr("DATA_BOOL", false));
        vm.assertEq(vm.envBool(set("DATA_BOOLS", "1, false"), ","), bools(true, false));
        vm.assertEq(vm.envOr("DATA_BOOLS", ",", new bool[](0)), bools(true, false));
    }

    function test_uint() public {
        vm.assertEq(vm.envUint(set("DATA_UINT", "0x10")), 16);
        vm.assertEq(vm.envOr("DATA_UINT", uint256(1)), 16);
        vm.assertEq(vm.envUint(set("DATA_UINTS", "1;2 gwei"), ";"), uints(1, 2 gwei));
        vm.assertEq(vm.envOr("DATA_UINTS", ";", new uint256[](0)), uints(1, 2 gwei));
    }

    function test_int() public {
        vm.assertEq(vm.envInt(set("DATA_INT", "-0x10")), -16);
        vm.assertEq(vm.envOr("DATA_INT", int256(1)), -16);
        vm.assertEq(vm.envInt(set("DATA_INTS", "+1,-2"), ","), ints(1, -2));
        vm.assertEq(vm.envOr("DATA_INTS", ",", new int256[](0)), ints(1, -2));
    }

    function test_address() public {
        vm.assertEq(vm.envAddress(set("DATA_ADDRESS", ALICE_TEXT)), ALICE);
        vm.assertEq(vm.envOr("DATA_ADDRESS", address(1)), ALICE);
        set("DATA_ADDRESSES", string.concat(ALICE_TEXT, " ", vm.toString(address(2))));
        vm.assertEq(vm.envAddress("DATA_ADDRESSES", " "), addresses(ALICE, address(2)));
        vm.assertEq(vm.envOr("DATA_ADDRESSES", " ", new address[](0)), addresses(ALICE, address(2)));
    }

    function test_bytes32() public {
        vm.assertEq(vm.envBytes32(set("DATA_WORD", WORD_TEXT)), WORD);
        vm.assertEq(vm.envOr("DATA_WORD", bytes32(0)), WORD);
        set("DATA_WORDS", string.concat(WORD_TEXT, ",", vm.toString(bytes32(0))));
        vm.assertEq(vm.envBytes32("DATA_WORDS", ","), words(WORD, 0));
        vm.assertEq(vm.envOr("DATA_WORDS", ",", new bytes32[](0)), words(WORD, 0));
    }

    function test_string() public {
        vm.assertEq(vm.envString(set("DATA_TEXT", '"quoted"')), "quoted");
        vm.assertEq(vm.envOr("DATA_TEXT", string("other")), "quoted");
        vm.assertEq(vm.envString(set("DATA_TEXTS", "a b| c"), "|"), strings("a b", "c"));
        vm.assertEq(vm.envOr("DATA_TEXTS", "|", new string[](0)), strings("a b", "c"));
    }

    function test_bytes() public {
        vm.assertEq(vm.envBytes(set("DATA_BLOB", "0x01ff")), hex"01ff");
        vm.assertEq(vm.envOr("DATA_BLOB", bytes("")), hex"01ff");
        vm.assertEq(vm.envBytes(set("DATA_BLOBS", "0x,0x02"), ","), blobs("", hex"02"));
        vm.assertEq(vm.envOr("DATA_BLOBS", ",", new bytes[](0)), blobs("", hex"02"));
    }

    function test_defaultsServeForMissingAndMalformedValues() public {
        vm.assertEq(vm.envOr(UNSET, uint256(7)), 7);
        vm.assertEq(vm.envOr(UNSET, ",", strings("a", "b")), strings("a", "b"));
        vm.assertEq(vm.envOr(set("DATA_MALFORMED", "1,x"), ALICE), ALICE);
        vm.assertEq(vm.envOr("DATA_MALFORMED", ",", uints(3, 4)), uints(3, 4));
        vm.assertFalse(vm.envOr(set("DATA_FALSE", "false"), true));
    }

    function test_listWithBlankFirstItemIsEmpty() public {
        vm.assertEq(vm.envUint(set("DATA_BLANK", " ,1"), ",").length, 0);
    }

    function test_envExists() public {
        vm.assertFalse(vm.envExists(UNSET));
        vm.assertTrue(vm.envExists(set("DATA_EMPTY", "")));
    }

    function test_errorsHideTheValue() public {
        refuses("envUint", UNSET, 'environment variable "DATA_UNSET" not found');
        refuses(
            "envUint",
            set("DATA_SECRET", "secret"),
            "failed parsing $DATA_SECRET as type `uint256`: parser error:\n$DATA_SECRET\n^\nexpected at least one digit"
        );
    }

    function test_setEnvRefusesBadNames() public {
        refuses("setEnv", "", "v", "environment variable key can't be empty");
        refuses("setEnv", "A=B", "v", "environment variable key can't contain equal sign `=`");
        refuses("setEnv", "A\x00", "v", "environment variable key can't contain NUL character `\\0`");
        refuses("setEnv", "A", "\x00", "environment variable value can't contain NUL character `\\0`");
    }

    function test_resolveEnv() public {
        set("DATA_NAME", "$&");
        vm.assertEq(vm.resolveEnv("${DATA_NAME}/${ DATA_NAME }/$DATA_NAME"), "$&/$&/$DATA_NAME");
        refuses("resolveEnv", "${DATA_UNSET}", "failed to resolve env var: environment variable `DATA_UNSET` not found");
    }

    function test_isContext() public view {
        vm.assertTrue(vm.isContext(Vm.ForgeContext.TestGroup));
        vm.assertTrue(vm.isContext(Vm.ForgeContext.Test));
        vm.assertFalse(vm.isContext(Vm.ForgeContext.Coverage));
        vm.assertFalse(vm.isContext(Vm.ForgeContext.ScriptGroup));
    }
}

contract EndpointsTest is Base {
    function setUp() public {
        vm.setEnv("DATA_RPC_KEY", "key");
    }

    function test_rpcUrl() public {
        vm.assertEq(vm.rpcUrl("optimism"), "http://127.0.0.1:1/key");
        vm.assertEq(vm.rpcUrl("ws://127.0.0.1/${DATA_RPC_KEY}"), "ws://127.0.0.1/key");
        refuses(abi.encodeCall(vm.rpcUrl, "nowhere"), "invalid rpc url: nowhere");
        refuses(abi.encodeCall(vm.rpcUrl, "http://${DATA_UNSET}"), "environment variable `DATA_UNSET` not found");
    }

    function test_listsAreSorted() public view {
        string[2][] memory pairs = vm.rpcUrls();
        vm.assertEq(pairs.length, 3);
        vm.assertEq(strings(pairs[0][0], pairs[0][1]), strings("local", "ws://127.0.0.1:3"));
        Vm.Rpc memory last = vm.rpcUrlStructs()[2];
        vm.assertEq(strings(last.key, last.url), strings("optimism", "http://127.0.0.1:1/key"));
    }

    function assertChain(Vm.Chain memory actual, Vm.Chain memory expected) internal pure {
        vm.assertEq(abi.encode(actual), abi.encode(expected));
    }

    function test_getChain() public {
        assertChain(vm.getChain(10), Vm.Chain("optimism", 10, "optimism", "http://127.0.0.1:1/key"));
        assertChain(vm.getChain("ethlive"), Vm.Chain("mainnet", 1, "mainnet", "http://127.0.0.1:2"));
        assertChain(vm.getChain("gnosis"), Vm.Chain("xdai", 100, "gnosis", ""));
        assertChain(vm.getChain("+08453"), Vm.Chain("base", 8453, "+08453", ""));
        assertChain(vm.getChain(31337), Vm.Chain("anvil-hardhat", 31337, "31337", ""));
        refuses("getChain", "Mainnet", "invalid chain alias: Mainnet");
        refuses("getChain", "", "invalid chain alias: ");
        refusesWith("getChain", "(uint256)", abi.encode(12345678), "invalid chain alias: 12345678");
    }
}
