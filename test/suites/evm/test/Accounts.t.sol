// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

import "../src/Base.sol";

contract AccountsTest {
    Counter counter = new Counter();

    function test_deal() public {
        vm.deal(ALICE, 5);
        vm.assertEq(ALICE.balance, 5);
    }

    function test_etch() public {
        vm.etch(ALICE, address(counter).code);
        vm.assertEq(Counter(ALICE).add(2), 2);
    }

    function test_etchRefusesShortDelegation() public {
        vm.etch(ALICE, hex"ef0100");
    }

    function test_storeAndLoad() public {
        vm.store(address(counter), 0, bytes32(uint256(7)));
        vm.assertEq(counter.add(1), 8);
        vm.assertEq(uint256(vm.load(address(counter), 0)), 8);
    }

    function test_storeRefusesPrecompile() public {
        vm.store(address(9), 0, 0);
    }

    function test_nonces() public {
        vm.setNonce(ALICE, 5);
        vm.assertEq(vm.getNonce(ALICE), 5);
        vm.setNonceUnsafe(ALICE, 2);
        vm.assertEq(vm.getNonce(Vm.Wallet(ALICE, 0, 0, 0)), 2);
        vm.resetNonce(ALICE);
        vm.assertEq(vm.getNonce(ALICE), 0);
        vm.resetNonce(address(this));
        vm.assertEq(vm.getNonce(address(this)), 1);
    }

    function test_setNonceRefusesLower() public {
        vm.setNonce(address(this), 0);
    }

    function test_failedCheatcodeStillWarms() public {
        vm._expectCheatcodeRevert();
        vm.etch(ALICE, hex"ef01");
        uint256 before = gasleft();
        vm.assertEq(ALICE.balance, 0);
        vm.assertLt(before - gasleft(), 2600);
    }

    function test_cloneAccount() public {
        counter.add{value: 3}(4);
        vm.cloneAccount(address(counter), ALICE);
        vm.assertEq(Counter(ALICE).add(1), 5);
        vm.assertEq(ALICE.balance, 3);
        vm.assertEq(vm.getNonce(ALICE), 1);
    }

    function test_loadAllocs() public {
        vm.loadAllocs("fixtures/allocs.json");
        vm.assertEq(ALICE.balance, 1000);
        vm.assertEq(vm.getNonce(ALICE), 3);
        vm.assertEq(ALICE.code, hex"6001");
        vm.assertEq(uint256(vm.load(ALICE, bytes32(uint256(1)))), 2);
    }

    function test_loadAllocsFromGenesis() public {
        vm.etch(BOB, hex"00");
        vm.loadAllocs("fixtures/genesis.json");
        vm.assertEq(BOB.balance, 16);
        vm.assertEq(BOB.code, hex"00");
    }

    function test_loadAllocsRefusesMissingFile() public {
        vm.loadAllocs("fixtures/missing.json");
    }

    function test_dumpState() public {
        string memory path = "out/dump.json";
        vm.deal(BOB, 10);
        vm.store(BOB, 0, bytes32(uint256(1)));
        vm.deal(ALICE, 0);
        vm.createDir("out", true);
        vm.dumpState(path);
        vm.assertEq(
            vm.readFile(path),
            '{"0x0000000000000000000000000000000000000b0b":{"nonce":"0x0","balance":"0xa","code":"0x","storage":{'
            '"0x0000000000000000000000000000000000000000000000000000000000000000":'
            '"0x0000000000000000000000000000000000000000000000000000000000000001"}}}'
        );
        vm.deal(BOB, 0);
        vm.loadAllocs(path);
        vm.removeFile(path);
        vm.assertEq(BOB.balance, 10);
    }
}

contract ArbitraryStorageTest {
    Counter counter = new Counter();
    Counter copy = new Counter();

    function test_untouchedSlotGetsOneValue() public {
        vm.setArbitraryStorage(address(counter));
        uint256 count = counter.count();
        vm.assertGt(count, 2 ** 128);
        vm.assertEq(counter.count(), count);
        vm.assertNotEq(vm.load(address(counter), "other"), 0);
    }

    function test_writtenSlotIsKept() public {
        counter.add(1);
        vm.setArbitraryStorage(address(counter));
        vm.assertEq(counter.count(), 1);
    }

    function test_overwrite() public {
        counter.add(1);
        vm.setArbitraryStorage(address(counter), true);
        vm.assertGt(counter.count(), 2 ** 128);
    }

    function test_copyStorage() public {
        counter.add(6);
        vm.copyStorage(address(counter), address(copy));
        vm.assertEq(copy.add(1), 7);
        vm.assertEq(counter.count(), 6);
    }

    function test_copySharesArbitraryValues() public {
        vm.setArbitraryStorage(address(counter));
        vm.copyStorage(address(counter), address(copy));
        vm.assertGt(copy.count(), 2 ** 128);
        vm.assertEq(copy.count(), counter.count());
    }

    function test_copyRefusesArbitraryTarget() public {
        vm.setArbitraryStorage(address(copy));
        vm.copyStorage(address(counter), address(copy));
    }
}

contract WarmthTest {
    Counter counter = new Counter();

    function test_cool() public {
        uint256 cold = readCost(counter);
        vm.assertEq(readCost(counter), cold - 2000);
        vm.cool(address(counter));
        vm.assertEq(readCost(counter), cold);
    }

    function test_coolAndWarmSlot() public {
        uint256 cold = readCost(counter);
        vm.coolSlot(address(counter), 0);
        vm.assertEq(readCost(counter), cold);
        vm.coolSlot(address(counter), 0);
        vm.warmSlot(address(counter), 0);
        vm.assertEq(readCost(counter), cold - 2000);
    }

    function test_warmSlotSparesUnusedSlot() public {
        vm.warmSlot(address(counter), 0);
        uint256 first = readCost(counter);
        vm.assertEq(readCost(counter), first - 2000);
    }

    function test_writeAfterCool() public {
        counter.add(1);
        vm.cool(address(counter));
        counter.add(1);
        vm.assertGt(vm.lastCallGas().gasTotalUsed, 2100);
    }

    function test_writeAfterCoolAndWarm() public {
        counter.add(1);
        vm.coolSlot(address(counter), 0);
        vm.warmSlot(address(counter), 0);
        counter.add(1);
        vm.assertLt(vm.lastCallGas().gasTotalUsed, 2100);
    }

    function listSlot() internal {
        Vm.AccessListItem[] memory items = new Vm.AccessListItem[](1);
        items[0] = Vm.AccessListItem(address(counter), new bytes32[](1));
        vm.accessList(items);
    }

    function callCost() internal returns (uint256) {
        counter.add(0);
        return vm.lastCallGas().gasTotalUsed;
    }

    /// forge-config: default.isolate = true
    function test_accessList() public {
        uint256 plain = callCost();
        listSlot();
        vm.assertEq(callCost(), plain + 2400 + 1900 - 2000);
        vm.noAccessList();
        vm.assertEq(callCost(), plain);
    }

    function test_accessListNeedsIsolation() public {
        listSlot();
        uint256 first = readCost(counter);
        vm.assertEq(readCost(counter), first - 2000);
    }
}

contract StateSnapshotsTest {
    Counter counter = new Counter();

    function change() internal {
        counter.add(1);
        vm.warp(50);
    }

    function expectUnchanged() internal view {
        vm.assertEq(counter.count(), 0);
        vm.assertEq(vm.getBlockTimestamp(), 1);
    }

    function test_revertToState() public {
        uint256 id = vm.snapshotState();
        change();
        vm.assertTrue(vm.revertToState(id));
        expectUnchanged();
        change();
        vm.assertTrue(vm.revertToStateAndDelete(id));
        expectUnchanged();
        vm.assertFalse(vm.revertToState(id));
    }

    function test_deleteStateSnapshots() public {
        (uint256 first, uint256 second) = (vm.snapshotState(), vm.snapshotState());
        vm.assertTrue(vm.deleteStateSnapshot(first));
        vm.assertFalse(vm.deleteStateSnapshot(first));
        vm.deleteStateSnapshots();
        vm.assertFalse(vm.revertToState(second));
    }

    function test_laterSnapshotOutlivesRevert() public {
        uint256 first = vm.snapshotState();
        change();
        uint256 second = vm.snapshotState();
        vm.revertToState(first);
        vm.assertTrue(vm.revertToState(second));
        vm.assertEq(counter.count(), 1);
    }

    function test_deprecatedNames() public {
        uint256 id = vm.snapshot();
        change();
        vm.assertTrue(vm.revertTo(id));
        expectUnchanged();
        vm.assertTrue(vm.revertToAndDelete(id));
        vm.assertFalse(vm.deleteSnapshot(id));
        vm.assertTrue(vm.deleteSnapshot(vm.snapshot()));
        id = vm.snapshot();
        vm.deleteSnapshots();
        vm.assertFalse(vm.revertTo(id));
    }
}
