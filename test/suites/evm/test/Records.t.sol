// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

import "../src/Base.sol";

contract Ledger {
    struct Packed {
        uint8 small;
        address owner;
    }

    uint256 total;
    mapping(address => mapping(uint256 => bool)) flags;
    Packed packed;
    uint256[2] pair;
    string name;

    function flag(address owner, uint256 key) external {
        flags[owner][key] = true;
    }

    function fill() external payable {
        total = 1;
        packed = Packed(2, ALICE);
        pair[1] = 3;
        name = "a name that is longer than a single word";
    }

    function addAround(Counter counter) external {
        total++;
        counter.add(1);
        total++;
    }

    function writeAndRevert() external {
        total = 1;
        revert();
    }

    function destroy() external {
        selfdestruct(payable(BOB));
    }
}

contract RecordsTest {
    Ledger ledger = new Ledger();
    Counter counter = new Counter();

    function test_record() public {
        vm.record();
        counter.add(1);
        vm.stopRecord();
        counter.count();
        (bytes32[] memory reads, bytes32[] memory writes) = vm.accesses(address(counter));
        vm.assertEq(reads, new bytes32[](2));
        vm.assertEq(writes, new bytes32[](1));
    }

    function test_mappingSlots() public {
        bytes32 outer = bytes32(uint256(1));
        bytes32 inner = keccak256(abi.encode(ALICE, outer));
        vm.startMappingRecording();
        ledger.flag(ALICE, 5);
        ledger.flag(ALICE, 6);
        vm.assertEq(vm.getMappingLength(address(ledger), outer), 1);
        vm.assertEq(vm.getMappingLength(address(ledger), inner), 2);
        bytes32 slot = vm.getMappingSlotAt(address(ledger), inner, 1);
        (bool found, bytes32 key, bytes32 parent) = vm.getMappingKeyAndParentOf(address(ledger), slot);
        vm.assertEq(abi.encode(found, key, parent), abi.encode(true, 6, inner));
        vm.stopMappingRecording();
        vm.assertEq(vm.getMappingLength(address(ledger), outer), 0);
    }

    function test_accountAccesses() public {
        Ledger target = ledger;
        Counter callee = counter;
        vm.startStateDiffRecording();
        target.addAround(callee);
        uint256 storageAccessCount = vm.getStorageAccesses().length;
        Vm.AccountAccess[] memory accesses = vm.stopAndReturnStateDiff();
        vm.assertEq(storageAccessCount, 6);
        Vm.AccountAccess memory last = accesses[accesses.length - 1];
        vm.assertEq(uint256(last.kind), uint256(Vm.AccountAccessKind.Resume));
        vm.assertEq(uint256(last.storageAccesses[1].newValue), 2);
    }

    /// Fails with a hash of every field, so that they are held against forge's.
    function test_everyKindOfAccess() public {
        vm.startStateDiffRecording();
        Ledger created = new Ledger();
        created.fill{value: 4}();
        try created.writeAndRevert() {} catch {}
        (bool succeeded,) = address(counter).delegatecall(abi.encodeCall(counter.count, ()));
        counter.count();
        vm.assertTrue(succeeded && ALICE.balance == 0 && BOB.codehash == 0 && address(counter).code[0] != 0);
        created.destroy();
        revert(vm.toString(keccak256(abi.encode(vm.stopAndReturnStateDiff()))));
    }

    function change() internal {
        vm.label(address(ledger), "ledger");
        vm.startStateDiffRecording();
        ledger.fill{value: 4}();
        ledger.flag(BOB, 7);
        new Counter();
    }

    /// Fails with the text, so that it is held against forge's.
    function test_stateDiffAsText() public {
        change();
        revert(vm.getStateDiff());
    }

    /// Fails with the text, so that it is held against forge's.
    function test_stateDiffAsJson() public {
        change();
        revert(vm.getStateDiffJson());
    }

    function test_storageSlots() public {
        ledger.fill();
        uint256[] memory pair = vm.getStorageSlots(address(ledger), "pair");
        vm.assertEq(abi.encodePacked(pair), abi.encode(3, 4));
        uint256 content = uint256(keccak256(abi.encode(5)));
        vm.assertEq(abi.encodePacked(vm.getStorageSlots(address(ledger), "name")), abi.encode(5, content, content + 1));
    }

    function test_storageSlotsRefusesMapping() public view {
        vm.getStorageSlots(address(ledger), "flags");
    }

    function test_storageSlotsNeedsLayout() public view {
        vm.getStorageSlots(ALICE, "total");
    }
}

contract DebugTraceTest {
    /// Stores 42 at offset 0 and returns that word.
    bytes constant PROGRAM = hex"602a5f5260205ff3";

    function stepsOf(bytes memory code, uint256 gas) internal returns (Vm.DebugStep[] memory own) {
        vm.etch(ALICE, code);
        vm.startDebugTraceRecording();
        (bool succeeded,) = ALICE.call{gas: gas}("");
        Vm.DebugStep[] memory steps = vm.stopAndReturnDebugTraceRecording();
        own = new Vm.DebugStep[](6);
        uint256 count;
        for (uint256 i; i < steps.length; i++) {
            if (steps[i].contractAddr == ALICE) own[count++] = steps[i];
        }
        vm.assertEq(own[count - 1].isOutOfGas, !succeeded);
    }

    function test_steps() public {
        Vm.DebugStep[] memory steps = stepsOf(PROGRAM, 1000);
        vm.assertEq(steps[2].opcode, 0x52);
        vm.assertEq(abi.encodePacked(steps[2].stack), abi.encode(0, 42));
        vm.assertEq(steps[5].memoryInput, abi.encode(42));
        vm.assertEq(steps[5].depth, 2);
    }

    function test_outOfGas() public {
        vm.assertTrue(stepsOf(PROGRAM, 6)[2].isOutOfGas);
    }

    function test_stopNeedsStart() public {
        vm.stopAndReturnDebugTraceRecording();
    }
}
