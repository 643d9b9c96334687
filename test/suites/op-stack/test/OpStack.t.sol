// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface Vm {
    function etch(address target, bytes calldata code) external;
    function getEvmVersion() external view returns (string memory);
}

contract OpStackTest {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    function succeeds(uint160 precompile, bytes memory input) internal view returns (bool success) {
        (success,) = address(precompile).staticcall{gas: 20_000_000}(input);
    }

    function takesAtMost(uint160 precompile, uint256 size, uint256 count) internal view {
        require(succeeds(precompile, new bytes(size * count)), "too strict");
        require(!succeeds(precompile, new bytes(size * (count + 1))), "too lax");
    }

    function test_prices() public view {
        require(succeeds(0x100, "") && succeeds(5, abi.encode(1, 2000, 1)));
    }

    /// forge-config: default.evm_version = "cancun"
    function test_pricesAtEcotone() public view {
        test_prices();
    }

    function test_limits() public view {
        takesAtMost(8, 192, 427);
        takesAtMost(12, 160, 1806);
        takesAtMost(14, 288, 968);
        takesAtMost(15, 384, 408);
    }

    /// It passes under forge 1.8.
    function test_runsKarst() public {
        vm.etch(address(0xc12), hex"60011e00");
        require(succeeds(0xc12, ""), "CLZ did not run");
        takesAtMost(8, 192, 300);
        takesAtMost(15, 384, 408);
        (bool isCheap,) = address(0x100).staticcall{gas: 6899}("");
        require(!isCheap && succeeds(0x100, "") && !succeeds(5, abi.encode(1, 2000, 1)));
    }

    function test_osakaRunsAsPrague() public {
        vm.etch(address(0xc12), hex"60011e00");
        require(!succeeds(0xc12, ""), "CLZ ran");
        require(keccak256(bytes(vm.getEvmVersion())) == keccak256("prague"));
    }
}
