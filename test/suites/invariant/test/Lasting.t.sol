// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

// What lasts from one call of a sequence to the next. Each invariant fails if its effect has lasted.

interface Cheats {
    struct Log {
        bytes32[] topics;
        bytes data;
        address emitter;
    }

    function assume(bool) external pure;
    function chainId(uint256) external;
    function coinbase(address) external;
    function deal(address, uint256) external;
    function etch(address, bytes calldata) external;
    function expectCall(address, bytes calldata) external;
    function expectEmit() external;
    function fee(uint256) external;
    function getEvmVersion() external pure returns (string memory);
    function getLabel(address) external view returns (string memory);
    function getNonce(address) external view returns (uint64);
    function getRecordedLogs() external returns (Log[] memory);
    function isPersistent(address) external view returns (bool);
    function label(address, string calldata) external;
    function load(address, bytes32) external view returns (bytes32);
    function makePersistent(address) external;
    function mockCall(address, bytes calldata, bytes calldata) external;
    function readCallers() external returns (uint8, address, address);
    function recordLogs() external;
    function roll(uint256) external;
    function setBlockhash(uint256, bytes32) external;
    function setEvmVersion(string calldata) external;
    function setNonce(address, uint64) external;
    function snapshotState() external returns (uint256);
    function startPrank(address) external;
    function store(address, bytes32, bytes32) external;
    function txGasPrice(uint256) external;
    function warp(uint256) external;
}

Cheats constant cheats = Cheats(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
address constant ANN = address(0xA11);
address constant MOCKED = address(0xB0B);

enum Ending {
    Return,
    Revert,
    Halt,
    Discard
}

contract Meddler {
    event Meddled();

    Ending immutable ending;

    constructor(Ending chosen) {
        ending = chosen;
    }

    function idle() external {}

    function meddle() external {
        cheats.deal(ANN, 7);
        cheats.setNonce(ANN, 7);
        cheats.store(ANN, 0, "x");
        cheats.etch(ANN, hex"00");
        cheats.warp(7);
        cheats.fee(7);
        cheats.txGasPrice(7);
        cheats.chainId(7);
        cheats.setBlockhash(0, "x");
        cheats.setEvmVersion("cancun");
        cheats.label(ANN, "Ann");
        cheats.mockCall(MOCKED, "", "mocked");
        cheats.makePersistent(ANN);
        cheats.snapshotState();
        cheats.recordLogs();
        emit Meddled();
        cheats.startPrank(ANN);
        if (ending == Ending.Halt) assembly { return(0, not(0)) }
        cheats.assume(ending != Ending.Discard);
        require(ending == Ending.Return);
    }
}

abstract contract Lasting {
    constructor(Ending ending) {
        new Meddler(ending);
    }

    function invariant_accounts() public view {
        bool isUntouched = ANN.balance + cheats.getNonce(ANN) + ANN.code.length == 0;
        require(isUntouched && cheats.load(ANN, 0) == 0, "lasted");
    }

    function invariant_timestamp() public view {
        require(block.timestamp != 7, "lasted");
    }

    function invariant_baseFee() public view {
        require(block.basefee != 7, "lasted");
    }

    function invariant_gasPrice() public view {
        require(tx.gasprice != 7, "lasted");
    }

    function invariant_chainId() public view {
        require(block.chainid != 7, "lasted");
    }

    function invariant_blockHash() public view {
        require(blockhash(0) != "x", "lasted");
    }

    function invariant_hardfork() public pure {
        require(bytes6(bytes(cheats.getEvmVersion())) != "cancun", "lasted");
    }

    function invariant_label() public view {
        require(bytes(cheats.getLabel(ANN)).length != 3, "lasted");
    }

    function invariant_mock() public {
        (, bytes memory answer) = MOCKED.call("");
        require(answer.length == 0, "lasted");
    }

    function invariant_persistence() public view {
        require(!cheats.isPersistent(ANN), "lasted");
    }

    function invariant_snapshot() public {
        require(cheats.snapshotState() == 0, "lasted");
    }

    function invariant_recordedLogs() public {
        require(cheats.getRecordedLogs().length == 0, "lasted");
    }

    function invariant_prank() public {
        (uint8 mode,,) = cheats.readCallers();
        require(mode == 0, "lasted");
    }
}

contract AfterReturn is Lasting(Ending.Return) {}

contract AfterRevert is Lasting(Ending.Revert) {}

contract AfterHalt is Lasting(Ending.Halt) {}

/// forge-config: default.invariant.depth = 3
contract AfterDiscard is Lasting(Ending.Discard) {}

contract Till {
    address immutable spender = msg.sender;

    function pay() external payable {
        require(msg.sender == spender, "stranger");
        require(msg.value % 2 == 0, "odd");
    }
}

contract Spender {
    Till public till = new Till();
    uint256 public dealt;

    function pay(uint8 amount) external {
        cheats.deal(address(this), address(this).balance + amount);
        dealt += amount;
        till.pay{value: amount}();
    }
}

contract Books {
    Spender spender = new Spender();

    function invariant_etherAddsUp() public view {
        require(address(spender).balance + address(spender.till()).balance == spender.dealt());
    }
}

/// The first call leaves an expectation behind, and later ones count themselves if they succeed.
contract Expecter {
    uint256 public count;

    function go() external {
        if (block.number == 1) {
            cheats.roll(2);
            cheats.expectCall(ANN, "never");
            revert();
        }
        count++;
    }
}

contract Expectation {
    Expecter expecter = new Expecter();

    function invariant_holds() public view {
        require(expecter.count() == 0, "a later call succeeded");
    }
}

contract Refuser {
    function go() external {
        revert();
    }
}

/// A reverted call takes back the deals of `setUp`, and that lasts for its sender.
contract DealtSender {
    function setUp() public {
        new Refuser();
        cheats.deal(ANN, 7);
    }

    function targetSenders() public pure returns (address[] memory senders) {
        senders = new address[](1);
        senders[0] = ANN;
    }

    function invariant_holds() public pure {}

    function afterInvariant() public view {
        require(ANN.balance == 7, "taken back");
    }
}

/// Its first call leaves an `expectEmit` unmet, and with that all the others fail.
contract Promiser {
    function go() external {
        if (block.number == 1) cheats.expectEmit();
        cheats.roll(2);
    }
}

contract UnmetEmit {
    Promiser promiser = new Promiser();

    function invariant_holds() public view {}

    function afterInvariant() public pure {}
}

contract Miner {
    uint256 public cost;

    function go() external {
        address coinbase = block.coinbase;
        uint256 before = gasleft();
        require(coinbase.balance == 0);
        cost = before - gasleft();
        cheats.coinbase(ANN);
    }
}

/// Calls start with the coinbase of `setUp` warm, not with the present one.
contract WarmCoinbase {
    Miner miner = new Miner();

    function invariant_holds() public view {
        require(miner.cost() < 2600, "cold");
    }
}
