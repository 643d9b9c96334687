// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

import "../src/Base.sol";

function addition(uint256 amount) pure returns (bytes memory) {
    return abi.encodeCall(Counter.add, (amount));
}

contract ExpectCallTest {
    Counter counter = new Counter();
    address target = address(counter);

    function test_everyForm() public {
        vm.expectCall(target, addition(1));
        counter.add(1);
        vm.expectCall(target, addition(2), 0);
        vm.expectCall(target, 5, addition(3));
        counter.add{value: 5}(3);
        vm.expectCall(target, 5, addition(4), 1);
        counter.add{value: 5}(4);
        counter.add{value: 6}(4);
        vm.expectCall(target, 1, 30_000, addition(5));
        counter.add{value: 1, gas: 30_000}(5);
        vm.expectCall(target, 0, 30_000, addition(6), 1);
        counter.add{gas: 30_000}(6);
        counter.add{gas: 30_001}(6);
        vm.expectCallMinGas(target, 0, 30_000, addition(7));
        counter.add{gas: 40_000}(7);
        vm.expectCallMinGas(target, 0, 30_000, addition(8), 1);
        counter.add{gas: 30_000}(8);
        counter.add{gas: 29_999}(8);
    }

    function test_missingCall() public {
        vm.expectCall(target, addition(1));
        counter.add(2);
    }

    function test_wrongValueAndGas() public {
        vm.expectCall(target, 1, 50_000, addition(1));
        counter.add(1);
    }

    function test_tooLittleGas() public {
        vm.expectCallMinGas(target, 0, 50_000, addition(1), 1);
        counter.add{gas: 49_999}(1);
    }

    function test_countCannotBeSetTwice() public {
        vm.expectCall(target, addition(1), 1);
        vm.expectCall(target, addition(1), 1);
    }
}

contract ExpectCreateTest {
    function test_creations() public {
        vm.expectCreate(type(Counter).runtimeCode, address(this));
        vm.expectCreate2(type(Counter).runtimeCode, address(this));
        new Counter{salt: 0}();
        new Counter();
    }

    function test_missingCreate() public {
        vm.expectCreate(hex"00", address(this));
        new Counter();
    }

    function test_missingCreate2() public {
        vm.expectCreate2(hex"00", ALICE);
    }

    function test_interceptInitcode() public {
        vm.interceptInitcode();
        try new Counter() {
            revert("deployed");
        } catch (bytes memory initcode) {
            vm.assertEq(initcode, type(Counter).creationCode);
        }
        vm.assertEq(vm.getNonce(address(this)), 1);
        vm.assertEq(new Counter().add(1), 1);
    }

    function test_secondInterceptionIsRefused() public {
        vm.interceptInitcode();
        vm.interceptInitcode();
    }
}

contract Doubler {
    uint256 count;

    function add(uint256 amount) external returns (uint256) {
        return count += 2 * amount;
    }
}

contract MockTest {
    Counter counter = new Counter();
    address target = address(counter);

    function test_mockCall() public {
        vm.mockCall(target, Counter.add.selector, abi.encode(10));
        vm.mockCall(target, 1, Counter.add.selector, abi.encode(11));
        vm.mockCall(target, addition(2), abi.encode(20));
        vm.mockCall(target, 1, addition(2), abi.encode(21));
        vm.assertEq(counter.add(1), 10);
        vm.assertEq(counter.add{value: 1}(1), 11);
        vm.assertEq(counter.add(2), 20);
        vm.assertEq(counter.add{value: 1}(2), 21);
        vm.assertEq(target.balance, 2);
        vm.clearMockedCalls();
        vm.assertEq(counter.add(1), 1);
    }

    function expectRefusal(uint256 value, uint256 amount, bytes memory expected) internal {
        (bool succeeded, bytes memory output) = target.call{value: value}(addition(amount));
        vm.assertFalse(succeeded);
        vm.assertEq(output, expected);
    }

    function test_mockCallRevert() public {
        vm.mockCallRevert(target, Counter.add.selector, "a");
        vm.mockCallRevert(target, 1, Counter.add.selector, "b");
        vm.mockCallRevert(target, addition(2), "c");
        vm.mockCallRevert(target, 1, addition(2), "d");
        expectRefusal(0, 1, "a");
        expectRefusal(1, 1, "b");
        expectRefusal(0, 2, "c");
        expectRefusal(1, 2, "d");
        vm.assertEq(target.balance, 0);
    }

    function test_mockedCallNeedsFunds() public {
        vm.mockCall(target, addition(1), abi.encode(10));
        vm.prank(ALICE);
        expectRefusal(1, 1, "");
    }

    function test_mockCalls() public {
        bytes[] memory results = new bytes[](2);
        (results[0], results[1]) = (abi.encode(7), abi.encode(8));
        vm.mockCalls(target, addition(1), results);
        vm.mockCalls(target, 3, addition(1), results);
        vm.assertEq(counter.add(1), 7);
        vm.assertEq(counter.add(1), 8);
        vm.assertEq(counter.add(1), 8);
        vm.assertEq(counter.add{value: 3}(1), 7);
    }

    function test_mockFunction() public {
        vm.mockFunction(target, address(new Doubler()), addition(5));
        vm.assertEq(counter.add(5), 10);
        vm.assertEq(counter.add(1), 11);
    }
}

/// Every run must start from the first result.
contract MocksFromSetUpTest {
    function setUp() public {
        bytes[] memory results = new bytes[](2);
        (results[0], results[1]) = (abi.encode(7), abi.encode(8));
        vm.mockCalls(ALICE, "", results);
        vm.expectCall(ALICE, addition(0), 0);
    }

    function test_eachRunStartsAfresh(uint8 amount) public {
        vm.assertEq(Counter(ALICE).add(uint256(amount) + 1), 7);
        vm.assertEq(Counter(ALICE).count(), 8);
    }
}
