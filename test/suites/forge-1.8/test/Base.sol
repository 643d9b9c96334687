// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Test, Vm} from "cheatvm/Test.sol";

abstract contract Base is Test {
    /// Requires that a call to `vm` reverts with a message that has this text in it.
    function refuses(bytes memory call, string memory text) internal {
        (bool success, bytes memory output) = address(vm).call(call);
        require(!success, string.concat("accepted, in place of: ", text));
        string memory message = this.messageOf(output);
        require(vm.contains(message, text), message);
    }

    function messageOf(bytes calldata output) external pure returns (string memory) {
        return abi.decode(output[4:], (string));
    }
}
