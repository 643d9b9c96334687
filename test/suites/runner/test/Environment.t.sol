// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base, Inner, Outer} from "../src/Base.sol";

contract EnvironmentTest is Base {
    address constant LIBRARY_DEPLOYER = 0x1F95D37F27EA0dEA9C252FC09D5A6eaA97647353;
    uint256[4] atDeployment;

    constructor() {
        atDeployment = [SENDER.balance, address(this).balance, CREATE2_DEPLOYER.code.length, vm.getNonce(SENDER)];
    }

    function test_constructor() public view {
        show(atDeployment[0], atDeployment[1], atDeployment[2], atDeployment[3]);
    }

    function test_addresses() public view {
        show(uint160(address(this)), uint160(msg.sender), uint160(tx.origin), uint160(address(block.coinbase)));
    }

    function test_balances() public view {
        show(address(this).balance, SENDER.balance, LIBRARY_DEPLOYER.balance, CREATE2_DEPLOYER.balance);
    }

    function test_nonces() public view {
        show(
            vm.getNonce(address(this)),
            vm.getNonce(SENDER),
            vm.getNonce(LIBRARY_DEPLOYER),
            vm.getNonce(0x3fAB184622Dc19b6109349B94811493BF2a45362)
        );
    }

    function test_block() public view {
        show(block.chainid, block.number, block.timestamp, block.prevrandao);
    }

    function test_gas() public view {
        show(block.basefee, block.gaslimit, tx.gasprice, gasleft());
    }

    function test_create2Deployer() public view {
        show(uint256(CREATE2_DEPLOYER.codehash), vm.getNonce(CREATE2_DEPLOYER), 0, 0);
    }

    function test_libraries() public view {
        show(uint160(address(Outer)), uint160(Outer.inner()), uint160(Inner.self()), 0);
    }

    function test_label() public view {
        revert(vm.getLabel(block.coinbase));
    }

    function test_codeSizeLimit() public {
        show(uint160(deployZeros(30000)), uint160(deployZeros(30001)), 0, 0);
    }

    function test_memoryLimit() public pure {
        assembly {
            mstore(1048576, 1)
        }
    }

    function deployZeros(uint16 size) internal returns (address created) {
        bytes memory code = abi.encodePacked(hex"61", size, hex"5ff3");
        assembly {
            created := create(0, add(code, 32), mload(code))
        }
    }
}

contract ConstructorCheatsTest is Base {
    constructor() {
        vm.warp(1000);
        vm.chainId(2000);
        vm.txGasPrice(3000);
        vm.deal(SENDER, 4000);
    }

    function test_whatIsKept() public view {
        show(block.timestamp, block.chainid, tx.gasprice, SENDER.balance);
    }
}
