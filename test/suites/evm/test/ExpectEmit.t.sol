// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

import "../src/Base.sol";

event Moved(uint256 indexed from, uint256 amount);

event Unnamed(uint256 indexed from, uint256 amount) anonymous;

contract Emitter {
    function move(uint256 from, uint256 amount, uint256 times) external {
        for (uint256 i; i < times; i++) emit Moved(from, amount);
    }

    function moveUnnamed(uint256 from, uint256 amount) external {
        emit Unnamed(from, amount);
    }
}

contract ExpectEmitTest {
    Emitter emitter = new Emitter();

    /// Shows `Moved(1, 2)` as the expected log, then has the emitter log its own.
    function move(uint256 from, uint256 amount, uint256 times) internal {
        emit Moved(1, 2);
        emitter.move(from, amount, times);
    }

    function moveUnnamed(uint256 from, uint256 amount) internal {
        emit Unnamed(1, 2);
        emitter.moveUnnamed(from, amount);
    }

    function test_wholeLog() public {
        vm.expectEmit();
        move(1, 2, 1);
        vm.expectEmit(address(emitter));
        move(1, 2, 1);
        vm.expectEmit(uint64(3));
        move(1, 2, 3);
        vm.expectEmit(address(emitter), 2);
        move(1, 2, 2);
        vm.expectEmit(uint64(0));
        move(9, 2, 1);
    }

    function test_chosenParts() public {
        vm.expectEmit(false, true, true, true);
        move(9, 2, 1);
        vm.expectEmit(true, true, true, false, address(emitter));
        move(1, 9, 1);
        vm.expectEmit(false, false, false, false, uint64(2));
        move(9, 9, 2);
        vm.expectEmit(true, false, false, false, address(emitter), 2);
        move(1, 9, 2);
    }

    function test_anonymous() public {
        vm.expectEmitAnonymous();
        moveUnnamed(1, 2);
        vm.expectEmitAnonymous(address(emitter));
        moveUnnamed(1, 2);
        vm.expectEmitAnonymous(false, true, true, true, true);
        moveUnnamed(9, 2);
        vm.expectEmitAnonymous(true, true, true, true, false, address(emitter));
        moveUnnamed(1, 9);
    }

    function test_wrongTopicAndData() public {
        vm.expectEmit();
        move(8, 9, 1);
    }

    function test_wrongAnonymousTopic() public {
        vm.expectEmitAnonymous();
        moveUnnamed(9, 2);
    }

    function test_wrongEmitter() public {
        vm.expectEmit(ALICE);
        move(1, 2, 1);
    }

    function test_tooFewLogs() public {
        vm.expectEmit(uint64(3));
        move(1, 2, 2);
    }

    function test_forbiddenLog() public {
        vm.expectEmit(uint64(0));
        move(1, 2, 1);
    }

    function test_noCallFollows() public {
        vm.expectEmit();
        emit Moved(1, 2);
    }

    function test_recordLogs() public {
        emitter.move(9, 9, 1);
        vm.recordLogs();
        emitter.move(1, 2, 2);
        Vm.Log[] memory logs = vm.getRecordedLogs();
        vm.assertEq(logs.length, 2);
        vm.assertEq(logs[1].emitter, address(emitter));
        vm.assertEq(logs[1].topics[0], Moved.selector);
        vm.assertEq(logs[1].data, abi.encode(2));
        vm.assertEq(vm.getRecordedLogs().length, 0);
    }

    function test_recordedLogsAsJson() public {
        vm.recordLogs();
        emitter.moveUnnamed(1, 2);
        vm.assertEq(
            vm.getRecordedLogsJson(),
            '[{"topics":["0x0000000000000000000000000000000000000000000000000000000000000001"],'
            '"data":"0x0000000000000000000000000000000000000000000000000000000000000002",'
            '"emitter":"0x5615dEB798BB3E4dFa0139dFa1b3D433Cc23b72f"}]'
        );
    }
}
