// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base} from "../src/Base.sol";

contract VerdictsTest is Base {
    function test_endlessLoop() public {
        while (true) {
            assembly {
                sstore(gas(), 1)
            }
        }
    }

    function test_flag() public {
        flagFailure();
    }

    function test_forgedSkip() public pure {
        assembly {
            mstore(0, "FOUNDRY::SKIP")
            revert(0, 13)
        }
    }

    function test_invalidOpcode() public pure {
        assembly {
            invalid()
        }
    }

    function test_rejection() public pure {
        vm.assume(false);
    }

    function test_skip() public {
        vm.skip(true);
    }

    function test_skipWithReason() public {
        vm.skip(true, "later");
    }

    function test_zeroAfterTheFailures() public pure {}
}
