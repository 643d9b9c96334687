// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base, Registry} from "./Base.sol";

contract RevertAcrossForksTest is Base {
    uint256 first;
    uint256 second;

    function setUp() public {
        second = vm.createFork("node", 3);
        first = vm.createSelectFork("node", 1);
    }

    function writeOnTheOtherForkAndRevert() internal {
        uint256 id = vm.snapshotState();
        vm.selectFork(second);
        registry.set(1, 99);
        vm.deal(address(0xB0B), 5);
        vm.revertToState(id);
        vm.assertEq(vm.activeFork(), first);
        vm.selectFork(second);
        vm.assertEq(registry.values(1), 22);
        vm.assertEq(address(0xB0B).balance, 0);
    }

    function test_otherForkNeverSelected() public {
        writeOnTheOtherForkAndRevert();
    }

    function test_otherForkSelectedBefore() public {
        vm.selectFork(second);
        registry.set(2, 7);
        vm.selectFork(first);
        writeOnTheOtherForkAndRevert();
        vm.assertEq(registry.values(2), 7);
    }
}

contract PersistentUnderReplayTest is Base {
    function setUp() public {
        vm.createSelectFork("node", 2);
    }

    function keep() internal {
        vm.makePersistent(address(registry));
        registry.set(1, 99);
    }

    function test_rollToTransaction() public {
        keep();
        vm.rollFork(setting("22"));
        vm.assertEq(registry.values(1), 99);
        vm.assertEq(registry.writes(), 2);
    }

    function test_transact() public {
        keep();
        vm.transact(setting("20"));
        vm.assertEq(registry.values(1), 99);
    }
}

contract TransactBeneathTheTestTest is Base {
    function test_doesNotSeeWhatTheTestWrote() public {
        vm.createSelectFork("node", 2);
        registry.set(2, 7);
        vm.transact(setting("20"));
        vm.assertEq(registry.writes(), 2);
        vm.assertEq(registry.values(2), 0);
    }
}

/// forge-config: default.isolate = true
contract IsolatedRollTest is Base {
    function setUp() public {
        vm.createSelectFork("node", 2);
    }

    function test_keepsWhatTheTestCreated() public {
        Registry own = new Registry();
        own.set(1, 3);
        vm.rollFork(3);
        vm.assertEq(own.values(1), 3);
    }
}

contract LeavingAForkTest is Base {
    function test_unreadPersistentAccountComesFromIt() public {
        vm.makePersistent(address(registry));
        vm.createSelectFork("node", 1);
        vm.createSelectFork("node", 2);
        vm.assertEq(address(registry).balance, 0);
    }

    function test_keepsItsBlockHashes() public {
        uint256 first = vm.createSelectFork("node", 2);
        vm.setBlockhash(1, "x");
        vm.createSelectFork("node", 3);
        vm.assertNotEq(blockhash(1), "x");
        vm.selectFork(first);
        vm.assertEq(blockhash(1), "x");
    }
}

contract ReplayedCallsTest is Base {
    function test_areNotTheLastCall() public {
        vm.createSelectFork("node", setting("22"));
        (bool isKnown,) = address(vm).call(abi.encodeCall(vm.lastCallGas, ()));
        vm.assertFalse(isKnown);
    }
}
