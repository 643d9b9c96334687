// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Vm} from "cheatvm/Vm.sol";
import {Registry} from "../src/Registry.sol";

/// Block 1 deploys the registry, block 2 sets key 1 to 10, and block 3 sets it to 20, 21 and 22.
abstract contract Base {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    Registry constant registry = Registry(0x5FbDB2315678afecb367f032d93F642f64180aa3);
    address constant AUTHOR = 0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266;

    /// The hash of the transaction that sets key 1 to `value`.
    function setting(string memory value) internal view returns (bytes32) {
        return vm.envBytes32(string.concat("SETS_", value));
    }
}
