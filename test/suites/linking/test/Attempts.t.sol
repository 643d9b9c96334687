// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Picky} from "../src/Parts.sol";

interface Vm {
    function expectRevert() external;
    function expectRevert(uint64 count) external;
    function prank(address sender) external;
}

contract Early {
    Picky public made;

    constructor(uint256 reasonSize) {
        try new Picky(reasonSize) returns (Picky picky) {
            made = picky;
        } catch {}
        if (reasonSize == 0) require(attempt().creator() == address(this));
    }

    function attempt() internal returns (Picky) {
        try new Picky(0) returns (Picky picky) {
            return picky;
        } catch {
            revert("caught");
        }
    }
}

contract AttemptsTest {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    function attempt(uint256 reasonSize) internal returns (Picky) {
        try new Picky{salt: "salt", value: 1}(reasonSize) returns (Picky picky) {
            return picky;
        } catch {
            revert("caught");
        }
    }

    function test_succeeds() public {
        require(attempt(0).creator() == address(this));
    }

    /// forge-config: default.isolate = true
    function test_succeedsInIsolation() public {
        require(attempt(0).creator() == address(this));
    }

    function test_endsAtTheRevert() public {
        vm.expectRevert();
        attempt(1);
    }

    function test_countsReverts() public {
        vm.expectRevert(uint64(2));
        attempt(1);
        attempt(2);
        attempt(0);
    }

    function test_worksInAConstructor() public {
        require(new Early(0).made().origin() == tx.origin && address(new Early(1).made()) == address(0));
    }

    function test_fails_inTheCatch() public {
        attempt(1);
    }
}
