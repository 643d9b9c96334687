// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

interface Missing {
    function run() external;
}

abstract contract CallsNothing {
    function test_fails_call() public {
        Missing(address(0xa11ce)).run();
    }
}

contract WithoutInvariantsTest is CallsNothing {}

/// forge gives the revert a reason in a suite that has an invariant, unless a comment configures the test.
contract BesideInvariantsTest is CallsNothing {
    function invariant_holds() public {}

    /// forge-config: default.fuzz.runs = 1
    function test_fails_configured() public {
        test_fails_call();
    }
}

/// forge-config: default.invariant.runs = 1
contract ConfiguredInvariantsTest is CallsNothing {
    function invariant_holds() public {}
}
