// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

import "../src/Base.sol";

error Plain();
error Detailed(uint256 code);

contract Thrower {
    function plain() external pure {
        revert Plain();
    }

    function detailed() external pure {
        revert Detailed(1);
    }

    function message() external pure {
        revert("no");
    }

    function relay(Thrower inner) external pure {
        inner.plain();
    }

    function pass() external pure {}

    function refuseOdd(uint256 number) external pure {
        if (number % 2 == 1) revert Detailed(number);
    }
}

contract ExpectRevertTest {
    Thrower thrower = new Thrower();
    Thrower inner = new Thrower();

    function test_data() public {
        vm.expectRevert();
        thrower.plain();
        vm.expectRevert(Plain.selector);
        thrower.plain();
        vm.expectRevert(bytes("no"));
        thrower.message();
        vm.expectPartialRevert(Detailed.selector);
        thrower.detailed();
    }

    function test_reverter() public {
        vm.expectRevert(address(inner));
        thrower.relay(inner);
        vm.expectRevert(Plain.selector, address(inner));
        thrower.relay(inner);
        vm.expectRevert(bytes("no"), address(thrower));
        thrower.message();
        vm.expectPartialRevert(Detailed.selector, address(thrower));
        thrower.detailed();
    }

    function revertTwice() internal view {
        thrower.plain();
        thrower.plain();
    }

    function test_counts() public {
        bytes memory data = abi.encodePacked(Plain.selector);
        vm.expectRevert(uint64(2));
        revertTwice();
        vm.expectRevert(Plain.selector, 2);
        revertTwice();
        vm.expectRevert(data, 2);
        revertTwice();
        vm.expectRevert(address(thrower), 2);
        revertTwice();
        vm.expectRevert(Plain.selector, address(thrower), 2);
        revertTwice();
        vm.expectRevert(data, address(thrower), 2);
        revertTwice();
        vm.expectRevert(uint64(0));
        thrower.pass();
    }

    function test_cheatcodeReverts() public {
        vm._expectCheatcodeRevert();
        vm.stopBroadcast();
        vm._expectCheatcodeRevert(bytes("no broadcast"));
        vm.stopBroadcast();
        vm._expectCheatcodeRevert(bytes4("stop"));
        vm.stopBroadcast();
    }

    function test_cheatcodeSucceeds() public {
        vm._expectCheatcodeRevert();
        vm.warp(1);
    }

    function test_wrongSelector() public {
        vm.expectRevert(Detailed.selector);
        thrower.detailed();
    }

    function test_wrongPartialSelector() public {
        vm.expectPartialRevert(Plain.selector);
        thrower.detailed();
    }

    function test_wrongReverter() public {
        vm.expectRevert(address(thrower));
        thrower.relay(inner);
    }

    function test_tooFewReverts() public {
        vm.expectRevert(uint64(3));
        revertTwice();
    }

    function test_forbiddenRevert() public {
        vm.expectRevert(uint64(0));
        thrower.plain();
    }

    function test_forbiddenMessageFromReverter() public {
        vm.expectRevert(bytes("no"), address(thrower), 0);
        thrower.message();
    }

    function test_otherRevertThanTheForbiddenOne() public {
        vm.expectRevert(bytes("other"), address(inner), 0);
        thrower.message();
    }

    function test_secondExpectationIsRefused() public {
        vm.expectRevert();
        (bool succeeded,) = address(vm).call(abi.encodeWithSignature("expectRevert()"));
        thrower.plain();
        vm.assertFalse(succeeded);
    }
}

contract AssumeTest {
    Thrower thrower = new Thrower();

    function test_assume(uint256 number) public view {
        vm.assume(number % 2 == 0);
        thrower.refuseOdd(number);
    }

    function test_assumeNoRevert(uint256 number) public view {
        vm.assumeNoRevert();
        thrower.refuseOdd(number);
        vm.assertEq(number % 2, 0);
    }

    function test_assumeNoRevertOfOneKind(uint256 number) public view {
        vm.assumeNoRevert(Vm.PotentialRevert(address(thrower), true, abi.encodePacked(Detailed.selector)));
        thrower.refuseOdd(number);
        vm.assertEq(number % 2, 0);
    }

    function test_assumeNoRevertOfSeveralKinds(uint256 number) public view {
        Vm.PotentialRevert[] memory reverts = new Vm.PotentialRevert[](2);
        reverts[0].revertData = "other";
        reverts[1].revertData = abi.encodeWithSelector(Detailed.selector, number);
        vm.assumeNoRevert(reverts);
        thrower.refuseOdd(number);
        vm.assertEq(number % 2, 0);
    }

    function test_otherRevertIsNotAssumedAway() public view {
        vm.assumeNoRevert(Vm.PotentialRevert(address(0), false, "other"));
        thrower.message();
    }

    function test_skip() public {
        vm.skip(false);
        vm.skip(true);
    }

    function test_skipWithReason() public {
        vm.skip(false, "not this");
        vm.skip(true, "not today");
    }
}
