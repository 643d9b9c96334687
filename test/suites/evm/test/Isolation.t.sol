// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

import "../src/Base.sol";

contract Relay {
    function add(Counter counter) external {
        counter.add(1);
    }
}

/// Most of what these tests hold is their gas.
/// forge-config: default.isolate = true
contract IsolationTest {
    Counter counter = new Counter();
    Relay relay = new Relay();

    function test_staticcallStartsCold() public view {
        uint256 first = readCost(counter);
        vm.assertEq(readCost(counter), first);
    }

    function test_cooledAccountStaysColdOutside() public {
        counter.count();
        relay.add(counter);
        uint256 before = gasleft();
        vm.assertEq(address(counter).balance, 0);
        vm.assertGt(before - gasleft(), 2600);
    }

    function test_consoleLogCools() public {
        counter.add(1);
        (bool succeeded,) = address(0x636F6e736F6c652e6c6f67).staticcall(abi.encodeWithSignature("log()"));
        vm.assertTrue(succeeded);
        counter.add(1);
    }

    function test_recordingWarmsCallee() public {
        vm.startStateDiffRecording();
        vm.assertEq(counter.count() + counter.count(), 0);
    }

    function test_arbitraryStorageKeepsZero() public {
        vm.setArbitraryStorage(address(counter));
        counter.clear();
        vm.assertEq(counter.count(), 0);
    }

    function test_mockFunctionIsLost() public {
        vm.mockFunction(address(counter), ALICE, abi.encodePacked(Counter.add.selector));
        vm.assertEq(counter.add(1), 1);
    }
}
