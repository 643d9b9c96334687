// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface Vm {
    function addr(uint256) external pure returns (address);
    function assertTrue(bool) external pure;
    function assume(bool) external pure;
    function randomUint() external view returns (uint256);
    function sign(uint256, bytes32) external pure returns (uint8, bytes32, bytes32);
    function skip(bool, string calldata) external;
    function store(address, bytes32, bytes32) external;
    function warp(uint256) external;
}

Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

/// Solidity refuses dirty padding, and encodes what it has decoded in the one canonical way.
contract Encoding {
    struct Inner {
        string name;
        int24[2] ticks;
    }

    struct Outer {
        Inner[] inners;
        bytes3 tag;
        bytes data;
    }

    function test_scalars(uint8 a, int8 b, int200 c, bool d, address e, bytes1 f, bytes31 g) public pure {
        require(keccak256(msg.data[4:]) == keccak256(abi.encode(a, b, c, d, e, f, g)));
    }

    function test_nested(Outer memory outer, uint16[2][] memory pairs, string[2] memory names) public pure {
        require(keccak256(msg.data[4:]) == keccak256(abi.encode(outer, pairs, names)));
    }

    function test_function(function() external callback) public pure {
        require(keccak256(msg.data[4:]) == keccak256(abi.encode(callback)));
    }
}

contract Refuser {
    function refuse() external pure {
        revert("refused");
    }
}

contract Verdicts {
    Refuser refuser = new Refuser();
    uint256 runs;

    function test_eachRunStartsAnew(uint256) public {
        require(++runs == 1 && block.timestamp == 1);
        vm.warp(2);
    }

    function test_reverts(uint256 x) public pure {
        require(x < 1000, "too large");
    }

    function test_setsTheFlag(uint256 x) public {
        if (x >= 1000) vm.store(address(vm), "failed", bytes32(uint256(1)));
    }

    function test_assumes(uint256 x) public pure {
        vm.assume(x % 2 == 0);
        require(x % 2 == 0);
    }

    /// forge-config: default.fuzz.max_test_rejects = 20
    function test_assumesTooMuch(uint256) public pure {
        vm.assume(false);
    }

    function test_skips(uint256) public {
        vm.skip(true, "not today");
    }

    function test_randomCheatcodesVary(bool) public view {
        require(vm.randomUint() % 4 != 0, "drawn");
    }

    /// forge-config: default.fuzz.fail_on_revert = false
    function test_excusesTheCodeUnderTest(uint256) public view {
        refuser.refuse();
    }

    /// forge-config: default.fuzz.fail_on_revert = false
    function test_excusesNoAssertion(uint256) public pure {
        vm.assertTrue(false);
    }

    /// forge-config: default.fuzz.fail_on_revert = false
    function test_excusesNoRevertOfItsOwn(uint256) public pure {
        revert("its own");
    }
}

contract Fixtures {
    bytes32 immutable HASH = keccak256(abi.encode(keccak256(abi.encode(keccak256("secret")))));
    bytes32[] public fixtureWord = [keccak256("secret")];

    function test_supplied(bytes32 word) public view {
        require(keccak256(abi.encode(keccak256(abi.encode(word)))) != HASH, "guessed");
    }
}

/// Each of these has a counterexample that nobody could come by, and that guidance leaves alone.
contract FairAssumptions {
    Refuser refuser = new Refuser();

    function test_notTheSigner(address who, bytes32 digest) public pure {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(0xA11CE, keccak256("another digest"));
        require(ecrecover(digest, v, r, s) != who || who == address(0));
    }

    function test_notTheOwnerOfAKey(address who, uint64 key) public pure {
        require(who != vm.addr(uint256(keccak256(abi.encode(key))) >> 1));
    }

    function test_notAContractMadeLater(address who, bytes32 salt) public {
        require(who != address(new Refuser{salt: salt}()));
    }
}
