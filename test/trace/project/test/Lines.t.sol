// SPDX-License-Identifier: MIT
pragma solidity ^0.8.26;

import {Proxy, Vault} from "../src/Vault.sol";
import {vm} from "./Vm.sol";

contract LinesTest {
    Vault vault;

    function setUp() public {
        vault = new Vault(address(this), 100);
    }

    function test_require() public {
        vault.deposit(1);
        vault.deposit(0); // #test_require
    }

    function test_secondRequire() public {
        vault.deposit(13); // #test_secondRequire
    }

    function test_customError() public {
        vault.withdraw(5); // #test_customError
    }

    function test_overflow() public {
        vault.deposit(1);
        vault.deposit(type(uint256).max); // #test_overflow
    }

    function test_index() public view {
        vault.item(3); // #test_index
    }

    function test_assert() public {
        vault.affirm(1); // #test_assert
    }

    function test_modifier() public {
        vm.prank(address(1));
        vault.withdraw(0); // #test_modifier
    }

    function test_modifierAfterBody() public {
        vault.deposit(101); // #test_modifierAfterBody
    }

    function test_library() public view {
        vault.pack(256, 1); // #test_library
    }

    function test_librarySecondCall() public view {
        vault.pack(1, 256); // #test_librarySecondCall
    }

    function test_linkedLibrary() public view {
        vault.split(0); // #test_linkedLibrary
    }

    function test_freeFunction() public view {
        vault.half(3); // #test_freeFunction
    }

    function test_constructor() public {
        new Vault(address(this), 0); // #test_constructor
    }

    function test_baseConstructor() public {
        new Vault(address(0), 1); // #test_baseConstructor
    }

    function test_delegatecall() public {
        Vault proxy = Vault(address(new Proxy(address(vault))));
        proxy.deposit(0); // #test_delegatecall
    }

    function test_recursion() public {
        vault.countDown(2); // #test_recursion
    }

    function test_assembly() public {
        vault.raw(1); // #test_assembly
    }

    function test_outOfGas() public {
        vault.spin{gas: 100_000}(); // #test_outOfGas
    }

    function test_firstTwin() public {
        vault.twins(1); // #test_firstTwin
    }

    function test_secondTwin() public {
        vault.twins(2); // #test_secondTwin
    }

    function test_thirdTwin() public {
        vault.twins(3); // #test_thirdTwin
    }

    function test_fourthTwin() public {
        vault.twins(4); // #test_fourthTwin
    }

    function test_caught() public {
        try vault.deposit(0) {} catch {}
        require(vault.total() == 1, "not the caught one"); // #test_caught
    }

    function test_noCode() public {
        vault.deposit(1);
        Vault(address(0xdead)).deposit(1); // #test_noCode
    }

    function test_assertion() public view {
        same(vault.total(), 0);
        same(vault.limit(), 1); // #test_assertion
    }

    function same(uint256 left, uint256 right) internal pure {
        vm.assertEq(left, right); // #same
    }

    function test_failureFlag() public {
        vm.store(address(vm), "failed", bytes32(uint256(1))); // #test_failureFlag
        vault.deposit(1);
    }

    function testFuzz_limit(uint8 amount) public {
        vault.deposit(uint256(amount) + 101); // #testFuzz_limit
    }
}

contract SetUpTest {
    function setUp() public {
        new Vault(address(this), 0); // #setUp
    }

    function test_never() public {}
}
