// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Vm} from "cheatvm/Vm.sol";

Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

address constant ALICE = 0x00000000000000000000000000000000000A11cE;
string constant ALICE_TEXT = "0x00000000000000000000000000000000000A11cE";
bytes32 constant WORD = bytes32(uint256(0xabcd));
string constant WORD_TEXT = "0x000000000000000000000000000000000000000000000000000000000000abcd";

abstract contract Base {
    /// For tests that handle absolute paths, whose gas would depend on where the project is.
    modifier anywhere() {
        vm.pauseGasMetering();
        _;
    }

    /// In `message`, `$ROOT` stands for the project's folder.
    function refuses(bytes memory call, string memory message) internal {
        (bool succeeded, bytes memory output) = address(vm).call(call);
        vm.assertFalse(succeeded, message);
        vm.assertEq(bytes4(output), bytes4(keccak256("CheatcodeError(string)")));
        string memory reason;
        assembly {
            reason := add(output, 68)
        }
        vm.assertEq(reason, vm.contains(message, "$ROOT") ? vm.replace(message, "$ROOT", vm.projectRoot()) : message);
    }

    function refuses(string memory name, string memory a, string memory message) internal {
        refusesWith(name, "(string)", abi.encode(a), message);
    }

    function refuses(string memory name, string memory a, string memory b, string memory message) internal {
        refusesWith(name, "(string,string)", abi.encode(a, b), message);
    }

    function refusesThree(string memory name, string memory a, string memory b, string memory c, string memory message)
        internal
    {
        refusesWith(name, "(string,string,string)", abi.encode(a, b, c), message);
    }

    function refusesWith(string memory name, string memory types, bytes memory args, string memory message) internal {
        bytes4 selector = bytes4(keccak256(bytes(string.concat(name, types))));
        refuses(bytes.concat(selector, args), string.concat("vm.", name, ": ", message));
    }

    /// An empty folder that the tests may write to.
    function scratch(string memory name) internal returns (string memory path) {
        path = string.concat("cache/scratch/", name);
        vm.createDir(path, true);
        vm.removeDir(path, true);
        vm.createDir(path, false);
    }

    function shell(string memory script) internal pure returns (string[] memory command) {
        command = new string[](3);
        (command[0], command[1], command[2]) = ("sh", "-c", script);
    }
}

function bools(bool a, bool b) pure returns (bool[] memory list) {
    list = new bool[](2);
    (list[0], list[1]) = (a, b);
}

function uints(uint256 a, uint256 b) pure returns (uint256[] memory list) {
    list = new uint256[](2);
    (list[0], list[1]) = (a, b);
}

function ints(int256 a, int256 b) pure returns (int256[] memory list) {
    list = new int256[](2);
    (list[0], list[1]) = (a, b);
}

function addresses(address a, address b) pure returns (address[] memory list) {
    list = new address[](2);
    (list[0], list[1]) = (a, b);
}

function words(bytes32 a, bytes32 b) pure returns (bytes32[] memory list) {
    list = new bytes32[](2);
    (list[0], list[1]) = (a, b);
}

function strings(string memory a, string memory b) pure returns (string[] memory list) {
    list = new string[](2);
    (list[0], list[1]) = (a, b);
}

function blobs(bytes memory a, bytes memory b) pure returns (bytes[] memory list) {
    list = new bytes[](2);
    (list[0], list[1]) = (a, b);
}
