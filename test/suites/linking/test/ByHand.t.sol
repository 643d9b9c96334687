// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Picky} from "../src/Parts.sol";

interface Vm {
    function broadcast(address signer) external;
    function deployCode(string calldata path, bytes calldata args) external returns (address);
    function executeTransaction(bytes calldata raw) external returns (bytes memory);
    function expectCall(address callee, bytes calldata data) external;
    function expectRevert() external;
    function expectRevert(bytes calldata data) external;
    function expectRevert(uint64 count) external;
    function prank(address sender) external;
}

/// Cheatcodes that run code, and pass its revert on.
contract ByHandTest {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    /// Creates a contract whose init code reverts.
    bytes constant REVERTING = hex"f8518080830186a08080835f5ffd82f4f6a01e56249856bccf561f9d31bc3eda9cbc9e2323fc2fd2fbadc2aa653d6dc1d9d6a034f41bd6b381f41f2c5517c0024570d2ab3b605415abbca6b7868851de31f550";
    Picky picky = new Picky(0);

    function deploy(uint256 reasonSize) internal returns (Picky) {
        return Picky(vm.deployCode("Picky", abi.encode(reasonSize)));
    }

    function test_endsAtTheRevert() public {
        vm.expectRevert();
        deploy(100);
    }

    function test_endsAtTheTransaction() public {
        vm.expectRevert();
        vm.executeTransaction(REVERTING);
    }

    function test_waitsThroughADeployment() public {
        vm.expectRevert();
        deploy(0).refuse();
    }

    function test_usesUpAPrank() public {
        vm.prank(address(0xa11ce));
        vm.expectRevert();
        deploy(1);
        vm.prank(address(0xb0b));
        require(deploy(0).creator() == address(0xb0b));
    }

    function leavesAPrank(string memory path) internal {
        vm.prank(address(0xa11ce));
        Picky first = Picky(vm.deployCode(path, abi.encode(0)));
        Picky second = Picky(vm.deployCode(path, abi.encode(0)));
        require(first.creator() == address(0xa11ce) && second.creator() == address(0xa11ce));
    }

    function test_leavesAPrank() public {
        leavesAPrank("Picky");
    }

    function test_leavesAPrankUnderItsFullName() public {
        leavesAPrank("src/Parts.sol:Plain");
    }

    function test_leavesABroadcast() public {
        vm.broadcast(address(0xa11ce));
        Picky first = deploy(0);
        Picky second = Picky(vm.deployCode("src/Parts.sol:Plain", ""));
        payable(address(0xb0b)).transfer(0);
        require(first.creator() == address(0xa11ce) && second.creator() == address(0xa11ce));
    }

    function test_waitsThroughItsFullName() public {
        vm.expectRevert();
        vm.deployCode("src/Parts.sol:Plain", "");
        picky.refuse();
    }

    function test_fails_forASecondPrank() public {
        vm.prank(address(0xa11ce));
        deploy(0);
        vm.prank(address(0xb0b));
    }

    function test_fails_afterTheRevert() public {
        vm.expectRevert();
        deploy(1);
        revert("went on");
    }

    function test_fails_afterTheTransaction() public {
        vm.expectRevert();
        vm.executeTransaction(REVERTING);
        revert("went on");
    }

    function test_fails_forOtherData() public {
        vm.expectRevert(bytes("other"));
        deploy(1);
    }

    function test_fails_whenAnExpectedCallIsMissing() public {
        vm.expectCall(address(picky), "");
        vm.expectRevert();
        deploy(1);
    }

    function test_fails_whenOnlyTheTestReverts() public {
        vm.expectRevert();
        deploy(0);
        revert("went on");
    }

    function test_fails_whenTheSecondIsTheTestsOwn() public {
        vm.expectRevert(uint64(2));
        picky.refuse();
        revert("went on");
    }

    function test_fails_whenTheSecondDoesNotRevert() public {
        vm.expectRevert(uint64(2));
        deploy(1);
        deploy(0);
    }
}
