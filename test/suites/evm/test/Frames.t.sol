// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

// Where cheatcodes meet reverting frames, the end of a transaction and isolation.

import "../src/Base.sol";
import {LEGACY, LATE} from "./RawTransactions.t.sol";

address constant SIGNER = 0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf;

contract Relay {
    function cheat(bytes calldata data) public {
        (bool isDone,) = address(vm).call(data);
        require(isDone, "the cheatcode failed");
    }

    function cheatThenRevert(bytes calldata data) external {
        cheat(data);
        revert();
    }

    function cheatsThenRevert(bytes[] calldata calls) external {
        for (uint256 at; at < calls.length; at++) cheat(calls[at]);
        revert();
    }
}

contract Onlooker {
    address public origin = tx.origin;
    uint256 public gasPrice = tx.gasprice;
}

function balanceCost(address account) view returns (uint256 cost) {
    assembly {
        cost := gas()
        mstore(0, balance(account))
        cost := sub(cost, gas())
    }
}

abstract contract Relayed {
    Relay relay = new Relay();
    Counter counter = new Counter();

    function undo(bytes memory data) internal {
        try relay.cheatThenRevert(data) {} catch (bytes memory output) {
            require(output.length == 0, "the cheatcode failed");
        }
    }
}

contract RevertedFrameTest is Relayed {
    function test_etchLeavesNoCode() public {
        undo(abi.encodeCall(vm.etch, (address(counter), hex"00")));
        vm.assertEq(address(counter).code.length, 0);
    }

    function test_etchLosesAnEarlierEtch() public {
        vm.etch(ALICE, hex"5f5ffd");
        undo(abi.encodeCall(vm.etch, (ALICE, hex"5f5ffd")));
        vm.assertEq(ALICE.code.length, 0);
    }

    function test_cloneAccountKeepsStorageAndNonce() public {
        counter.add(3);
        undo(abi.encodeCall(vm.cloneAccount, (address(counter), ALICE)));
        vm.assertEq(uint256(vm.load(ALICE, 0)), 3);
        vm.assertEq(vm.getNonce(ALICE), 1);
        vm.assertEq(ALICE.code.length, 0);
    }

    function test_copyStorageIsKept() public {
        counter.add(3);
        undo(abi.encodeCall(vm.copyStorage, (address(counter), ALICE)));
        vm.assertEq(uint256(vm.load(ALICE, 0)), 3);
    }

    function test_loadAllocsKeepsStorage() public {
        vm.store(ALICE, 0, "x");
        vm.deal(ALICE, 1);
        vm.dumpState("out/frames.json");
        vm.store(ALICE, 0, "y");
        vm.deal(ALICE, 2);
        undo(abi.encodeCall(vm.loadAllocs, ("out/frames.json")));
        vm.assertEq(vm.load(ALICE, 0), "x");
        vm.assertEq(ALICE.balance, 2);
    }

    function test_rawTransactionIsKept() public {
        vm.deal(SIGNER, 1 ether);
        undo(abi.encodeCall(vm.broadcastRawTransaction, (LEGACY)));
        vm.assertEq(address(0xc0de).balance, 5);
    }

    function test_dealOutlastsACloneOfTheSameBalance() public {
        bytes[] memory calls = new bytes[](2);
        calls[0] = abi.encodeCall(vm.cloneAccount, (BOB, ALICE));
        calls[1] = abi.encodeCall(vm.deal, (ALICE, 5));
        try relay.cheatsThenRevert(calls) {} catch {}
        vm.assertEq(ALICE.balance, 5);
    }

    function test_haltedWriteIsRecorded() public {
        vm.record();
        (bool isDone,) = address(counter).staticcall{gas: 50_000}(abi.encodeCall(counter.clear, ()));
        (, bytes32[] memory writes) = vm.accesses(address(counter));
        vm.assertFalse(isDone);
        vm.assertEq(writes.length, 1);
    }

    function test_fails_lastCallGasSeesAnUnmetEmit() public {
        relay.cheat(abi.encodeCall(vm.warp, (2)));
        vm.expectEmit();
        try counter.add{gas: 100_000}(1) {} catch {}
        vm.assertEq(vm.lastCallGas().gasLimit, 100_000);
        revert("the emit is still expected");
    }

    function test_factoryKeepsWhatAnExpectationHid() public {
        vm.broadcast(ALICE);
        vm.expectRevert(uint64(0));
        try new Counter{salt: 0}() {} catch {}
        vm.assertGt(vm.computeCreate2Address(0, keccak256(type(Counter).creationCode)).code.length, 0);
    }
}

contract EndOfSetUpTest is Relayed {
    uint256 snapshot;
    uint256 originBalance;

    function setUp() public {
        snapshot = vm.snapshotState();
        undo(abi.encodeCall(vm.deal, (ALICE, 5)));
        counter.add(3);
        vm.cool(address(counter));
        originBalance = tx.origin.balance;
        vm.coinbase(BOB);
        vm.txGasPrice(2);
    }

    function test_dealInRevertedFrameIsLost() public view {
        vm.assertEq(ALICE.balance, 0);
    }

    function test_coolLosesWhatWasWritten() public view {
        vm.assertEq(counter.count(), 0);
    }

    function test_gasIsPaidOutAtTheCheatedPrice() public view {
        vm.assertGt(BOB.balance, 0);
        vm.assertEq(tx.origin.balance - originBalance + BOB.balance, 2 << 30);
    }

    function test_deletesNoSnapshotUntilOneIsTaken() public {
        vm.assertFalse(vm.deleteStateSnapshot(snapshot));
        vm.snapshotState();
        vm.assertTrue(vm.deleteStateSnapshot(snapshot));
    }
}

/// The target of the signed transactions.
contract Tamperer {
    receive() external payable {
        if (vm.getNonce(SIGNER) > 1) return;
        vm.warp(7);
        vm.snapshotState();
        try vm.broadcastRawTransaction(LATE) {} catch {}
    }
}

contract NestedRunTest {
    function setUp() public {
        vm.deal(SIGNER, 1 ether);
        vm.etch(address(0xc0de), type(Tamperer).runtimeCode);
    }

    function test_rawTransactionKeepsOnlyAccounts() public {
        vm.broadcastRawTransaction(LEGACY);
        vm.assertEq(vm.getBlockTimestamp(), 1);
        vm.assertEq(vm.snapshotState(), 0);
    }

    function test_executeTransactionChecksNoncesInsideIt() public {
        vm.executeTransaction(LEGACY);
        vm.assertEq(vm.getNonce(SIGNER), 1);
    }

    function test_gasRegionAroundExecuteTransaction() public {
        vm.startSnapshotGas("execute");
        vm.executeTransaction(LEGACY);
        vm.assertLt(vm.stopSnapshotGas(), 2000);
    }

    function test_delegationRunsBeforePrague() public {
        vm.etch(ALICE, abi.encodePacked(hex"ef0100", address(new Counter())));
        vm.setEvmVersion("cancun");
        vm.assertEq(Counter(ALICE).add(2), 2);
    }

    function test_deployCodeKnowsNoTransaction() public {
        vm.txGasPrice(3);
        Onlooker made = Onlooker(vm.deployCode("Frames.t.sol:Onlooker"));
        vm.assertEq(made.origin(), address(0));
        vm.assertEq(made.gasPrice(), 0);
    }

    function test_deployCodeLeavesTheOrigin() public {
        vm.startBroadcast(ALICE);
        vm.deployCode("Frames.t.sol:Onlooker");
        vm.assertEq(tx.origin, msg.sender);
    }

    function test_gasRegionAroundDeployCode() public {
        vm.startSnapshotGas("deploy");
        vm.deployCode("Frames.t.sol:Onlooker");
        vm.assertEq(vm.stopSnapshotGas(), 727);
    }
}

/// forge-config: default.isolate = true
contract IsolatedWarmthTest is Relayed {
    function test_accessListWarmsNothingOutside() public {
        Vm.AccessListItem[] memory list = new Vm.AccessListItem[](1);
        list[0].target = ALICE;
        vm.accessList(list);
        counter.clear();
        vm.assertGt(balanceCost(ALICE), 2600);
    }

    function test_payingTheCoinbaseWarmsIt() public {
        vm.coinbase(ALICE);
        counter.clear();
        vm.assertLt(balanceCost(ALICE), 2600);
    }

    function test_selfBalanceWarmsTheContract() public view {
        counter.count();
        require(address(this).balance > 0);
        vm.assertLt(balanceCost(address(this)), 2600);
    }

    function test_create2WarmsTheCreator() public {
        counter.count();
        new Counter{salt: 0}();
        vm.assertLt(balanceCost(address(this)), 2600);
    }

    function test_blobHashesFailACall() public {
        vm.blobhashes(new bytes32[](1));
        (bool isDone,) = ALICE.call("");
        vm.assertFalse(isDone);
    }
}
