// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Test, Vm} from "cheatvm/Test.sol";

abstract contract Base is Test {
    /// Requires that a call to `vm` reverts with exactly this message.
    function refuses(bytes memory call, string memory message) internal {
        (bool success, bytes memory output) = address(vm).call(call);
        require(!success, string.concat("accepted, in place of: ", message));
        if (keccak256(output) == keccak256(abi.encodeWithSelector(Vm.CheatcodeError.selector, message))) return;
        assembly {
            revert(add(output, 32), mload(output))
        }
    }
}
