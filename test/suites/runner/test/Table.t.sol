// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base} from "../src/Base.sol";

contract TableTest is Base {
    struct Case {
        uint256 input;
        string name;
    }

    uint256[] public fixtureAmount = [2, 5];
    bool[] public fixture_isSmall = [true, false];
    uint256[] public fixtureThree = [1, 2, 3];
    uint256[] public fixtureNone;
    uint256 calls;

    function fixtureCases() public pure returns (Case[] memory cases) {
        cases = new Case[](2);
        cases[0] = Case(1, "one");
        cases[1] = Case(2, "two");
    }

    function table_rows(uint256 amount, bool _isSmall) public {
        require(_isSmall == (amount < 3) && calls++ == 0);
    }

    function table_failsOnLastRow(Case memory cases) public pure {
        require(cases.input == 1, cases.name);
    }

    function table_skips(uint256 amount) public {
        vm.skip(amount == 5, "five");
    }

    function table_noParameter() public pure {}

    function table_noFixture(uint256 unknown) public pure {}

    function table_emptyFixture(uint256 none) public pure {}

    function table_noSecondFixture(uint256 amount, uint256 unknown) public pure {}

    function table_unevenFixtures(uint256 amount, uint256 three) public pure {}
}
