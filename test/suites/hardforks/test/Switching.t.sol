// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

interface Vm {
    function etch(address target, bytes calldata code) external;
    function deal(address account, uint256 balance) external;
    function setEvmVersion(string calldata version) external;
    function snapshotState() external returns (uint256);
    function revertToState(uint256 id) external returns (bool);
    function toString(uint256 value) external pure returns (string memory);
}

Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

/// Runs short programs after `setEvmVersion`. Each test reverts with the gas that each program took,
/// or with a dash for one that halted, and the tables hold what forge saw.
abstract contract Programs {
    uint160 constant FIRST = 0xc0de00;
    uint160 count;

    function add(bytes memory code) private {
        vm.deal(address(FIRST + count), 9);
        vm.etch(address(FIRST + count++), code);
    }

    function setUp() public virtual {
        add(hex"600054600054"); // SLOAD, twice
        add(hex"60f03160f031"); // BALANCE, twice
        add(hex"60f13b6000808060f23c"); // EXTCODESIZE and EXTCODECOPY
        add(hex"60f33f"); // EXTCODEHASH
        add(hex"61ffff60020a"); // EXP
        add(hex"6001600055600260005560006000556000600055"); // SSTORE of 1, 2, 0 and 0
        add(hex"60008080808060f481f160008080808060f481f1"); // CALL to a new account, twice
        add(hex"6000808080600160f582f1"); // the same with value
        add(hex"60008080808060046000f2600080808060f662fffffff4"); // DELEGATECALL with more gas than is left
        add(hex"600080808060f781fa3d"); // STATICCALL and RETURNDATASIZE
        add(hex"6001801b"); // SHL
        add(hex"60008080f03f"); // CREATE and EXTCODEHASH
        add(hex"6000808080f5"); // CREATE2
        add(hex"46"); // CHAINID
        add(hex"60f8ff"); // SELFDESTRUCT
    }

    function report() internal {
        string memory figures;
        for (uint160 at; at < count; at++) {
            address program = address(FIRST + at);
            uint256 before = gasleft();
            (bool ok,) = program.call{gas: 100_000}("");
            uint256 spent = before - gasleft();
            figures = string.concat(figures, ok ? vm.toString(spent) : "-", " ");
        }
        revert(figures);
    }
}

abstract contract Switching is Programs {
    function reportAt(string memory version) private {
        vm.setEvmVersion(version);
        report();
    }

    function test_homestead() public {
        reportAt("homestead");
    }

    function test_tangerineWhistle() public {
        reportAt("tangerineWhistle");
    }

    function test_spuriousDragon() public {
        reportAt("spuriousDragon");
    }

    function test_byzantium() public {
        reportAt("byzantium");
    }

    function test_constantinople() public {
        reportAt("constantinople");
    }

    function test_petersburg() public {
        reportAt("petersburg");
    }

    function test_istanbul() public {
        reportAt("istanbul");
    }

    function test_berlin() public {
        reportAt("berlin");
    }

    function test_cancun() public {
        reportAt("cancun");
    }

    function test_writesInTheOpenFrame() public {
        vm.setEvmVersion("petersburg");
        count = 0;
        count = 1;
        vm.setEvmVersion("london");
        count = 0;
        assembly {
            sstore(7, sload(8))
            sstore(9, balance(0xf9))
        }
        (bool ok,) = address(0xfa).call("");
        count = ok ? 1 : 2;
    }
}

contract FromByzantiumTest is Switching {}

/// forge-config: default.evm_version = "osaka"
contract FromOsakaTest is Switching {}

/// forge-config: default.evm_version = "osaka"
contract InSetUpTest is Programs {
    address constant DOOMED = address(0xdead);

    function setUp() public override {
        super.setUp();
        vm.etch(DOOMED, hex"30ff");
        vm.deal(DOOMED, 1);
        vm.setEvmVersion("petersburg");
    }

    function test_prices() public {
        report();
    }

    function test_selfDestruct() public {
        (bool ok,) = DOOMED.call("");
        revert(ok && DOOMED.balance == 0 ? "burned" : "kept");
    }
}

/// A hardfork's prices, its cap on refunds and its price of calldata come in only with the next call.
abstract contract Lagging {
    uint256 first = 1;
    uint256 second = 2;

    function clear() internal {
        first = 0;
        second = 0;
    }

    function clearAndSet(string memory version) public {
        clear();
        vm.setEvmVersion(version);
    }

    function test_lastCallSetsPetersburg() public {
        clearAndSet("petersburg");
    }

    function test_lastCallSetsLondon() public {
        clearAndSet("london");
    }

    function test_lastCallOfAnInnerCall() public {
        this.clearAndSet("berlin");
        this.clearAndSet("london");
    }

    function test_lastCallRestoresASnapshot() public {
        uint256 id = vm.snapshotState();
        vm.setEvmVersion("istanbul");
        vm.revertToState(id);
        clear();
    }
}

contract LaggingFromByzantiumTest is Lagging {}

/// forge-config: default.evm_version = "osaka"
contract LaggingFromOsakaTest is Lagging {}

/// forge-config: default.evm_version = "osaka"
contract LaggingFromSetUpTest is Lagging {
    function setUp() public {
        vm.setEvmVersion("istanbul");
    }

    function test_pricesHoldBeforeAnyCall() public {
        clear();
    }

    /// forge-config: default.evm_version = "cancun"
    function test_aCommentDoesNotUndoIt() public {
        clear();
    }
}

/// forge-config: default.evm_version = "osaka"
contract InnerPrecompilesTest {
    function map() public returns (uint256) {
        (, bytes memory point) = address(0x10).call(abi.encode(0, 7));
        return point.length;
    }

    function test_followOnlyInAnIsolatedCall() public {
        vm.setEvmVersion("cancun");
        revert(vm.toString(this.map()));
    }
}
