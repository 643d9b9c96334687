// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "../src/Base.sol";

contract HostTest is Base {
    function test_ffiDecodesHexAndTrimsText() public {
        vm.assertEq(vm.ffi(strings("echo", "0xC0ffee")), hex"c0ffee");
        vm.assertEq(vm.ffi(strings("echo", "1234")), hex"1234");
        vm.assertEq(vm.ffi(strings("echo", " 123 ")), "123");
    }

    function test_ffiUsesNoShell() public {
        vm.assertEq(vm.ffi(strings("echo", "$HOME; `id` *")), "$HOME; `id` *");
    }

    function test_ffiSeesSetEnvAndNoInput() public {
        vm.setEnv("DATA_FFI", "handed on");
        vm.assertEq(vm.ffi(shell("cat; echo $DATA_FFI")), "handed on");
    }

    function test_ffiCanOpenItsStreamsByName() public {
        Vm.FfiResult memory result = vm.tryFfi(shell("cat /dev/stdin; echo x; echo y >/dev/stdout; echo z >/dev/stderr"));
        vm.assertEq(blobs(result.stdout, result.stderr), blobs("x\ny", "z\n"));
    }

    function test_ffiErrors() public anywhere {
        refusesWith("ffi", "(string[])", abi.encode(new string[](0)), "can't execute empty command");
        refusesWith(
            "ffi",
            "(string[])",
            abi.encode(shell("echo no >&2; exit 3")),
            'ffi command ["sh", "-c", "echo no >&2; exit 3"] exited with code 3. stderr: no\n'
        );
        refusesWith(
            "tryFfi",
            "(string[])",
            abi.encode(strings("./absent", "a")),
            'failed to execute command cd "$ROOT" && "./absent" "a": No such file or directory (os error 2)'
        );
        refusesWith(
            "ffi",
            "(string[])",
            abi.encode(strings("printf", "\\377")),
            "invalid utf-8 sequence of 1 bytes from index 0"
        );
    }

    function test_tryFfi() public {
        Vm.FfiResult memory result = vm.tryFfi(shell("echo 0x01; echo 0x02 >&2; exit 7"));
        vm.assertEq(result.exitCode, int256(7));
        vm.assertEq(blobs(result.stdout, result.stderr), blobs(hex"01", "0x02\n"));
        vm.assertEq(vm.tryFfi(shell("kill -9 $$")).exitCode, int256(69));
    }

    /// forge-config: default.ffi = false
    function test_inlineConfigCannotSwitchFfi() public {
        vm.assertEq(vm.ffi(strings("echo", "still on")), "still on");
    }

    /// The reason is not read: under a terminal it is a timeout.
    function test_unansweredPromptsRevert() public {
        string[5] memory names = ["prompt", "promptSecret", "promptSecretUint", "promptAddress", "promptUint"];
        for (uint256 i; i < names.length; i++) {
            vm._expectCheatcodeRevert(bytes(string.concat("vm.", names[i], ": ")));
            (bool wasExpected,) = address(vm).call(abi.encodeWithSignature(string.concat(names[i], "(string)"), "?"));
            vm.assertTrue(wasExpected);
        }
    }

    function test_sleepMovesTheClock() public {
        uint256 start = vm.unixTime();
        vm.assertGt(start, 1.7e12);
        vm.sleep(20);
        vm.assertGe(vm.unixTime(), start + 20);
    }
}
