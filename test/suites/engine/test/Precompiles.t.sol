// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface Vm {
    function setEvmVersion(string calldata version) external;
}

contract PrecompilesTest {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    function run(uint160 precompile, bytes memory input) internal view returns (bytes memory) {
        (bool success, bytes memory output) = address(precompile).staticcall{gas: 1_000_000}(input);
        require(success, "the precompile failed");
        return output;
    }

    function same(bytes memory left, bytes memory right) internal pure {
        require(left.length > 0 && keccak256(left) == keccak256(right), "different outputs");
    }

    function test_hashes() public view {
        same(run(2, "abc"), hex"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
        same(run(3, "abc"), abi.encode(uint160(bytes20(hex"8eb208f7e05d987a9b044a8e98c6b087f15a0bfc"))));
        same(run(4, "abc"), "abc");
        require(run(9, abi.encodePacked(uint32(12), new bytes(208), true)).length == 64);
    }

    function test_ecrecoverOfNonsenseGivesNothing() public view {
        require(run(1, abi.encode(1, 27, 0, 1)).length == 0);
        require(run(1, abi.encode(1, 29, 1, 1)).length == 0);
        require(run(1, abi.encode(1, 27, 5, 1)).length == 0);
        require(run(1, abi.encode(1, 27, 1, type(uint256).max)).length == 0);
        require(run(1, abi.encode(0, 27, 1, 1)).length == 32);
    }

    function test_modexp() public view {
        same(run(5, abi.encode(32, 32, 32, 3, 200, 1000)), abi.encode(1));
        same(run(5, abi.encode(32, 32, 32, 3, 5, 0)), abi.encode(0));
    }

    /// forge-config: default.evm_version = "prague"
    function test_modexpWithAnExponentThatIsNotThere() public view {
        (bool success, bytes memory output) = address(5).staticcall(abi.encode(1, 2 ** 27, 1));
        require(success);
        same(output, hex"00");
    }

    function test_setEvmVersionRemovesNone() public {
        vm.setEvmVersion("shanghai");
        test_modexp();
        test_p256();
        run(0x10, abi.encode(0, 7));
    }

    function test_bn254() public view {
        same(run(6, abi.encode(1, 2, 1, 2)), run(7, abi.encode(1, 2, 2)));
        same(run(8, ""), abi.encode(1));
        same(run(8, abi.encode(1, 2, 0, 0, 0, 0)), abi.encode(1));
    }

    function test_mustFail_pointOffTheCurve() public view {
        run(6, abi.encode(1, 1, 1, 2));
    }

    /// The zero polynomial: its commitment and its proofs are the point at infinity.
    function test_pointEvaluation() public view {
        bytes memory infinity = abi.encodePacked(uint8(0xc0), new bytes(47));
        bytes32 versioned = (sha256(infinity) << 8 >> 8) | bytes32(uint256(1) << 248);
        bytes memory output = run(0x0a, abi.encodePacked(versioned, uint256(5), uint256(0), infinity, infinity));
        require(abi.decode(output, (uint256)) == 4096);
        (bool success,) = address(0x0a).staticcall{gas: 100_000}(
            abi.encodePacked(versioned, uint256(5), uint256(1), infinity, infinity)
        );
        require(!success);
    }

    function test_bls12381() public view {
        bytes memory point = run(0x10, abi.encode(0, 7));
        same(run(0x0b, bytes.concat(point, point)), run(0x0c, abi.encodePacked(point, uint256(2))));
        bytes memory twisted = run(0x11, abi.encode(0, 7, 0, 8));
        same(run(0x0d, bytes.concat(twisted, twisted)), run(0x0e, abi.encodePacked(twisted, uint256(2))));
        same(run(0x0f, bytes.concat(point, twisted)), abi.encode(0));
    }

    function test_p256() public view {
        bytes memory signed =
            hex"0202020202020202020202020202020202020202020202020202020202020202766f56793f7064bbf2fd1eb89c62dc0a411b7d18f1b6da940922c377f4f1f5bc52b2527b5e5c8bef1ac67a755311ffec5c7a0ed7379ce511f3527097ebbf01d96ff03b949241ce1dadd43519e6960e0a85b41a69a05c328103aa2bce1594ca163c4f753a55bf01dc53f6c0b0c7eee78b40c6ff7d25a96e2282b989cef71c144a";
        same(run(0x100, signed), abi.encode(1));
        signed[0] = 0;
        require(run(0x100, signed).length == 0);
    }
}

/// forge-config: default.evm_version = "cancun"
contract EarlierPrecompilesTest {
    function setUp() public {
        Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).setEvmVersion("prague");
    }

    function mappedPoint() internal view returns (bytes memory point) {
        (, point) = address(0x10).staticcall(abi.encode(0, 7));
    }

    function test_setEvmVersionAddsNone() public view {
        require(mappedPoint().length == 0);
    }

    /// forge-config: default.evm_version = "prague"
    function test_aCommentDoes() public view {
        require(mappedPoint().length == 128);
    }
}
