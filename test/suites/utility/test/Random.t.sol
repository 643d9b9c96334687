// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Base} from "../src/Base.sol";
import {console} from "cheatvm/Test.sol";

/// What these tests print is held against logs.json, so a seed must give forge's own values.
contract RandomTest is Base {
    function test_startsFromTheFuzzSeed() public view {
        console.log(vm.randomUint());
    }

    function test_setSeedRestarts() public {
        vm.setSeed(7);
        uint256 first = vm.randomUint();
        assertNotEq(vm.randomUint(), first);
        vm.setSeed(7);
        assertEq(vm.randomUint(), first);
    }

    function test_values() public {
        vm.setSeed(7);
        console.log(vm.randomUint(), vm.randomUint(100), vm.randomUint(3, 1000), vm.randomUint(0, type(uint256).max));
        console.log(vm.randomInt());
        console.log(vm.randomInt(9));
        console.log(vm.randomAddress(), vm.randomBool(), vm.randomBool(), vm.randomBool());
        console.logBytes(vm.randomBytes(70));
        console.logBytes4(vm.randomBytes4());
        console.logBytes8(vm.randomBytes8());
        console.log(vm.bound(uint256(5), 1, 1000));
        console.log(vm.bound(int256(5), -1000, 1000));
    }

    function test_ranges(uint256 seed) public {
        vm.setSeed(seed);
        assertLt(vm.randomUint(3), 8);
        assertEq(vm.randomUint(4, 4), 4);
        assertApproxEqAbs(vm.randomUint(9, 11), 10, 1);
        assertApproxEqAbs(2 * vm.randomInt(3), -1, 7);
        assertEq(vm.randomBytes(seed % 9).length, seed % 9);
        assertEq(vm.bound(uint256(5), 5, 6), 6);
        assertEq(vm.bound(int256(0), -1, 0), -1);
    }

    function test_shuffle() public {
        uint256[] memory values = new uint256[](20);
        for (uint256 i; i < values.length; i++) {
            values[i] = i;
        }
        vm.setSeed(7);
        uint256[] memory shuffled = vm.shuffle(values);
        assertEq(vm.sort(shuffled), values);
        console.logBytes32(keccak256(abi.encode(shuffled)));
    }

    function test_refusals() public {
        refuses(abi.encodeWithSignature("randomUint(uint256)", 257), "vm.randomUint: number of bits cannot exceed 256");
        refuses(abi.encodeWithSignature("randomInt(uint256)", 257), "vm.randomInt: number of bits cannot exceed 256");
        refuses(
            abi.encodeWithSignature("randomUint(uint256,uint256)", 2, 1),
            "vm.randomUint: min must be less than or equal to max"
        );
        refuses(
            abi.encodeCall(vm.randomBytes, 1 << 64), "vm.randomBytes: bytes length cannot exceed 18446744073709551615"
        );
        refuses(
            abi.encodeWithSignature("bound(int256,int256,int256)", -5, 1, 2),
            "vm.bound: cannot bound -5 in [1, 2] range"
        );
    }
}
