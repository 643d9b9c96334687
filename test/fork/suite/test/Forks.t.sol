// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base, Registry, Vm} from "./Base.sol";

contract CreationTest is Base {
    function test_latestBlock() public {
        vm.assertEq(vm.createSelectFork("node"), 0);
        vm.assertEq(block.number, 4);
        vm.assertEq(registry.values(1), 22);
        vm.assertEq(address(registry).balance, 5);
        vm.assertEq(vm.getNonce(AUTHOR), 5);
    }

    function test_blockValues() public {
        vm.createSelectFork("node", 2);
        vm.assertEq(block.chainid, 1234);
        vm.assertEq(block.number, 2);
        vm.assertEq(block.timestamp, 2_000_000_002);
        vm.assertEq(block.gaslimit, 30_000_000);
        vm.assertGt(block.basefee, 0);
        vm.assertEq(block.blobbasefee, 1);
        vm.assertEq(tx.gasprice, 0);
        vm.assertEq(blockhash(1), keccak256(vm.getRawBlockHeader(1)));
    }

    function test_hashOfABlockPastTheHead() public {
        vm.createSelectFork("node", 2);
        vm.roll(100);
        vm.assertEq(blockhash(3), keccak256(vm.getRawBlockHeader(3)));
        vm.assertEq(blockhash(99), keccak256(""));
    }

    function test_createDoesNotSelect() public {
        vm.createFork("node");
        vm.assertEq(vm.createFork("node", 2), 1);
        vm.assertEq(address(registry).code.length, 0);
        vm.selectFork(1);
        vm.assertEq(vm.activeFork(), 1);
        vm.assertEq(registry.values(1), 10);
    }

    function test_beforeATransaction() public {
        uint256 idle = vm.createFork("node", setting("22"));
        vm.createSelectFork("node", setting("21"));
        vm.assertEq(block.number, 3);
        vm.assertEq(registry.values(1), 20);
        vm.selectFork(idle);
        vm.assertEq(block.number, 3);
        vm.assertEq(registry.values(1), 21);
    }

    function test_contractsOfThisTransactionOutlastTheFirstSwitch() public {
        Registry local = new Registry();
        local.set(1, 7);
        vm.createSelectFork("node", 2);
        vm.assertEq(local.values(1), 7);
        vm.createSelectFork("node", 3);
        vm.assertEq(local.values(1), 7);
    }

    function test_creationsAndTransfers() public {
        vm.createSelectFork("node", 2);
        Registry made = new Registry{salt: 0}();
        made.set{value: 3}(1, 1);
        vm.prank(AUTHOR);
        registry.set{value: 1 ether}(1, 0);
        vm.assertEq(address(registry).balance, 1 ether + 5);
        vm.assertEq(address(registry).codehash, address(made).codehash);
    }

    function test_cheatcodesFetchWhatTheyRead() public {
        vm.createSelectFork("node", 2);
        vm.assertEq(uint256(vm.load(address(registry), 0)), 1);
        vm.store(address(registry), keccak256(abi.encode(2, 1)), bytes32(uint256(9)));
        vm.deal(address(0xbeef), 1);
        vm.mockCall(address(registry), abi.encodeCall(registry.writes, ()), abi.encode(77));
        vm.record();
        vm.assertEq(registry.values(2) + registry.values(1) + registry.writes(), 96);
        (bytes32[] memory reads,) = vm.accesses(address(registry));
        vm.assertEq(reads.length, 2);
    }

    function test_mustFail_noActiveFork() public view {
        vm.activeFork();
    }

    function test_mustFail_unknownFork() public {
        vm.selectFork(3);
    }

    function test_mustFail_unknownAlias() public {
        vm.createFork("nowhere");
    }

    function test_mustFail_selectDuringABroadcast() public {
        vm.startBroadcast();
        vm.createSelectFork("node");
    }

    function test_mustFail_remoteCodeCallsACheatcode() public {
        vm.createSelectFork("node", 2);
        registry.relay(address(vm), abi.encodeCall(Vm.warp, (5)));
    }

    function test_replayedCodeCallsNoCheatcode() public {
        vm.createFork("node", vm.envBytes32("AFTER_A_CHEAT"));
        vm.assertFalse(vm.envExists("SET_BY_THE_CHAIN"));
    }

    function test_persistenceBeforeAnyFork() public {
        vm.makePersistent(address(registry), AUTHOR);
        vm.deal(AUTHOR, 5);
        vm.createSelectFork("node", 2);
        vm.assertEq(registry.values(1), 10);
        vm.assertEq(AUTHOR.balance, 5);
        vm.createSelectFork("node", 3);
        vm.assertEq(registry.values(1), 10);
    }

    function test_allowCheatcodes() public {
        vm.createSelectFork("node", 2);
        new Registry().relay(address(vm), abi.encodeCall(Vm.warp, (4)));
        vm.allowCheatcodes(address(registry));
        registry.relay(address(vm), abi.encodeCall(Vm.warp, (5)));
        vm.assertEq(vm.getBlockTimestamp(), 5);
    }
}

contract ConstructorTest is Base {
    uint256 fork = vm.createSelectFork("node", 2);

    function test_startsOnItsFork() public view {
        vm.assertEq(vm.activeFork(), fork);
        vm.assertEq(registry.values(1), 10);
    }
}

contract Stray is Base {
    function callAndFail() external {
        (bool success,) = address(0xab5e47).call("");
        require(!success);
    }
}

/// forge-config: default.isolate = true
contract IsolatedTest is Base {
    /// Explaining the revert needs an account of the other fork, which has not been fetched.
    function test_aRevertThatWaitsForTheNode() public {
        vm.createFork("node", 1);
        vm.createSelectFork("node", 2);
        vm.fee(5);
        try new Stray().callAndFail() {} catch {}
        vm.assertEq(block.basefee, 5);
    }
}

contract SwitchingTest is Base {
    uint256 early;
    uint256 late;
    Registry local;

    function setUp() public {
        early = vm.createSelectFork("node", 2);
        registry.set(5, 50);
        late = vm.createSelectFork("node", 3);
        local = new Registry();
    }

    function test_eachForkHasItsOwnState() public {
        registry.set(1, 99);
        vm.assertEq(registry.values(5), 0);
        vm.selectFork(early);
        vm.assertEq(registry.values(1), 10);
        vm.assertEq(registry.values(5), 50);
        vm.assertEq(address(local).code.length, 0);
        vm.selectFork(late);
        vm.assertEq(registry.values(1), 99);
    }

    function test_persistence() public {
        vm.assertTrue(vm.isPersistent(address(this)));
        vm.assertFalse(vm.isPersistent(address(local)));
        vm.makePersistent(address(local));
        local.set(1, 1);
        vm.selectFork(early);
        local.set(1, local.values(1) + 1);
        vm.selectFork(late);
        vm.assertEq(local.values(1), 2);
        vm.revokePersistent(address(local));
        local.set(1, 3);
        vm.selectFork(early);
        vm.assertEq(local.values(1), 2);
    }

    function test_persistenceOfSeveral() public {
        address[] memory accounts = new address[](2);
        (accounts[0], accounts[1]) = (address(0xa1), address(0xa2));
        vm.makePersistent(accounts);
        vm.makePersistent(address(0xa3), address(0xa4));
        vm.makePersistent(address(0xa5), address(0xa6), address(0xa7));
        for (uint160 account = 0xa1; account <= 0xa7; account++) vm.deal(address(account), account);
        vm.revokePersistent(accounts);
        vm.selectFork(early);
        for (uint160 account = 0xa1; account <= 0xa7; account++) {
            vm.assertEq(address(account).balance, account < 0xa3 ? 0 : account);
        }
    }

    function test_roll() public {
        registry.set(7, 7);
        vm.rollFork(2);
        vm.assertEq(block.number, 2);
        vm.assertEq(registry.values(1), 10);
        vm.assertEq(registry.values(7), 0);
        vm.rollFork(setting("22"));
        vm.assertEq(registry.values(1), 21);
    }

    function test_rollAnIdleFork() public {
        uint256 first = vm.createFork("node", 1);
        vm.rollFork(first, 4);
        vm.assertEq(block.number, 3);
        vm.selectFork(first);
        vm.assertEq(block.number, 4);
        vm.rollFork(first, setting("21"));
        vm.assertEq(registry.values(1), 20);
    }

    function test_transact() public {
        uint256 fresh = vm.createSelectFork("node", 2);
        vm.recordLogs();
        vm.transact(setting("20"));
        vm.assertEq(vm.getRecordedLogs().length, 1);
        vm.transact(fresh, setting("21"));
        vm.assertEq(registry.values(1), 21);
        vm.assertEq(registry.writes(), 3);
        vm.assertEq(block.number, 2);
    }

    function test_snapshots() public {
        uint256 snapshot = vm.snapshotState();
        registry.set(1, 0);
        vm.selectFork(early);
        vm.revertToState(snapshot);
        vm.assertEq(vm.activeFork(), late);
        vm.assertEq(block.number, 3);
        vm.assertEq(registry.values(1), 22);
    }

    function test_mustFail_contractOfAnotherFork() public {
        vm.selectFork(early);
        local.writes();
    }

    function test_mustFail_contractOfNoFork() public view {
        Registry(address(0xdead)).writes();
    }

    function testFuzz_everyRunStartsAfresh(uint8 key, bool switches) public {
        if (switches) vm.selectFork(early);
        vm.assertEq(registry.writes(), switches ? 2 : 4);
        registry.set(key, 1);
    }
}

contract RpcTest is Base {
    function test_rpc() public {
        vm.assertEq(vm.rpc("node", "eth_chainId", "[]"), hex"04d2");
        vm.createSelectFork("node", 2);
        vm.assertEq(vm.rpc("eth_getCode", '["0x5FbDB2315678afecb367f032d93F642f64180aa3", "0x2"]'), address(registry).code);
        vm.assertTrue(abi.decode(vm.rpc("net_listening", "[]"), (bool)));
        vm.assertEq(abi.decode(vm.rpc("eth_accounts", "[]"), (address[]))[0], AUTHOR);
    }

    function test_logs() public {
        vm.createSelectFork("node");
        bytes32[] memory topics = new bytes32[](1);
        topics[0] = Registry.Set.selector;
        Vm.EthGetLogs[] memory logs = vm.eth_getLogs(3, 4, address(registry), topics);
        vm.assertEq(logs.length, 3);
        vm.assertEq(logs[1].transactionHash, setting("21"));
        vm.assertEq(logs[1].logIndex, 1);
        vm.assertEq(logs[1].blockNumber, 3);
        vm.assertEq(abi.decode(logs[1].data, (uint256)), 21);
    }

    function test_mustFail_unknownMethod() public {
        vm.rpc("node", "eth_nothing", "[]");
    }

    function test_mustFail_rpcWithoutAFork() public {
        vm.rpc("eth_chainId", "[]");
    }
}

contract Writer is Base {
    function write(uint8 key) external {
        registry.set(key, registry.values(key) + 1);
    }
}

contract InvariantTest is Base {
    address[] writers;

    function setUp() public {
        vm.createSelectFork("node", 2);
        writers.push(address(new Writer()));
    }

    /// Otherwise forge calls the registry too, once a call has touched it.
    function targetContracts() public view returns (address[] memory) {
        return writers;
    }

    function invariant_valuesNeverFall() public view {
        vm.assertGe(registry.values(1), 10);
    }
}

contract Wanderer is Base {
    function select() external {
        vm.selectFork(1);
    }

    function create() external {
        vm.createSelectFork("node", 3);
    }

    function selectAndRevert() external {
        vm.selectFork(1);
        vm.deal(address(registry), 99);
        revert();
    }
}

contract HandlerForksTest is Base {
    address[] targets;

    function setUp() public {
        vm.createSelectFork("node", 2);
        vm.createFork("node", 3);
        targets.push(address(new Wanderer()));
        vm.makePersistent(targets[0]);
    }

    function targetContracts() public view returns (address[] memory) {
        return targets;
    }

    function targetSenders() public pure returns (address[] memory senders) {
        senders = new address[](1);
        senders[0] = AUTHOR;
    }

    function invariant_forksAreAsAfterSetUp() public {
        vm.assertEq(vm.activeFork(), 0);
        vm.assertEq(vm.createFork("node", 3), 2);
        vm.selectFork(1);
        vm.assertNotEq(address(registry).balance, 99);
    }
}
