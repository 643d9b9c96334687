// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Numbered, Picky} from "../src/Parts.sol";

interface Vm {
    struct StorageAccess { address account; bytes32 slot; bool isWrite; bytes32 previous; bytes32 next; bool reverted; }
    struct Access {
        uint256[2] chain; uint8 kind; address account; address accessor; bool initialized; uint256 oldBalance;
        uint256 newBalance; bytes code; uint256 value; bytes data; bool reverted; StorageAccess[] slots; uint64 depth;
    }

    function broadcast(address signer) external;
    function deal(address account, uint256 balance) external;
    function expectCall(address callee, bytes calldata data) external;
    function expectCreate(bytes calldata code, address deployer) external;
    function expectEmit() external;
    function expectPartialRevert(bytes4 selector) external;
    function expectRevert() external;
    function expectRevert(address reverter) external;
    function expectRevert(uint64 count) external;
    function prank(address sender) external;
    function prank(address sender, address origin) external;
    function startPrank(address sender) external;
    function startStateDiffRecording() external;
    function stopAndReturnStateDiff() external returns (Access[] memory);
    function stopPrank() external;
}

contract Maker {
    function make(uint256 reasonSize) external returns (Picky) {
        return new Picky(reasonSize);
    }

    function attempt() external {
        try new Picky(0) {} catch {}
    }
}

/// Each test has the verdict that it has without dynamic linking.
contract AsPlainTest {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    address constant ALICE = address(0xa11ce);
    Maker maker = new Maker();
    Picky picky = new Picky(0);
    uint256 count = 1;

    function make(uint256 reasonSize) internal returns (Picky) {
        return new Picky(reasonSize);
    }

    function next() internal returns (uint256) {
        return count++;
    }

    function test_endsInHelper() public {
        vm.expectRevert();
        make(1);
    }

    function test_endsWithLongDataAndRefund() public {
        count = 0;
        vm.startPrank(ALICE);
        vm.expectPartialRevert(Picky.Refused.selector);
        picky = new Picky(30_000);
        vm.stopPrank();
    }

    function test_endsWithValueAndSalt() public {
        bytes32 salt = "salt";
        vm.expectRevert();
        new Picky{value: 1, salt: salt}(next());
    }

    function test_fails_afterTheRevert() public {
        vm.expectRevert();
        make(1);
        revert("went on");
    }

    function test_fails_whenOnlyALaterCallReverts() public {
        vm.expectRevert();
        make(0);
        picky.refuse();
    }

    function test_fails_whenAnExpectedCallIsMissing() public {
        vm.expectCall(ALICE, "");
        vm.expectRevert();
        make(1);
    }

    function test_fails_whenAnExpectedLogIsMissing() public {
        vm.expectEmit();
        emit Picky.Made(ALICE);
        vm.expectRevert();
        make(1);
    }

    function test_fails_whenTheSecondDoesNotRevert() public {
        vm.expectRevert(uint64(2));
        make(1);
        make(0);
    }

    function test_fails_whenAPrankIsUsedUp() public {
        vm.prank(ALICE);
        make(0);
        require(new Picky(0).creator() == ALICE, "used up");
    }

    function test_fails_whenABroadcastIsUsedUp() public {
        vm.broadcast(ALICE);
        make(0);
        require(new Picky(0).creator() == ALICE, "used up");
    }

    function test_fails_whenAnotherIsTheDeployer() public {
        vm.expectCreate(address(picky).code, ALICE);
        vm.startPrank(ALICE);
        maker.make(0);
    }

    function test_fails_inAStaticCall() public view {
        (bool hasSucceeded,) = address(maker).staticcall{gas: 1e6}(abi.encodeCall(maker.attempt, ()));
        require(hasSucceeded, "static");
    }

    function test_countsReverts() public {
        vm.expectRevert(uint64(2));
        make(1);
        make(2);
        require(picky.creator() == address(this));
    }

    function test_blamesTheCreator() public {
        vm.expectRevert(address(maker));
        maker.make(1);
    }

    function test_pranksOriginAndValue() public {
        vm.deal(ALICE, 5);
        vm.prank(ALICE, address(0xb0b));
        Picky made = new Picky{value: 5}(0);
        require(made.origin() == address(0xb0b) && ALICE.balance == 0 && picky.origin() == tx.origin);
    }

    function test_broadcastsASaltThroughTheFactory() public {
        vm.broadcast(ALICE);
        require(new Picky{salt: 0}(0).creator() == 0x4e59b44847b379578588920cA78FbF26c0B4956C);
    }

    function test_expectsLogAndCreation() public {
        vm.expectCreate(address(picky).code, address(this));
        vm.expectEmit();
        emit Picky.Made(address(this));
        make(0);
    }

    function test_catchesWithReturns() public {
        try new Picky(1) returns (Picky) {
            revert("created");
        } catch (bytes memory data) {
            require(bytes4(data) == Picky.Refused.selector);
        }
    }

    function test_judgesAnAttempt() public {
        vm.expectRevert();
        try new Picky(1) {} catch {
            revert("caught");
        }
    }

    function test_recordsTheDepth() public {
        vm.startStateDiffRecording();
        make(0);
        Vm.Access[] memory accesses = vm.stopAndReturnStateDiff();
        require(accesses.length == 1 && accesses[0].depth == 1 && accesses[0].accessor == address(this));
    }

    function test_worksOutOptionsFirst() public {
        Numbered made = new Numbered{value: next()}(count);
        require(address(made).balance == 1 && made.number() == 2);
    }

    /// forge-config: default.isolate = true
    function test_fails_whenTransientStorageHasEnded() public {
        require(make(0).isFresh(), "ended");
    }
}
