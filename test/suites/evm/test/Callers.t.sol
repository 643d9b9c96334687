// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

import "../src/Base.sol";

function expectCallers(Vm.CallerMode mode, address sender, address origin) view {
    (Vm.CallerMode actualMode, address actualSender, address actualOrigin) = vm.readCallers();
    vm.assertEq(uint256(actualMode), uint256(mode));
    vm.assertEq(actualSender, sender);
    vm.assertEq(actualOrigin, origin);
}

contract PrankTest {
    Witness witness = new Witness();

    function expectCall(address sender, address origin) internal view {
        (address actualSender, address actualOrigin,) = witness.peek();
        vm.assertEq(actualSender, sender);
        vm.assertEq(actualOrigin, origin);
    }

    function expectDelegatecall(address self, address origin) internal {
        (, bytes memory output) = address(witness).delegatecall(abi.encodeCall(Witness.peek, ()));
        vm.assertEq(output, abi.encode(self, origin, self));
    }

    function test_prank() public {
        vm.prank(ALICE);
        expectCallers(Vm.CallerMode.Prank, ALICE, msg.sender);
        expectCall(ALICE, msg.sender);
        vm.prank(ALICE, BOB);
        expectCall(ALICE, BOB);
        expectCall(address(this), msg.sender);
        expectCallers(Vm.CallerMode.None, msg.sender, msg.sender);
    }

    function test_startPrank() public {
        vm.startPrank(ALICE);
        expectCall(ALICE, msg.sender);
        expectCall(ALICE, msg.sender);
        vm.startPrank(BOB, ALICE);
        expectCallers(Vm.CallerMode.RecurrentPrank, BOB, ALICE);
        expectCall(BOB, ALICE);
        vm.stopPrank();
        expectCall(address(this), msg.sender);
    }

    function test_delegatecalls() public {
        vm.etch(ALICE, hex"00");
        vm.prank(ALICE, true);
        expectDelegatecall(ALICE, msg.sender);
        vm.prank(ALICE, BOB, true);
        expectDelegatecall(ALICE, BOB);
        vm.startPrank(ALICE, true);
        expectDelegatecall(ALICE, msg.sender);
        vm.stopPrank();
        vm.startPrank(ALICE, BOB, true);
        expectDelegatecall(ALICE, BOB);
        expectDelegatecall(ALICE, BOB);
    }

    function test_unusedPrankCannotBeReplaced() public {
        vm.prank(ALICE);
        vm.prank(BOB);
    }

    function test_prankCannotOverrideStartPrank() public {
        vm.startPrank(ALICE);
        witness.look();
        vm.prank(BOB);
    }
}

contract BroadcastTest {
    address constant FACTORY = 0x4e59b44847b379578588920cA78FbF26c0B4956C;
    Witness witness = new Witness();

    function test_broadcast() public {
        vm.broadcast(ALICE);
        expectCallers(Vm.CallerMode.Broadcast, ALICE, ALICE);
        witness.look();
        witness.expect(ALICE, ALICE);
        vm.assertEq(vm.getNonce(ALICE), 1);
        vm.assertEq(tx.origin, msg.sender);
    }

    function test_startBroadcast() public {
        vm.startBroadcast(ALICE);
        expectCallers(Vm.CallerMode.RecurrentBroadcast, ALICE, ALICE);
        witness.look();
        witness.peek();
        Witness created = new Witness();
        vm.stopBroadcast();
        created.expect(ALICE, ALICE);
        vm.assertEq(address(created), vm.computeCreateAddress(ALICE, 1));
        vm.assertEq(vm.getNonce(ALICE), 2);
    }

    /// forge-config: default.isolate = true
    function test_inlineIsolationRaisesNonceTwice() public {
        vm.broadcast(ALICE);
        witness.look();
        vm.assertEq(vm.getNonce(ALICE), 2);
    }

    function test_defaultSigner() public {
        vm.broadcast();
        witness.look();
        witness.expect(msg.sender, msg.sender);
        vm.broadcast(uint256(1));
        witness.look();
        vm.startBroadcast();
        expectCallers(Vm.CallerMode.RecurrentBroadcast, vm.addr(1), vm.addr(1));
        vm.stopBroadcast();
        vm.startBroadcast(uint256(2));
        expectCallers(Vm.CallerMode.RecurrentBroadcast, vm.addr(2), vm.addr(2));
        vm.assertEq(vm.getWallets().length, 2);
    }

    function test_create2GoesThroughFactory() public {
        vm.broadcast(ALICE);
        Witness created = new Witness{salt: "salt"}();
        created.expect(FACTORY, ALICE);
        vm.assertEq(address(created), vm.computeCreate2Address("salt", keccak256(type(Witness).creationCode)));
        vm.assertEq(vm.getNonce(ALICE), 1);
    }

    /// forge-config: default.always_use_create_2_factory = true
    function test_factoryBySetting() public {
        new Witness{salt: "salt"}().expect(FACTORY, msg.sender);
    }

    function test_create2NeedsFactory() public {
        vm.etch(FACTORY, "");
        vm.broadcast(ALICE);
        new Witness{salt: "salt"}();
    }

    function test_create2NeedsGenuineFactory() public {
        vm.etch(FACTORY, hex"00");
        vm.broadcast(ALICE);
        new Witness{salt: "salt"}();
    }

    function test_staticcallIsRefused() public {
        vm.broadcast(ALICE);
        witness.peek();
    }

    function test_broadcastRefusesPrank() public {
        vm.broadcast(ALICE);
        vm.prank(BOB);
    }

    function test_prankRefusesBroadcast() public {
        vm.prank(BOB);
        vm.broadcast(ALICE);
    }

    function test_secondBroadcastIsRefused() public {
        vm.startBroadcast(ALICE);
        vm.broadcast(ALICE);
    }

    function test_stopNeedsBroadcast() public {
        vm.stopBroadcast();
    }
}

contract DelegationTest {
    uint256 constant KEY = 1;
    address constant SIGNER = 0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf;
    address implementation = address(new Counter());

    function expectDelegated() internal {
        vm.assertEq(SIGNER.code, abi.encodePacked(hex"ef0100", implementation));
        vm.assertEq(Counter(SIGNER).add(3), 3);
    }

    function test_attachDelegation() public {
        Vm.SignedDelegation memory signed = vm.signDelegation(implementation, KEY);
        vm.assertEq(SIGNER.code, "");
        bytes32 digest = keccak256(abi.encodePacked(hex"05d9827a6994", implementation, hex"80"));
        vm.assertEq(ecrecover(digest, signed.v + 27, signed.r, signed.s), SIGNER);
        vm.attachDelegation(signed);
        expectDelegated();
    }

    function test_crossChain() public {
        Vm.SignedDelegation memory signed = vm.signDelegation(implementation, KEY, true);
        vm.chainId(5);
        vm.attachDelegation(signed, true);
        expectDelegated();
    }

    function test_signAndAttach() public {
        vm.assertEq(vm.signAndAttachDelegation(BOB, KEY).nonce, 0);
        vm.assertEq(vm.signAndAttachDelegation(address(0), KEY, true).nonce, 1);
        vm.assertEq(SIGNER.code, "");
        vm.signAndAttachDelegation(implementation, KEY, uint64(2));
        expectDelegated();
    }

    function test_signerWhoBroadcasts() public {
        vm.startBroadcast(KEY);
        vm.assertEq(vm.signAndAttachDelegation(implementation, KEY).nonce, 1);
        expectDelegated();
        vm.assertEq(vm.getNonce(SIGNER), 2);
    }

    function test_wrongNonceIsRefused() public {
        vm.attachDelegation(vm.signDelegation(implementation, KEY, uint64(4)));
    }

    function test_wrongParityIsRefused() public {
        vm.attachDelegation(Vm.SignedDelegation(27, "r", "s", 0, implementation));
    }

    function test_zeroKeyIsRefused() public {
        vm.signDelegation(implementation, 0);
    }

    function test_blobExcludesDelegation() public {
        vm.attachBlob("blob");
        vm.signAndAttachDelegation(implementation, KEY);
        vm.broadcast(ALICE);
        Counter(SIGNER).add(1);
    }
}
