// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import "./Base.sol";

contract Failing {
    error Refused(uint256 code);

    uint256 immutable way;

    constructor(uint256 chosen) {
        way = chosen;
    }

    function fail() external {
        if (way == 0) revert Refused(7);
        if (way == 1) assert(false);
        if (way == 2) vm.assertEq(1, 2);
        if (way == 3) revert("handler: assertion failed");
        if (way == 4) vm.store(address(vm), "failed", bytes32(uint256(1)));
        if (way == 5) assembly { invalid() }
        if (way == 6) vm.assume(false);
        if (way == 7) way / (way - 7);
    }
}

abstract contract Fails {
    constructor(uint256 way) {
        new Failing(way);
    }

    function invariant_holds() public view {}
}

contract CustomError is Fails(0) {
    /// forge-config: default.invariant.fail_on_revert = true
    function invariant_strict() public view {}
}

contract Assert is Fails(1) {}

contract CheatcodeAssertion is Fails(2) {}

contract WordedAssertion is Fails(3) {}

contract FailureFlag is Fails(4) {}

contract InvalidOpcode is Fails(5) {}

/// forge-config: default.invariant.max_assume_rejects = 10
contract Assume is Fails(6) {}

contract OtherPanic is Fails(7) {}

contract Counter {
    uint256 public count;

    function increment(uint256 x) external {
        vm.assume(x % 4 != 0);
        count++;
    }
}

contract Depth {
    Counter counter = new Counter();
    uint256 checks;

    function invariant_neverDeeper() public view {
        require(counter.count() <= 30);
    }

    function invariant_discardedCallsDoNotCount() public view {
        require(counter.count() < 30, "reached the depth");
    }

    function invariant_leavesNoTrace() public {
        require(++checks == 1 && block.timestamp == 1);
        vm.warp(2);
    }

    /// forge-config: default.invariant.check_interval = 7
    function invariant_checkedEverySeventh() public view {
        require(counter.count() % 7 == 0 || counter.count() == 30);
    }

    /// forge-config: default.invariant.check_interval = 7
    function invariant_checkedAtTheSeventh() public view {
        require(counter.count() != 14, "checked");
    }

    /// forge-config: default.invariant.check_interval = 0
    function invariant_checkedOnlyLast() public view {
        require(counter.count() % 30 == 0);
    }

    function invariant_maximised() public view returns (int256) {
        return int256(counter.count());
    }

    function statefulFuzz_isOneToo() public view {
        require(counter.count() < 3, "three");
    }
}

contract AfterInvariantHolds {
    Counter counter = new Counter();

    function invariant_holds() public view {}

    function afterInvariant() public view {
        require(counter.count() == 30);
    }
}

contract AfterInvariantFails {
    Counter counter = new Counter();

    function invariant_holds() public view {}

    function invariant_failsFirst() public view {
        require(counter.count() < 5, "the invariant");
    }

    function afterInvariant() public view {
        require(counter.count() < 10, "afterwards");
    }
}

contract Clock {
    function wait() external {
        vm.warp(block.timestamp + 1);
    }
}

contract Time {
    Clock clock = new Clock();

    function invariant_warpLasts() public view {
        require(block.timestamp < 20, "time has passed");
    }

    function invariant_eachRunStartsAnew() public view {
        require(block.timestamp <= 31 && block.number == 1);
    }

    /// forge-config: default.invariant.max_time_delay = 1000
    function invariant_timeDelay() public view {
        require(block.timestamp < 5000, "time has passed");
    }

    /// forge-config: default.invariant.max_block_delay = 10
    function invariant_blockDelay() public view {
        require(block.number < 50, "blocks have passed");
    }

    /// forge-config: default.invariant.max_block_delay = 10
    function invariant_blockDelayIsBounded() public view {
        require(block.number <= 1 + 30 * 9);
    }
}

contract Secret {
    bool public isGuessed;

    function guess(bytes32 word) external {
        if (keccak256(abi.encode(keccak256(abi.encode(word)))) == HASH) isGuessed = true;
    }

    bytes32 immutable HASH = keccak256(abi.encode(keccak256(abi.encode(keccak256("secret")))));
}

contract Fixtures {
    Secret secret = new Secret();

    function fixtureWord() public pure returns (bytes32[] memory words) {
        words = new bytes32[](1);
        words[0] = keccak256("secret");
    }

    function invariant_unguessed() public view {
        require(!secret.isGuessed(), "guessed");
    }
}

contract Payer {
    bool isPaying;
    bool public wasReentered;

    function pay() external {
        if (isPaying) wasReentered = true;
        isPaying = true;
        (bool ok,) = address(0xB0B).call("");
        require(ok);
        isPaying = false;
    }
}

contract CallOverride {
    Payer payer = new Payer();

    function invariant_off() public view {
        require(!payer.wasReentered(), "reentered");
    }

    /// forge-config: default.invariant.call_override = true
    function invariant_on() public view {
        require(!payer.wasReentered(), "reentered");
    }
}
