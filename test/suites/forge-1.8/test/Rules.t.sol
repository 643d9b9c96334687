// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Base, Vm} from "./Base.sol";
import {Deploy} from "../script/Deploy.s.sol";
import {Box, Doubling, Witness} from "../src/Parts.sol";

contract Failing {
    constructor(bool fails) {
        require(!fails, "asked to");
    }

    function halt() external pure {
        assembly {
            invalid()
        }
    }

    function fail() external pure {
        revert("failed");
    }

    function pass() external {}
}

contract Nesting {
    constructor() {
        new Failing(true);
    }
}

contract Mortal {
    function die() external {
        selfdestruct(payable(msg.sender));
    }
}

contract Transient {
    function swap(uint256 value) external returns (uint256 old) {
        assembly {
            old := tload(0)
            tstore(0, value)
        }
    }
}

/// Each test is named after a rule, and ends differently without it.
contract RulesTest is Base {
    struct Corners {
        uint256[2] corners;
        string shape;
    }

    address constant HISTORY = 0x0000F90827F1C53a10cb7A02335B175320002935;
    address constant FACTORY = 0x4e59b44847b379578588920cA78FbF26c0B4956C;

    Box box = new Box();
    Witness witness = new Witness();
    Failing failing = new Failing(false);

    function test_isolatesByDefault() public {
        Transient holder = new Transient();
        holder.swap(1);
        assertEq(holder.swap(2), 0);
    }

    function priceOfP256() external returns (uint256) {
        // A call that may write is isolated, and so begins a transaction.
        vm.roll(block.number);
        (bool success,) = address(0x100).staticcall("");
        require(success);
        return vm.lastCallGas().gasTotalUsed;
    }

    function test_reportsStateGas() public {
        this.priceOfP256();
        (, bytes memory gas) = address(vm).staticcall(abi.encodeCall(vm.lastCallGas, ()));
        assertEq(gas.length, 6 * 32);
    }

    function test_hasBscP256() public {
        vm.chainId(56);
        vm.warp(1_718_863_499);
        assertEq(this.priceOfP256(), 0);
        vm.warp(1_718_863_500);
        assertEq(this.priceOfP256(), 3450);
        vm.chainId(97);
        vm.warp(1_774_319_400);
        assertEq(this.priceOfP256(), 6900);
        vm.warp(1_774_319_399);
        assertEq(this.priceOfP256(), 3450);
        // The test's own transaction began on another chain.
        (bool success,) = address(0x100).staticcall("");
        assertEq(success ? vm.lastCallGas().gasTotalUsed : 0, 6900);
    }

    function embedsBox(bytes memory code) private view returns (bool) {
        return vm.contains(vm.toString(code), vm.replace(vm.toString(address(box).code), "0x", ""));
    }

    function test_linksDynamicallyByDefault() public {
        new Box();
        assertFalse(embedsBox(address(this).code));
    }

    function test_deploysLibrariesByCreate2() public view {
        bytes32 hash = keccak256(vm.getCode("Parts.sol:Doubling"));
        assertEq(address(Doubling), vm.computeCreate2Address(0, hash, FACTORY));
        assertEq(Doubling.twice(4), 8);
    }

    /// forge-config: default.isolate = true
    function test_keepsCheatedFees() public {
        vm.fee(7);
        vm.txGasPrice(9);
        uint256 snapshot = vm.snapshotState();
        uint256 balance = tx.origin.balance;
        vm.fee(70);
        vm.txGasPrice(90);
        vm.blobhashes(new bytes32[](2));
        this.expectFees(70, 90);
        vm.revertToState(snapshot);
        this.expectFees(7, 9);
        assertEq(vm.getBlobhashes().length, 0);
        assertEq(tx.origin.balance, balance);

        this.setBlob("blob");
        (,, bytes32 hash) = witness.fees();
        assertEq(hash, "blob");
    }

    function expectFees(uint256 baseFee, uint256 gasPrice) external {
        assertEq(block.basefee, baseFee);
        assertEq(tx.gasprice, gasPrice);
        box.fill(1);
    }

    function setBlob(bytes32 hash) external {
        bytes32[] memory hashes = new bytes32[](1);
        hashes[0] = hash;
        vm.blobhashes(hashes);
    }

    function test_deploysWithOrigin() public {
        assertEq(Witness(vm.deployCode("Parts.sol:Witness")).origin(), tx.origin);
    }

    /// forge-config: default.isolate = true
    function test_remembersCreations() public {
        Mortal mortal = new Mortal();
        mortal.die();
        new Failing(false).pass();
        (, bytes memory output) = address(this).call(abi.encodeCall(this.sizeOf, (address(mortal))));
        assertEq(uint256(bytes32(output)), 0);
    }

    function sizeOf(address account) external view returns (uint256) {
        return account.code.length;
    }

    function test_dumpsInCreationOrder() public {
        address[] memory created = new address[](4);
        for (uint256 i; i < created.length; i++) {
            created[i] = address(new Mortal());
        }
        vm.dumpState("cache/dump.json");
        string[] memory keys = vm.parseJsonKeys(vm.readFile("cache/dump.json"), "$");
        for (uint256 i; i < created.length; i++) {
            assertEq(vm.parseAddress(keys[i]), created[i]);
        }
    }

    function historyOf(uint256 number) private view returns (bytes32) {
        (bool success, bytes memory output) = HISTORY.staticcall(abi.encode(number));
        require(success && output.length == 32, "no history");
        return bytes32(output);
    }

    function test_hasBlockHistory() public {
        vm.roll(9000);
        assertEq(historyOf(8999), blockhash(8999));
        assertEq(historyOf(1000), keccak256("1000"));
        vm.setBlockhash(1000, "given");
        assertEq(historyOf(1000), "given");
        assertEq(vm.load(HISTORY, bytes32(uint256(8192 % 8191))), keccak256("8192"));
        vm.etch(HISTORY, hex"00");
        assertEq(vm.load(HISTORY, bytes32(uint256(1000))), 0);
    }

    function test_loadsFromPrecompiles() public view {
        assertEq(vm.load(address(1), 0), 0);
    }

    function test_settlesArbitrarySlots() public {
        vm.setArbitraryStorage(address(box), true);
        vm.store(address(box), 0, bytes32(uint256(5)));
        require(box.amount() == 5, "it has been overwritten");
    }

    /// forge-config: default.isolate = false
    function test_recordsWithoutWarming() public {
        vm.startStateDiffRecording();
        box.amount();
        assertGt(vm.lastCallGas().gasTotalUsed, 2100);
    }

    function test_recordsLinkedLibraries() public {
        vm.startStateDiffRecording();
        Vm.AccountAccess[] memory accesses = vm.stopAndReturnStateDiff();
        assertEq(accesses.length, 2);
        assertEq(accesses[0].account, FACTORY);
        assertEq(accesses[1].account, address(Doubling));
        vm.startStateDiffRecording();
        assertEq(vm.stopAndReturnStateDiff().length, 0);
    }

    function createAndRevert() external {
        new Failing(false);
        revert();
    }

    function test_omitsRevertedNonces() public {
        vm.startStateDiffRecording();
        vm.stopAndReturnStateDiff();
        try this.createAndRevert() {} catch {}
        assertEq(vm.getStateDiffJson(), "{}");
    }

    function test_matchesEvmErrors() public {
        vm.expectRevert("EvmError: InvalidFEOpcode");
        failing.halt{gas: 100_000}();
    }

    function test_blamesInnermostFailure() public {
        address outer = vm.computeCreateAddress(address(this), vm.getNonce(address(this)));
        vm.expectRevert(vm.computeCreateAddress(outer, 1));
        new Nesting();
    }

    /// forge-config: default.allow_internal_expect_revert = true
    function test_awaitsInternalRevert() public {
        vm.expectRevert("later");
        failing.pass();
        revert("later");
    }

    function test_namesMismatchedEvents() public {
        vm.expectEmit();
        emit Box.Filled(address(this), 1);
        box.fill(2);
    }

    event Filled(address by, uint256 amount);

    function test_countsMismatchedTopics() public {
        vm.expectEmit();
        emit Filled(address(this), 1);
        box.fill(1);
    }

    function test_skipsAfterRevert() public {
        try failing.fail() {} catch {}
        vm.skip(true, "after a revert");
    }

    function test_infersFixedArrays() public pure {
        Corners memory parsed = abi.decode(vm.parseJson('{"corners": [3, 4], "shape": "kite"}'), (Corners));
        assertEq(parsed.corners[0], 3);
        assertEq(parsed.corners[1], 4);
        assertEq(parsed.shape, "kite");
    }

    function test_findsArtifactsByProfile() public view {
        assertEq(vm.getCode("Parts.sol:Box:default"), vm.getCode("Parts.sol:Box"));
    }

    function test_refusesHardenedIndexes() public {
        string memory mnemonic = "test test test test test test test test test test test junk";
        refuses(abi.encodeWithSignature("deriveKey(string,uint32)", mnemonic, 1 << 31), "already sets harden bit");
    }

    function test_release() public view {
        assertTrue(vm.foundryVersionAtLeast("1.8.0"));
    }
}

contract ScriptTest is Base {
    /// Neither would compile with a cheatcode in place of `creationCode`.
    modifier withCode() {
        require(type(Box).creationCode.length > 0);
        _;
    }

    function codeSize() private pure withCode returns (uint256) {
        return type(Box).creationCode.length;
    }

    function test_linksSparingly() public {
        assertEq(codeSize(), vm.getCode("Parts.sol:Box").length);
        Deploy script = new Deploy();
        string memory code = vm.replace(vm.toString(address(script.run()).code), "0x", "");
        assertTrue(vm.contains(vm.toString(address(script).code), code));
    }
}

contract Halting is Base {
    function pass() external {}

    function dealAndHalt() external {
        vm.deal(msg.sender, 1);
        assembly {
            mstore(not(0), 1)
        }
    }
}

contract HaltsTest is Base {
    Halting halting;

    function setUp() public {
        halting = new Halting();
        targetContract(address(halting));
        targetSender(address(0xbeef));
    }

    function readNothing() external view {
        Box(address(0xbeef)).amount();
    }

    /// forge 1.7.1 traces it, since its suite has an invariant.
    function test_keepsEmptyReverts() public {
        (, bytes memory output) = address(this).call(abi.encodeCall(this.readNothing, ()));
        require(output.length == 0, "it has been given a reason");
    }

    /// forge-config: default.invariant.runs = 1
    /// forge-config: default.invariant.depth = 40
    function invariant_undoesHalts() public view {
        require(address(0xbeef).balance == 0, "the deal has been kept");
    }
}
