// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface Vm {
    function assume(bool condition) external pure;
    function assertTrue(bool condition) external pure;
    function chainId(uint256 id) external;
    function deal(address account, uint256 balance) external;
    function getLabel(address account) external view returns (string memory);
    function getNonce(address account) external view returns (uint64);
    function randomUint() external view returns (uint256);
    function skip(bool condition) external;
    function skip(bool condition, string calldata reason) external;
    function store(address account, bytes32 slot, bytes32 value) external;
    function txGasPrice(uint256 price) external;
    function warp(uint256 timestamp) external;
}

abstract contract Base {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    address constant SENDER = 0x1804c8AB1F12E6bbf3894d4083f33e07309d1f38;
    address constant CREATE2_DEPLOYER = 0x4e59b44847b379578588920cA78FbF26c0B4956C;

    /// Tests end with it to put what they saw into the reason, which is compared with forge's.
    error Saw(uint256[] values);

    function show(uint256 a, uint256 b, uint256 c, uint256 d) internal pure {
        uint256[] memory values = new uint256[](4);
        (values[0], values[1], values[2], values[3]) = (a, b, c, d);
        revert Saw(values);
    }

    function flagFailure() internal {
        vm.store(address(vm), "failed", bytes32(uint256(1)));
    }
}

contract Counter {
    uint256 public count;

    function increment() external {
        count++;
    }

    function refuse() external pure {
        revert("refused");
    }
}

library Inner {
    function self() external view returns (address) {
        return address(this);
    }
}

library Outer {
    function inner() external pure returns (address) {
        return address(Inner);
    }
}
