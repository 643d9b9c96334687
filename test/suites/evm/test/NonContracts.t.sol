// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

import "../src/Base.sol";

/// The suite's verbosity makes forge trace, and so give these reverts a reason.
contract NonContractsTest {
    function relay() external {
        Counter(ALICE).clear();
    }

    function fail() external pure {
        revert();
    }

    function test_fails_callThatReturnsAValue() public view {
        Counter(ALICE).count();
    }

    function test_fails_callThatReturnsNothing() public {
        Counter(ALICE).clear();
    }

    function test_fails_delegatecall() public {
        (, bytes memory output) = ALICE.delegatecall("data");
        require(output.length > 0);
    }

    function test_fails_afterAPlainTransfer() public {
        payable(ALICE).transfer(1);
        revert();
    }

    function test_fails_afterAPrecompile() public {
        Counter(address(4)).clear();
    }

    function test_fails_afterAnotherSize() public view {
        require(ALICE.code.length > 0 || address(this).code.length == 0);
    }

    function test_fails_afterARevertAtAnotherDepth() public {
        (bool ok,) = ALICE.call("data");
        (ok,) = address(this).call(abi.encodeCall(this.fail, ()));
        require(ok);
    }

    function test_fails_expectingNoData() public {
        vm.expectRevert(bytes(""));
        this.relay();
    }

    function test_callerGetsTheData() public {
        (, bytes memory output) = address(this).call(abi.encodeCall(this.relay, ()));
        vm.assertEq(abi.decode(output, (string)), string.concat("call to non-contract address ", vm.toString(ALICE)));
    }
}
