// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface Vm {
    function etch(address, bytes calldata) external;
    function expectRevert() external;
}

/// Each test runs bytecode that halts. `expectRevert` gives back the gas that was left, which
/// shows in the test's gas how much the halt had spent.
contract HaltsTest {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    address constant TARGET = address(0xc0de);

    function halts(bytes memory code, uint256 gas) internal {
        vm.etch(TARGET, code);
        vm.expectRevert();
        (bool wasExpected,) = TARGET.call{gas: gas}("");
        require(wasExpected);
    }

    function haltsInAStaticCall(bytes memory code) internal {
        vm.etch(TARGET, code);
        vm.expectRevert();
        (bool wasExpected,) = TARGET.staticcall{gas: 50_000}("");
        require(wasExpected);
    }

    function test_invalidInstruction() public { halts(hex"6001fe", 50_000); }
    function test_unknownOpcode() public { halts(hex"60010c", 50_000); }
    function test_stackUnderflow() public { halts(hex"600101", 50_000); }
    function test_stackOverflow() public { halts(hex"5b5f5f56", 50_000); }
    function test_jumpIntoPushData() public { halts(hex"605b600156", 50_000); }
    function test_endlessLoop() public { halts(hex"5b5f56", 50_000); }
    function test_memoryBeyondTheGas() public { halts(hex"620fffff51", 50_000); }
    function test_memoryBeyondTheLimit() public { halts(hex"630fffffff51", 50_000); }
    function test_offsetBeyond64Bits() public { halts(hex"5f1951", 50_000); }
    function test_returnDataOutOfRange() public { halts(hex"60015f5f3e", 50_000); }
    function test_storeOnAStipend() public { halts(hex"5f5f55", 2300); }
    function test_staticStore() public { haltsInAStaticCall(hex"5f5f55"); }
    function test_staticTransientStore() public { haltsInAStaticCall(hex"5f5f5d"); }
    function test_staticLog() public { haltsInAStaticCall(hex"5f5fa0"); }

    function test_mustFail_invalidInstruction() public pure { assembly { invalid() } }
    function test_mustFail_memoryBeyondTheGas() public pure { assembly { mstore(0x4000000, 1) } }
    function test_mustFail_memoryBeyondTheLimit() public pure { assembly { mstore(0x10000000, 1) } }
    function test_mustFail_offsetBeyond64Bits() public pure { assembly { mstore(not(0), 1) } }
    function test_mustFail_returnDataOutOfRange() public pure { assembly { returndatacopy(0, 0, 1) } }

    function test_mustFail_endlessRecursion() public {
        test_mustFail_endlessRecursion();
    }

    function test_callsStopWhenGasDoes() public {
        vm.etch(TARGET, hex"5f546001015f555f5f5f5f5f305af1");
        (bool success,) = TARGET.call{gas: 1_000_000}("");
        require(success);
    }

    function test_creationFaults() public {
        bytes[4] memory codes = [bytes(hex"60ef5f5360015ff3"), hex"fe", hex"5f5ffd", hex"6160005ff3"];
        for (uint256 i; i < codes.length; i++) require(this.deploy{gas: 200_000}(codes[i], 0) == address(0));
        require(this.deploy(hex"00", 1) != address(0));
        require(this.deploy{gas: 200_000}(hex"00", 1) == address(0));
    }

    function deploy(bytes memory code, uint256 salt) external returns (address made) {
        assembly { made := create2(0, add(code, 32), mload(code), salt) }
    }
}
