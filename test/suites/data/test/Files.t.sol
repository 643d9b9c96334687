// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "../src/Base.sol";

contract FilesTest is Base {
    function test_writeAndRead() public {
        string memory path = string.concat(scratch("text"), unicode"/é x.txt");
        vm.writeFile(path, "a longer text");
        vm.writeFile(path, "one\n");
        vm.writeLine(path, "two");
        vm.assertEq(vm.readFile(path), "one\ntwo\n");
    }

    function test_binary() public anywhere {
        string memory path = string.concat(scratch("binary"), "/a");
        vm.writeFileBinary(path, hex"61ff00");
        vm.assertEq(vm.readFileBinary(path), hex"61ff00");
        refuses(
            "readFile",
            path,
            'failed to read from "$ROOT/cache/scratch/binary/a": invalid utf-8 sequence of 1 bytes from index 1'
        );
        refuses("readLine", path, "stream did not contain valid UTF-8");
    }

    function test_readLine() public {
        string memory path = string.concat(scratch("lines"), "/a");
        vm.writeFile(path, "one\r\n\nlast\r");
        vm.assertEq(vm.readLine(path), "one");
        vm.assertEq(vm.readLine(string.concat("./", path)), "");
        vm.assertEq(vm.readLine(path), "last\r");
        vm.assertEq(vm.readLine(path), "");
        vm.closeFile(path);
        vm.assertEq(vm.readLine(path), "one");
        vm.removeFile(path);
        vm.writeLine(path, "anew");
        vm.assertEq(vm.readLine(path), "anew");
    }

    function test_copyAndRemove() public {
        string memory folder = scratch("copy");
        string memory path = string.concat(folder, "/a");
        vm.assertEq(vm.copyFile("fixtures/lines.txt", path), 13);
        vm.assertEq(vm.readFile(path), "first\nsecond\n");
        vm.assertTrue(vm.exists(path) && vm.isFile(path) && vm.isDir(folder));
        vm.assertFalse(vm.isDir(path) || vm.isFile(folder));
        vm.removeFile(path);
        vm.assertFalse(vm.exists(path) || vm.isFile(path));
        vm.removeDir(folder, false);
        vm.assertFalse(vm.isDir(folder));
    }

    function test_fsMetadata() public {
        string memory folder = scratch("metadata");
        vm.ffi(shell("cd cache/scratch/metadata; printf abc >a; TZ=UTC touch -t 197001020000 a; chmod a-w a"));
        Vm.FsMetadata memory file = vm.fsMetadata(string.concat(folder, "/a"));
        vm.assertEq(uints(file.length, file.modified), uints(3, 1 days));
        vm.assertEq(file.accessed, 1 days);
        vm.assertEq(bools(file.isDir, file.readOnly), bools(false, true));
        Vm.FsMetadata memory parent = vm.fsMetadata(folder);
        vm.assertEq(bools(parent.isDir, parent.readOnly), bools(true, false));
    }

    function describe(Vm.DirEntry[] memory entries) internal view returns (string memory text) {
        for (uint256 i; i < entries.length; i++) {
            Vm.DirEntry memory entry = entries[i];
            text = string.concat(text, vm.toString(entry.depth), entry.path, entry.isDir ? "/" : "");
            text = string.concat(text, entry.isSymlink ? "@" : "", entry.errorMessage, " ");
        }
        return vm.replace(text, string.concat(vm.projectRoot(), "/cache/scratch/tree/"), ":");
    }

    function test_readDir() public anywhere {
        string memory folder = scratch("tree");
        vm.createDir("cache/scratch/tree/b/c", true);
        vm.ffi(shell("cd cache/scratch/tree; touch Z b/c/d; ln -s b/c link"));
        vm.assertEq(describe(vm.readDir(folder)), "1:Z 1:b/ 1:link@ ");
        vm.assertEq(describe(vm.readDir(folder, 0)), "1:Z 1:b/ 1:link@ ");
        vm.assertEq(describe(vm.readDir(folder, 2)), "1:Z 1:b/ 2:b/c/ 1:link@ ");
        vm.assertEq(describe(vm.readDir(folder, 9, true)), "1:Z 1:b/ 2:b/c/ 3:b/c/d 1:link/@ 2:link/d ");
        vm.assertEq(describe(vm.readDir("cache/scratch/tree/Z")), "");
        vm.assertEq(
            describe(vm.readDir("cache/scratch/tree/x")),
            "0:xIO error for operation on :x: No such file or directory (os error 2) "
        );
    }

    function test_links() public anywhere {
        scratch("link");
        vm.ffi(shell("cd cache/scratch/link; touch file; ln -s file whole; ln -s nothing broken"));
        vm.assertEq(vm.readLink("cache/scratch/link/broken"), "nothing");
        refuses(
            "readLink",
            "cache/scratch/link/whole",
            'failed to read from "$ROOT/cache/scratch/link/file": Invalid argument (os error 22)'
        );
        refusesWith(
            "createDir",
            "(string,bool)",
            abi.encode("cache/scratch/link/broken", false),
            'failed to create dir "$ROOT/cache/scratch/link/broken": File exists (os error 17)'
        );
    }

    function test_systemErrors() public anywhere {
        string memory folder = scratch("errors");
        string memory path = "cache/scratch/errors/x/y";
        string memory missing = ' "$ROOT/cache/scratch/errors/x/y": No such file or directory (os error 2)';
        refuses("readFile", path, string.concat("failed to open file", missing));
        refuses("readLine", path, string.concat("failed to open file", missing));
        refuses("writeFile", path, "", string.concat("failed to open file", missing));
        refuses("removeFile", path, string.concat("failed to remove file", missing));
        refuses("fsMetadata", path, "No such file or directory (os error 2)");
        refusesWith(
            "createDir", "(string,bool)", abi.encode(path, false), string.concat("failed to create dir", missing)
        );
        refusesWith(
            "removeDir", "(string,bool)", abi.encode(path, true), string.concat("failed to remove dir", missing)
        );
        refuses("readFile", folder, 'failed to read from "$ROOT/cache/scratch/errors": Is a directory (os error 21)');
    }

    function test_locations() public anywhere {
        vm.assertEq(vm.currentFilePath(), "test/Files.t.sol");
        vm.assertEq(vm.projectRoot(), string(vm.ffi(shell("pwd -P"))));
    }
}

contract ReadLineAfterSetUpTest is Base {
    function setUp() public view {
        vm.assertEq(vm.readLine("fixtures/lines.txt"), "first");
    }

    function test_startsAgain() public view {
        vm.assertEq(vm.readLine("fixtures/lines.txt"), "first");
        vm.assertEq(vm.readLine("fixtures/lines.txt"), "second");
    }
}

contract PermissionsTest is Base {
    function denied(string memory path, string memory access) internal pure returns (string memory) {
        return string.concat("the path ", path, " is not allowed to be accessed for ", access, " operations");
    }

    function test_everyReaderIsChecked() public {
        string[10] memory names = [
            "exists",
            "isFile",
            "isDir",
            "fsMetadata",
            "readFile",
            "readFileBinary",
            "readLine",
            "closeFile",
            "readLink",
            "readDir"
        ];
        for (uint256 i; i < names.length; i++) {
            refuses(names[i], "src/Base.sol", denied("src/Base.sol", "read"));
        }
        refuses("copyFile", "src/Base.sol", "cache/scratch/a", denied("src/Base.sol", "read"));
        refuses("getCode", "src/a.json", denied("src/a.json", "read"));
    }

    function test_everyWriterIsChecked() public {
        string memory path = "cache/scratch/frozen/a";
        string memory message = denied(path, "write");
        refuses("writeFile", path, "", message);
        refuses("writeLine", path, "", message);
        refuses("writeJson", "{}", path, message);
        refuses("writeToml", "{}", path, message);
        refusesThree("writeJson", "1", path, ".a", message);
        refusesThree("writeToml", "1", path, ".a", message);
        refuses("copyFile", "fixtures/lines.txt", path, message);
        refuses("removeFile", path, message);
        refusesWith("writeFileBinary", "(string,bytes)", abi.encode(path, ""), message);
        refusesWith("createDir", "(string,bool)", abi.encode(path, true), message);
        refusesWith("removeDir", "(string,bool)", abi.encode(path, true), message);
    }

    function test_longestPathDecides() public {
        vm.assertFalse(vm.exists("cache/scratch/frozen/a"));
        refuses("exists", "cache/scratch/hidden/a", denied("cache/scratch/hidden/a", "read"));
        refuses("exists", "cache/scratchpad", denied("cache/scratchpad", "read"));
    }

    function test_dotsAndLinksAreResolved() public {
        refuses("readFile", "fixtures/../src/Base.sol", denied("src/Base.sol", "read"));
        refuses("writeFile", "cache/scratch/new/../../a", "", denied("cache/a", "write"));
        scratch("escape");
        vm.ffi(shell("ln -s ../../../src cache/scratch/escape/link"));
        refuses("readFile", "cache/scratch/escape/link/Base.sol", denied("src/Base.sol", "read"));
    }

    function test_configIsNeverWritten() public {
        refuses("writeLine", "foundry.toml", "", "access to `foundry.toml` is not allowed");
    }
}
