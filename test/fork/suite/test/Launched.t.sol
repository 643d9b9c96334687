// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base, Registry} from "./Base.sol";

/// Runs with --fork-url, at block 2.
contract LaunchedTest is Base {
    Registry local = new Registry();

    function test_startsOnTheFork() public {
        vm.assertEq(vm.activeFork(), 0);
        vm.assertEq(block.chainid, 1234);
        vm.assertEq(block.number, 2);
        vm.assertEq(block.gaslimit, 30_000_000);
        vm.assertGt(tx.gasprice, 0);
        local.set(1, registry.values(1));
        vm.assertEq(local.values(1), 10);
    }

    function test_anotherFork() public {
        vm.assertEq(vm.createSelectFork("node", 3), 1);
        vm.assertEq(registry.values(1), 22);
        vm.assertEq(address(local).code.length, 0);
    }
}

/// Runs with --fork-url too. New and rolled forks follow EIP-6780, which the first does not.
/// forge-config: default.evm_version = "shanghai"
contract LaunchedBeforeCancunTest is Base {
    address constant DOOMED = address(0xd00);

    function destroysItself() internal returns (bool) {
        // It names itself as the beneficiary, which burns its balance if it is removed.
        vm.etch(DOOMED, hex"30ff");
        vm.deal(DOOMED, 1);
        (bool success,) = DOOMED.call("");
        vm.assertTrue(success);
        return DOOMED.balance == 0;
    }

    function test_onTheFirstFork() public {
        vm.assertTrue(destroysItself());
    }

    function test_afterARoll() public {
        uint256 before = vm.snapshotState();
        vm.rollFork(3);
        vm.assertFalse(destroysItself());
        vm.revertToState(before);
        vm.assertTrue(destroysItself());
    }

    function test_onASecondFork() public {
        vm.createSelectFork("node", 3);
        vm.assertFalse(destroysItself());
        vm.selectFork(0);
        vm.assertTrue(destroysItself());
    }
}

/// Run with `--enable-tx-gas-limit`. Block 4 starts with a transaction that is past Osaka's cap.
contract CappedTest is Base {
    function test_transactBelowTheCap() public {
        vm.createSelectFork("node", 2);
        vm.transact(setting("20"));
        vm.assertEq(registry.values(1), 20);
    }

    function test_mustFail_transactPastTheCap() public {
        vm.createSelectFork("node", 3);
        vm.transact(vm.envBytes32("PAST_THE_CAP"));
    }

    function test_mustFail_forkAfterATransactionPastTheCap() public {
        vm.createSelectFork("node", vm.envBytes32("AFTER_A_CHEAT"));
    }
}
