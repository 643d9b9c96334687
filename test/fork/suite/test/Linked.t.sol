// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Registry} from "../src/Registry.sol";
import {Base} from "./Base.sol";

contract Helper is Base {
    Registry public immutable first = new Registry();

    function make() external returns (Registry) {
        return new Registry();
    }

    function code() external view returns (bytes memory) {
        return type(Registry).creationCode;
    }

    function ask(bytes calldata data) external returns (bool hasSucceeded) {
        (hasSucceeded,) = address(vm).call(data);
    }
}

/// The helper has no access to cheatcodes, since an account without it has created the helper.
contract LinkedTest is Base {
    Helper helper;

    function setUp() public {
        vm.createSelectFork("node", 2);
        // Creates a contract from its calldata, and returns the address.
        vm.etch(address(0xfac), hex"365f5f37365f5ff05f5260205ff3");
        (, bytes memory output) = address(0xfac).call(type(Helper).creationCode);
        helper = abi.decode(output, (Helper));
    }

    function test_creates() public {
        vm.assertEq(address(helper.first()).code, type(Registry).runtimeCode);
        vm.assertEq(address(helper.make()).code, type(Registry).runtimeCode);
        vm.assertEq(helper.code(), type(Registry).creationCode);
    }

    function test_mustFail_forNoRevert() public {
        vm.expectRevert();
        helper.make();
    }

    function test_getsNothingElse() public {
        vm.assertFalse(helper.ask(abi.encodeCall(vm.warp, (1))));
        vm.assertFalse(helper.ask(abi.encodeCall(vm.getCode, ("out/Registry.sol/Registry.json"))));
        vm.assertFalse(helper.ask(abi.encodeCall(vm.getCode, ("test/Linked.t.sol:Helper"))));
    }

    function test_otherCodeGetsNothing() public {
        // Passes its calldata on to `vm`, and returns whether that succeeded.
        vm.etch(address(0xbad), abi.encodePacked(hex"365f5f375f5f365f5f73", vm, hex"5af15f5260205ff3"));
        bytes memory request = abi.encodeWithSignature("deployCode(string)", "src/Registry.sol:Registry");
        (, bytes memory output) = address(0xbad).call(request);
        vm.assertFalse(abi.decode(output, (bool)));
        vm.allowCheatcodes(address(0xbad));
        (, output) = address(0xbad).call(request);
        vm.assertTrue(abi.decode(output, (bool)));
    }
}
