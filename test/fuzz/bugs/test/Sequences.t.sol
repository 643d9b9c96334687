// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

// Every invariant here can be broken. A suite's name gives the least number of calls that it takes.

import {vm} from "./Vm.sol";

interface Breakable {
    function isBroken() external view returns (bool);
}

abstract contract Sequence {
    Breakable subject;

    function invariant_holds() public view {
        require(!subject.isBroken());
    }
}

/// One wrong code undoes all progress, and the same comparison checks every code.
contract Lock is Breakable {
    uint256 stage;

    function enter(uint256 code) external {
        stage = code == uint256(keccak256(abi.encode(stage))) % 1e12 ? stage + 1 : 0;
    }

    function isBroken() external view returns (bool) {
        return stage == 5;
    }
}

contract Shortest5Lock is Sequence {
    constructor() {
        subject = new Lock();
    }
}

contract Ratchet is Breakable {
    uint256 height;

    function up() external {
        height++;
    }

    function down() external {
        if (height > 0) height--;
    }

    function fall() external {
        height = 0;
    }

    function isBroken() external view returns (bool) {
        return height >= 40;
    }
}

contract Shortest40Ratchet is Sequence {
    constructor() {
        subject = new Ratchet();
    }
}

contract Total is Breakable {
    uint256 total;

    function add(uint32 amount) external {
        total += amount;
    }

    function isBroken() external view returns (bool) {
        return total == 6_000_000_007;
    }
}

contract Shortest2Total is Sequence {
    constructor() {
        subject = new Total();
    }
}

/// The id of a ticket is a key of a mapping, which no comparison shows.
contract Tickets is Breakable {
    event Issued(bytes32 id);

    mapping(bytes32 => uint256) uses;
    uint256 count;
    bool public isBroken;

    function issue() external {
        bytes32 id = keccak256(abi.encode(msg.sender, count++));
        uses[id] = 1;
        emit Issued(id);
    }

    function redeem(bytes32 id) external {
        require(uses[id] > 0);
        if (++uses[id] == 3) isBroken = true;
    }
}

contract Shortest3Tickets is Sequence {
    constructor() {
        subject = new Tickets();
    }
}

contract Handover is Breakable {
    address owner = address(uint160(uint256(keccak256("owner"))));
    address heir;
    bool hasChangedHands;
    bool public isBroken;

    function propose(address next) external {
        require(msg.sender == owner && next != owner);
        heir = next;
    }

    function accept() external {
        require(msg.sender == heir);
        (owner, hasChangedHands) = (heir, true);
    }

    function setFee(uint256 fee) external {
        require(msg.sender == owner);
        if (hasChangedHands && fee > 9_999_990 && fee < 10_000_000) isBroken = true;
    }
}

contract Shortest3Handover is Sequence {
    constructor() {
        subject = new Handover();
    }
}

contract Bank is Breakable {
    mapping(address => uint256) held;
    mapping(address => uint256) deposits;
    bool public isBroken;

    function deposit(uint64 amount) external {
        require(amount > 1e9);
        held[msg.sender] += amount - 1234;
        deposits[msg.sender]++;
    }

    function withdraw(uint256 amount) external {
        held[msg.sender] -= amount;
        if (held[msg.sender] == 0 && deposits[msg.sender] >= 3) isBroken = true;
    }
}

contract Shortest4Bank is Sequence {
    constructor() {
        subject = new Bank();
    }
}

contract Auction is Breakable {
    uint256 end;
    bool public isBroken;

    function open(uint16 duration) external {
        require(end < block.timestamp && duration >= 3600);
        end = block.timestamp + duration;
    }

    function wait(uint32 time) external {
        vm.warp(block.timestamp + (time % 1 days));
    }

    function bid() external {
        if (block.timestamp == end) isBroken = true;
    }
}

contract Shortest3Auction is Sequence {
    constructor() {
        subject = new Auction();
    }
}

contract Child {
    Parent immutable parent = Parent(msg.sender);

    function poke(uint256 x) external {
        if (x == 0xc0ffee0000 + uint160(address(this)) % 1000) parent.report();
    }
}

contract Parent is Breakable {
    mapping(address => bool) isChild;
    bool public isBroken;

    function spawn() external {
        isChild[address(new Child())] = true;
    }

    function report() external {
        // The child's address is also a possible sender, but then it is the origin too.
        if (isChild[msg.sender] && msg.sender != tx.origin) isBroken = true;
    }
}

contract Shortest2Parent is Sequence {
    constructor() {
        subject = new Parent();
    }
}
