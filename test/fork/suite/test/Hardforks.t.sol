// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base} from "./Base.sol";

/// forge-config: default.evm_version = "cancun"
contract HardforksTest is Base {
    function setUp() public {
        vm.createSelectFork("node", 2);
        vm.snapshotState();
    }

    function hasClz() internal returns (bool success) {
        vm.etch(address(0xc12), hex"5f1e");
        (success,) = address(0xc12).call{gas: 50_000}("");
    }

    function hasBls() public view returns (bool) {
        (, bytes memory point) = address(0x10).staticcall(abi.encode(0, 7));
        return point.length > 0;
    }

    function assertOsaka(bool isOsaka) internal {
        vm.assertEq(vm.getEvmVersion(), isOsaka ? "osaka" : "cancun");
        vm.assertEq(hasClz(), isOsaka);
        vm.assertFalse(hasBls());
    }

    function test_aTestBeginsAsConfigured() public {
        vm.selectFork(0);
        vm.rollFork(vm.createFork("node", setting("22")), 2);
        assertOsaka(false);
    }

    function test_selectingBringsOsaka() public {
        vm.createSelectFork("node", 2);
        assertOsaka(true);
    }

    function test_soDoesRolling() public {
        vm.rollFork(3);
        assertOsaka(true);
    }

    function test_aSnapshotBringsItsOwn() public {
        uint256 here = vm.snapshotState();
        vm.rollFork(3);
        vm.revertToState(here);
        assertOsaka(false);
        vm.revertToState(0);
        assertOsaka(true);
    }

    function test_setEvmVersionHolds() public {
        vm.setEvmVersion("cancun");
        vm.rollFork(3);
        assertOsaka(false);
    }

    /// forge-config: default.isolate = true
    function test_anIsolatedCallHasOsakasPrecompiles() public {
        vm.rollFork(3);
        (, bytes memory output) = address(this).call(abi.encodeCall(this.hasBls, ()));
        vm.assertTrue(abi.decode(output, (bool)));
        vm.assertFalse(hasBls());
    }

    /// The registry's code has PUSH0, which Paris lacks.
    function test_aNewForkReplaysUnderOsaka() public {
        vm.setEvmVersion("paris");
        vm.createSelectFork("node", setting("22"));
        vm.setEvmVersion("cancun");
        vm.assertEq(registry.values(1), 21);
    }
}
