// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import "./Base.sol";

contract Everything is Witnesses {}

contract TargetContracts is Witnesses {
    function targetContracts() public view returns (address[] memory) {
        return only(address(single));
    }
}

contract ExcludeContracts is Witnesses {
    function excludeContracts() public view returns (address[] memory) {
        return only(address(single));
    }
}

contract TargetSelectors is Witnesses {
    function targetSelectors() public view returns (Selectors[] memory) {
        return only(address(pair), Pair.left.selector);
    }
}

contract SelectorsOfUnlistedContract is TargetSelectors {
    function targetContracts() public view returns (address[] memory) {
        return only(address(single));
    }
}

contract ExcludeSelectors is Witnesses {
    function excludeSelectors() public view returns (Selectors[] memory) {
        return only(address(pair), Pair.left.selector);
    }
}

contract ExcludeSelectorsOfExcludedContract is ExcludeSelectors {
    function excludeContracts() public view returns (address[] memory) {
        return only(address(pair));
    }
}

contract TargetAndExcludeSameSelector is ExcludeSelectors {
    function targetSelectors() public view returns (Selectors[] memory) {
        return only(address(pair), Pair.left.selector);
    }
}

contract TargetArtifacts is Witnesses {
    function targetArtifacts() public pure returns (string[] memory) {
        return only(string("test/Base.sol:Single"));
    }
}

contract ExcludeArtifacts is Witnesses {
    function excludeArtifacts() public pure returns (string[] memory) {
        return only(string("Pair"));
    }
}

contract TargetArtifactSelectors is ExcludeArtifacts {
    function targetArtifactSelectors() public pure returns (ArtifactSelectors[] memory list) {
        list = new ArtifactSelectors[](1);
        list[0] = ArtifactSelectors("Pair", only(Pair.right.selector));
    }
}

interface Lefty {
    function left() external;
}

contract TargetInterfaces is Witnesses {
    function targetInterfaces() public view returns (Interfaces[] memory list) {
        list = new Interfaces[](1);
        list[0] = Interfaces(address(pair), only(string("Lefty")));
    }
}

contract TargetItself {
    bool isPoked;
    uint256 setUps;

    function setUp() public {
        setUps++;
    }

    function poke() public {
        isPoked = true;
    }

    function targetContracts() public view returns (address[] memory) {
        return only(address(this));
    }

    function invariant_poke() public view {
        require(!isPoked, "poke was called");
    }

    function invariant_setUpIsReserved() public view {
        require(setUps == 1);
    }
}

contract Factory {
    Single public made;

    function make() external {
        if (address(made) == address(0)) made = new Single();
    }
}

contract CreatedAlongTheWay {
    Factory factory = new Factory();

    function invariant_touch() public view {
        Single made = factory.made();
        require(address(made) == address(0) || !made.isTouched(), "touch was called");
    }
}

contract CreatedButNotListed is CreatedAlongTheWay {
    function targetContracts() public view returns (address[] memory) {
        return only(address(factory));
    }
}

contract CreatedButExcluded is CreatedAlongTheWay {
    function excludeArtifacts() public pure returns (string[] memory) {
        return only(string("Single"));
    }
}

contract Etched {
    Single constant single = Single(address(0xC0FFEE));

    function setUp() public {
        vm.etch(address(single), type(Single).runtimeCode);
        single.isTouched();
    }

    function invariant_touch() public view {
        require(!single.isTouched(), "touch was called");
    }
}

contract Reader {
    function read() external {
        Single(address(0xC0FFEE)).isTouched();
    }
}

contract EtchedAndReachedByATarget is Etched {
    Reader reader = new Reader();
}

contract Visitors {
    address public last;
    address public origin;

    function visit() external {
        (last, origin) = (msg.sender, tx.origin);
    }
}

contract TargetSenders {
    Visitors visitors = new Visitors();

    function targetSenders() public pure returns (address[] memory list) {
        list = new address[](3);
        (list[0], list[1], list[2]) = (address(0xA11CE), address(0xB0B), address(0xCA401));
    }

    function excludeSenders() public pure returns (address[] memory) {
        return only(address(0xCA401));
    }

    function invariant_onlyListed() public view {
        address last = visitors.last();
        require(last == address(0) || last == address(0xA11CE) || last == address(0xB0B));
    }

    function invariant_senderIsOrigin() public view {
        require(visitors.last() == visitors.origin());
    }

    function invariant_bob() public view {
        require(visitors.last() != address(0xB0B), "Bob called");
    }
}

contract ExcludeSenders {
    Visitors visitors = new Visitors();

    function excludeSenders() public pure returns (address[] memory) {
        return only(address(0xCA401));
    }

    function invariant_neverExcluded() public view {
        address last = visitors.last();
        require(last != address(0xCA401) && last != address(vm) && last != address(1));
    }
}
