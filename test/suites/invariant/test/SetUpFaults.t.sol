// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import "./Base.sol";

abstract contract Holds {
    function invariant_holds() public view {}
}

contract NoTargets is Holds {}

contract UnknownArtifact is Holds {
    function targetArtifacts() public pure returns (string[] memory) {
        return only(string("Nowhere"));
    }
}

contract UnknownArtifactSelector is Holds {
    function targetArtifactSelectors() public pure returns (ArtifactSelectors[] memory list) {
        list = new ArtifactSelectors[](1);
        list[0] = ArtifactSelectors("Pair", only(bytes4(0x12345678)));
    }
}

contract UnknownSelector is Holds {
    Pair pair = new Pair();

    function targetSelectors() public view returns (Selectors[] memory) {
        return only(address(pair), 0x12345678);
    }
}

contract UnknownAddress is Holds {
    function excludeSelectors() public pure returns (Selectors[] memory) {
        return only(address(0xC0FFEE), 0x12345678);
    }
}

contract AtTheStart {
    Pair pair = new Pair();

    function invariant_reverts() public pure {
        revert("never held");
    }

    function invariant_revertsWithoutData() public pure {
        revert();
    }

    function invariant_setsTheFlag() public {
        vm.store(address(vm), "failed", bytes32(uint256(1)));
    }

    function invariant_takesAnArgument(uint256) public pure {}

    function invariant_skipped() public {
        vm.skip(true, "not today");
    }
}
