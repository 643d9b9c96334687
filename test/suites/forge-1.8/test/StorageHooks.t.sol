// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Base} from "./Base.sol";

contract Ledger {
    uint256 public total = 3;
    mapping(address => mapping(uint256 => uint256)) public entries;

    function setTotal(uint256 value) external {
        total = value;
    }

    function enter(address owner, uint256 id, uint256 value) external {
        entries[owner][id] = value;
    }

    /// What the last call returned has to outlast a callback.
    function echoAroundLoad() external view returns (uint256 size, uint256 word) {
        this.entries(address(0), 0);
        assembly {
            word := sload(0)
            size := returndatasize()
            returndatacopy(0, 0, 32)
            word := add(word, mload(0))
        }
    }
}

contract StorageHooksTest is Base {
    Ledger ledger = new Ledger();
    bytes heard;

    function onLoad(address account, bytes32 slot, bytes32 value) external returns (uint256, uint256) {
        heard = abi.encode(msg.sender, account, slot, value);
        return (100, 200);
    }

    function onStore(address account, bytes32 slot, bytes32 old, bytes32 value) external {
        require(uint256(value) != 13, "unlucky");
        heard = abi.encode(account, slot, old, value, ledger.total());
    }

    function onEntry(address, bytes32, bytes32 root, bytes32[] calldata keys, bytes32 old, bytes32 value) external {
        heard = abi.encode(root, abi.encodePacked(keys), old, value);
    }

    function test_loadHook() public {
        vm.registerSloadHook(address(ledger), this.onLoad.selector);
        (uint256 size, uint256 word) = ledger.echoAroundLoad();
        assertEq(abi.encode(size, word), abi.encode(32, 3));
        assertEq(heard, abi.encode(vm, ledger, 0, 3));
    }

    function test_storeHook() public {
        vm.registerSstoreHook(address(ledger), this.onStore.selector);
        ledger.setTotal(4);
        assertEq(heard, abi.encode(ledger, 0, 3, 4, 4));
        vm.expectRevert("unlucky");
        ledger.setTotal(13);
        assertEq(ledger.total(), 4);
    }

    function test_aCallbackCostsNothing() public {
        Ledger other = new Ledger();
        Ledger watched = new Ledger();
        vm.registerSstoreHook(address(watched), this.onStore.selector);
        other.setTotal(4);
        uint256 usual = vm.lastCallGas().gasTotalUsed;
        watched.setTotal(4);
        assertEq(vm.lastCallGas().gasTotalUsed, usual);
        // The callback has read this slot, which must not have warmed it.
        ledger.total();
        assertGt(vm.lastCallGas().gasTotalUsed, 2100);
    }

    function test_mappingHook() public {
        vm.registerMappingSstoreHook(address(ledger), bytes32(uint256(1)), this.onEntry.selector);
        ledger.setTotal(4);
        assertEq(heard, "");
        ledger.enter(address(7), 8, 9);
        assertEq(heard, abi.encode(1, abi.encode(7, 8), 0, 9));
        refuses(abi.encodeCall(vm.registerSstoreHook, (address(ledger), 0)), "mapping SSTORE hooks already exist");
    }
}

contract Ghost is Base {
    Ledger public ledger = new Ledger();
    uint256 public total = 3;

    constructor() {
        // Under forge 1.7.1 it is then the invariant that fails, and not `setUp`.
        try vm.registerSstoreHook(address(ledger), Ghost.follow.selector) {} catch {}
    }

    function follow(address, bytes32, bytes32, bytes32 value) external {
        total = uint256(value);
    }

    function setTotal(uint256 value) external {
        ledger.setTotal(value);
    }
}

contract CallbackTargetsTest is Base {
    Ghost ghost;

    function setUp() public {
        ghost = new Ghost();
        targetContract(address(ghost));
    }

    /// forge-config: default.invariant.runs = 4
    /// forge-config: default.invariant.depth = 20
    function invariant_onlyTheHookCallsItsCallback() public view {
        assertEq(ghost.total(), ghost.ledger().total());
    }

    /// forge-config: default.invariant.runs = 4
    /// forge-config: default.invariant.depth = 20
    /// forge-config: default.invariant.call_override = true
    function invariant_noCallbackIsOverridden() public view {
        invariant_onlyTheHookCallsItsCallback();
    }
}
