// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

import "../src/Base.sol";

contract GasMeteringTest {
    Counter counter = new Counter();

    function test_pauseAndResume() public {
        vm.pauseGasMetering();
        uint256 before = gasleft();
        counter.add(1);
        vm.assertEq(gasleft(), before);
        vm.resumeGasMetering();
        counter.add(1);
        vm.assertLt(gasleft(), before);
    }

    function test_pauseToTheEnd() public {
        vm.pauseGasMetering();
        vm.assertEq(new Counter().add(1), 1);
    }

    function test_pausedFrameNeverRunsOut() public {
        vm.pauseGasMetering();
        vm.assertEq(this.spin{gas: 3000}(), 0);
    }

    /// Runs for more gas than it is given, and returns what that took.
    function spin() external view returns (uint256) {
        uint256 before = gasleft();
        for (uint256 i; i < 3000; i++) {}
        return before - gasleft();
    }

    function test_refundLargerThanGas() public {
        vm.pauseGasMetering();
        counter.add(1);
        vm.resumeGasMetering();
        counter.clear();
        vm.assertEq(vm.lastCallGas().gasRefunded, 19_900);
    }

    function test_reset() public {
        counter.add(1);
        uint256 before = gasleft();
        vm.resetGasMetering();
        vm.assertGt(gasleft(), before + 20_000);
    }

    function test_lastCallGas() public {
        counter.add{gas: 50_000}(1);
        Vm.Gas memory gas = vm.lastCallGas();
        vm.assertEq(gas.gasLimit, 50_000);
        vm.assertGt(gas.gasTotalUsed, 22_100);
        vm.assertEq(gas.gasRemaining, 50_000 - gas.gasTotalUsed);
    }

    function test_lastCallGasNeedsCall() public view {
        vm.lastCallGas();
    }
}

contract GasSnapshotsTest {
    Counter counter = new Counter();

    /// Tests fail with their figures, so that these are held against forge's.
    error Figures(uint256, uint256, uint256);

    function test_sections() public {
        vm.startSnapshotGas("first");
        counter.add(1);
        uint256 first = vm.stopSnapshotGas();
        vm.startSnapshotGas("second");
        uint256 second = vm.stopSnapshotGas("second");
        vm.startSnapshotGas("group", "third");
        new Counter();
        revert Figures(first, second, vm.stopSnapshotGas("group", "third"));
    }

    function test_lastCall() public {
        counter.add(1);
        uint256 first = vm.snapshotGasLastCall("first");
        counter.add(1);
        revert Figures(first, vm.snapshotGasLastCall("group", "second"), 0);
    }

    /// forge-config: default.isolate = true
    function test_isolated() public {
        vm.startSnapshotGas("section");
        counter.add(1);
        uint256 section = vm.stopSnapshotGas();
        counter.clear();
        revert Figures(section, vm.snapshotGasLastCall("call"), uint64(vm.lastCallGas().gasRefunded));
    }

    function test_values() public {
        vm.snapshotValue("first", 1);
        vm.snapshotValue("group", "second", 2);
        vm.snapshotValue("group", "second", 3);
    }

    function test_secondStartIsRefused() public {
        vm.startSnapshotGas("first");
        vm.startSnapshotGas("second");
    }

    function test_stopNeedsStart() public {
        vm.stopSnapshotGas();
    }

    function test_stopNeedsSameName() public {
        vm.startSnapshotGas("group", "first");
        vm.stopSnapshotGas("group", "second");
    }
}

contract Scribbler {
    function write(uint256 offset) external pure {
        assembly {
            mstore(offset, 1)
        }
    }
}

contract SafeMemoryTest {
    Scribbler scribbler = new Scribbler();

    function test_writeInside() public {
        vm.expectSafeMemory(0x80, 0x200);
        assembly {
            mstore(0x1e0, 1)
        }
        vm.stopExpectSafeMemory();
        assembly {
            mstore(0x400, 1)
        }
    }

    function test_writeOutside() public {
        vm.expectSafeMemory(0x80, 0x200);
        assembly {
            mstore(0x1e1, 1)
        }
    }

    function test_readThatExpands() public {
        vm.expectSafeMemory(0x80, 0x200);
        assembly {
            pop(keccak256(0x1000, 8))
        }
    }

    function test_callee() public {
        vm.expectSafeMemoryCall(0x80, 0x100);
        scribbler.write(0x80);
        scribbler.write(0x100);
    }

    function test_emptyRangeIsRefused() public {
        vm.expectSafeMemory(2, 2);
    }
}
