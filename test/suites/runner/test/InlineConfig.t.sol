// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base, Counter} from "../src/Base.sol";

contract InlineConfigTest is Base {
    bool public failed;
    Counter counter = new Counter();

    /// forge-config: default.isolate = true
    function test_isolated() public {
        counter.increment();
        counter.increment();
    }

    function test_notIsolated() public {
        counter.increment();
        counter.increment();
    }

    /// forge-config: default.legacy_assertions = true
    function test_legacyAssertions() public {
        failed = true;
    }

    function test_modernAssertions() public {
        failed = true;
    }

    /// forge-config: default.assertions_revert = false
    function test_quietAssertions() public pure {
        vm.assertTrue(false);
    }

    /// forge-config: default.evm_version = "shanghai"
    function test_shanghai() public view {
        show(block.blobbasefee, 0, 0, 0);
    }

    function test_thenOsaka() public view {
        show(block.blobbasefee, 0, 0, 0);
    }

    /// forge-config: default.sender = "0x00000000000000000000000000000000000000aa"
    function test_sender() public view {
        show(uint160(msg.sender), uint160(tx.origin), msg.sender.balance, 0);
    }
}

/// forge-config: default.sender = "0x00000000000000000000000000000000000000bb"
contract OtherSenderTest is Base {
    address setUpSender;

    function setUp() public {
        setUpSender = msg.sender;
    }

    function test_sender() public view {
        show(uint160(address(this)), uint160(setUpSender), uint160(msg.sender), vm.getNonce(msg.sender));
    }
}

/// The compiler emits PUSH0, which Berlin does not have.
/// forge-config: default.evm_version = "berlin"
contract BerlinTest {
    function test_a() public pure {}
}
