// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base, Counter} from "../src/Base.sol";

contract FreshStateTest is Base {
    Counter counter;

    function setUp() public {
        counter = new Counter();
        counter.increment();
        vm.warp(100);
        vm.chainId(5);
        vm.txGasPrice(6);
    }

    function checkThenChange() internal {
        require(counter.count() == 1 && block.timestamp == 100, "state leaked");
        require(block.chainid == 5 && tx.gasprice == 6 && address(this).balance == 0x1000, "values leaked");
        counter.increment();
        vm.warp(200);
        vm.chainId(7);
        vm.txGasPrice(8);
        vm.deal(address(this), 9);
    }

    function test_keptFromSetUp() public view {
        show(block.timestamp, block.chainid, tx.gasprice, address(this).balance);
    }

    function test_first() public {
        checkThenChange();
    }

    function test_fuzzRuns(uint256) public {
        checkThenChange();
    }

    function test_last() public {
        checkThenChange();
    }
}

contract RevertingSetUpTest {
    function setUp() public pure {
        revert("no set-up");
    }

    function test_a() public pure {}
}

contract SilentSetUpTest {
    function setUp() public pure {
        revert();
    }

    function test_a() public pure {}
}

contract FlaggedSetUpTest is Base {
    function setUp() public {
        flagFailure();
    }

    function test_a() public pure {}
}

contract SkippedSetUpTest is Base {
    function setUp() public {
        vm.skip(true, "not today");
    }

    function test_a() public pure {}
}

contract SkippedWithoutReasonTest is Base {
    function setUp() public {
        vm.skip(true);
    }

    function test_a() public pure {}
}

contract RevertingConstructorTest {
    constructor() {
        revert("no contract");
    }

    function test_a() public pure {}
}

contract SkippedConstructorTest is Base {
    constructor() {
        vm.skip(true, "not ever");
    }

    function test_a() public pure {}
}

contract FlaggedConstructorTest is Base {
    constructor() {
        flagFailure();
    }

    function test_a() public pure {}
}

contract TwoSetUpsTest {
    function setUp() public {}

    function setup() public {}

    function test_a() public pure {}
}

contract MisspeltSetUpTest {
    function setup() public pure {
        revert("never called");
    }

    function test_a() public pure {}
}

contract SetUpWithArgumentTest {
    function setUp(uint256) public pure {}

    function test_a() public pure {}
}

contract TwoAfterInvariantsTest {
    function afterInvariant() public {}

    function afterinvariant() public {}

    function test_a() public pure {}
}

contract BeforeTestSetupTest is Base {
    uint256 count;

    function add(uint256 amount) public {
        count = count * 10 + amount;
        vm.warp(count);
    }

    function beforeTestSetup(bytes4 selector) public view returns (bytes[] memory calls) {
        if (selector == this.test_unprepared.selector) return calls;
        calls = new bytes[](2);
        calls[0] = abi.encodeCall(this.add, 1);
        if (selector != this.test_failedPreparation.selector) calls[1] = abi.encodeCall(this.add, 2);
    }

    function test_failedPreparation() public pure {}

    function test_fuzz(uint256) public {
        require(count++ == 12);
    }

    function test_prepared() public view {
        require(count == 12 && block.timestamp == 12);
    }

    function test_unprepared() public view {
        require(count == 0);
    }
}
