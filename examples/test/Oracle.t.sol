// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Test} from "cheatvm/Test.sol";
import {oracle} from "./Cheatcodes.sol";

contract OracleTest is Test {
    function test_price() public {
        assertEq(oracle.price("ETH"), 312_050);
    }

    function test_unknownSymbol() public {
        (bool success, bytes memory data) = address(oracle).call(abi.encodeCall(oracle.price, ("XYZ")));
        assertFalse(success);
        assertEq(data, abi.encodeWithSignature("CheatcodeError(string)", "cheats.price: no price for XYZ"));
    }
}
