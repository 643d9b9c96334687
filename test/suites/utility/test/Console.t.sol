// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {console, Test} from "cheatvm/Test.sol";

/// What these tests print is held against logs.json.
contract ConsoleTest is Test {
    address constant CONSOLE = 0x000000000000000000636F6e736F6c652e6c6f67;

    event log_named_decimal_int(string key, int256 value, uint256 decimals);
    event log_named_array(string key, address[] value);
    event log_bytes32(bytes32 value);
    event logs(bytes value);
    event Unrelated(uint256 value);

    function test_values() public view {
        console.log();
        console.log("");
        console.log("two\nlines\r\n");
        console.log(1e18, true, address(this), "last");
        console.log("", uint256(1));
        console.logInt(-1);
        console.logBytes(hex"00ff");
        console.logBytes3("abc");
    }

    function test_templates() public view {
        console.log("%s, %d and %i", "text", 2, 3);
        console.log("%o %o %o", "text", true, address(this));
        console.log("%d %d %x", "text", true, address(this));
        console.log("%x %x %x", 255, 0, "text");
        console.log("%x", int256(-1));
        console.log("%e %e %e", 1234500, 0, 10);
        console.log("%18e %2e %0e", 1.5e18, 5, 70);
        console.log("%3e", int256(-1500));
        console.log("%80e", uint256(1));
        console.log("100%% %q %s %s", uint256(1));
        console.log("ends with %", uint256(1));
        console.log("%5d %s", uint256(1), 2);
        console.log("%s", uint256(1), 2, 3);
        console.log("50%% alone");
        console.log("%s %%", uint256(1));
    }

    function test_tables() public pure {
        string[] memory keys = new string[](2);
        (keys[0], keys[1]) = ("a long key", unicode"é");
        int256[] memory values = new int256[](3);
        values[1] = -12345678;
        console.table(values);
        console.table(keys, values);
        console.table(keys, keys);
        console.table(new bool[](0));
    }

    function test_events() public {
        emit log_named_decimal_int("price", -1500, 3);
        emit log_named_array("holders", new address[](1));
        emit log_bytes32("word");
        emit logs(hex"abcd");
        emit Unrelated(1);
    }

    function logAndRevert() external pure {
        console.log("from a frame that reverts");
        revert();
    }

    function test_revertedFramesStillPrint() public view {
        try this.logAndRevert() {} catch {}
    }

    function test_badCallsRevert() public view {
        (bool success, bytes memory output) = CONSOLE.staticcall(abi.encodeWithSignature("log(uint)", 1));
        assertFalse(success);
        console.logBytes(output);
        (success, output) = CONSOLE.staticcall(abi.encodeWithSignature("log(uint256)"));
        assertFalse(success);
        console.logBytes(output);
        (success, output) = CONSOLE.staticcall(hex"01");
        assertFalse(success);
        console.logBytes(output);
    }
}
