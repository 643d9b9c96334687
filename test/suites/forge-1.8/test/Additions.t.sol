// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Base, Vm} from "./Base.sol";
import {Box} from "../src/Parts.sol";

/// As forge-std 1.17 has it.
interface NewerVm {
    struct Gas {
        uint64 gasLimit;
        uint64 gasTotalUsed;
        uint64 gasMemoryUsed;
        int64 gasRefunded;
        uint64 gasRemaining;
        int64 gasStateUsed;
    }

    function lastCallGas() external view returns (Gas memory);
}

/// What forge 1.8 adds, which every project gets.
contract AdditionsTest is Base {
    uint256 constant ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141;
    uint256 constant FIELD = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEFFFFFC2F;

    Box box = new Box();

    function point(uint256 key) private returns (uint256, uint256) {
        Vm.Wallet memory wallet = vm.createWallet(key);
        return (wallet.publicKeyX, wallet.publicKeyY);
    }

    function expectPoint(uint256 x, uint256 y, uint256 key) private {
        (uint256 expectedX, uint256 expectedY) = point(key);
        assertEq(x, expectedX);
        assertEq(y, expectedY);
    }

    function test_affinePoints() public {
        (uint256 x, uint256 y) = point(3);
        (uint256 sumX, uint256 sumY) = vm.ecAddAffine(x, y, x, y);
        expectPoint(sumX, sumY, 6);
        (sumX, sumY) = vm.ecMulAffine(x, y, ORDER + 5);
        expectPoint(sumX, sumY, 15);
        (sumX, sumY) = vm.ecAddAffine(x, y, x, FIELD - y);
        assertEq(sumX | sumY, 0);
        refuses(abi.encodeCall(vm.ecAddAffine, (x, y, x, y + 1)), "invalid secp256k1 second point");
    }

    function test_projectivePoints() public {
        (uint256 x, uint256 y) = point(3);
        (x, y) = (mulmod(x, 2, FIELD), mulmod(y, 2, FIELD));
        (uint256 sumX, uint256 sumY, uint256 sumZ) = vm.ecAddProjective(x, y, 2, 0, 1, 0);
        expectPoint(sumX, sumY, 3);
        assertEq(sumZ, 1);
        (sumX, sumY, sumZ) = vm.ecMulProjective(x, y, 2, 7);
        expectPoint(sumX, sumY, 21);
        (sumX, sumY, sumZ) = vm.ecMulProjective(x, y, 2, 0);
        assertEq(abi.encode(sumX, sumY, sumZ), abi.encode(0, 1, 0));
    }

    function test_expectDelegateCall() public {
        vm.expectDelegateCall(address(box), abi.encodeCall(box.amount, ()));
        (bool success,) = address(box).delegatecall(abi.encodeCall(box.amount, ()));
        assertTrue(success);
    }

    function test_fails_whenTheCallIsNotDelegated() public {
        vm.expectDelegateCall(address(box), abi.encodeCall(box.amount, ()));
        box.amount();
    }

    function echo(string memory text) private pure returns (string[] memory command) {
        command = new string[](2);
        (command[0], command[1]) = ("echo", text);
    }

    function test_typedFfi() public {
        assertEq(vm.ffiString(echo("0x12")), "0x12");
        assertEq(vm.ffiUint(echo("12")), 12);
        assertEq(vm.ffiBytes(echo("0x12")), hex"12");
        refuses(abi.encodeCall(vm.ffiBytes, (echo("0x1"))), "odd number of digits");
    }

    function test_getSelectors() public view {
        bytes4[] memory selectors = vm.getSelectors("Parts.sol:Box");
        assertEq(abi.encodePacked(selectors), abi.encode(box.amount.selector, box.fill.selector));
    }

    function test_remappedArtifact() public view {
        assertEq(vm.getDeployedCode("parts/Parts.sol:Box"), address(box).code);
    }

    /// forge-config: default.isolate = true
    function test_isIsolateMode() public view {
        assertTrue(vm.isIsolateMode());
    }

    /// forge-config: default.isolate = false
    function test_isNotIsolateMode() public view {
        assertFalse(vm.isIsolateMode());
    }

    function test_gasWithFiveFieldsAndWithSix() public {
        box.fill(1);
        NewerVm.Gas memory gas = NewerVm(address(vm)).lastCallGas();
        assertGt(gas.gasTotalUsed, 22_100);
        assertEq(abi.encode(gas), abi.encode(vm.lastCallGas(), 0));
    }

    function test_lastFrame() public {
        box.fill(1);
        uint256 callGas = vm.snapshotGasLastFrame("call");
        assertEq(callGas, vm.lastCallGas().gasTotalUsed);
        new Box{salt: 0}();
        uint256 creationGas = vm.snapshotGasLastFrame("frames", "creation");
        assertGt(creationGas, 200 * address(box).code.length);
        assertEq(vm.lastFrameGas().gasTotalUsed, creationGas);
        assertEq(vm.lastCallGas().gasTotalUsed, callGas);
        box.amount();
        assertLt(vm.lastFrameGas().gasTotalUsed, 3000);

        vm.expectRevert();
        (bool success,) = address(box).call("");
        assertTrue(success);
        refuses(abi.encodeCall(vm.lastFrameGas, ()), "no external call or create was made yet");
    }

    function test_mockWithoutCode() public {
        vm.mockCall(address(0xbeef), hex"01", hex"02", false);
        (, bytes memory output) = address(0xbeef).call(hex"01");
        assertEq(output, hex"02");
        assertEq(address(0xbeef).code.length, 0);
        vm.mockCall(address(0xbeef), hex"01", hex"02", true);
        assertEq(address(0xbeef).code.length, 1);
    }

    function test_arrayLength() public {
        assertEq(vm.parseJsonArrayLength('{"list": [1, [2, 3], {}]}', ".list"), 3);
        refuses(abi.encodeCall(vm.parseJsonArrayLength, ('{"list": 1}', ".list")), "is not an array");
    }

    function test_commentsInJson() public pure {
        assertEq(vm.parseJsonString('{ // a\n "url": /* "b" */ "x://y" }', ".url"), "x://y");
    }

    function test_otherNetworksAreRefusedByName() public {
        refuses(abi.encodeWithSignature("isImplicitlyApproved(address)", this), "vm.isImplicitlyApproved: it needs the Tempo");
        refuses(abi.encodeWithSignature("rollSlot(uint64)", 1), "vm.rollSlot: it needs the Amsterdam");
    }
}
