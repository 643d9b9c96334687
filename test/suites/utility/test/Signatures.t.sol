// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Base, Vm} from "../src/Base.sol";

contract SignaturesTest is Base {
    uint256 constant ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141;
    bytes32 constant DIGEST = 0x1212121212121212121212121212121212121212121212121212121212121212;
    bytes32 constant HIGHEST = bytes32(type(uint256).max);

    function signerOf(uint8 v, bytes32 r, bytes32 s) private pure returns (address) {
        return ecrecover(DIGEST, v, r, s);
    }

    function compactSignerOf(bytes32 r, bytes32 vs) private pure returns (address) {
        return ecrecover(DIGEST, 27 + uint8(uint256(vs) >> 255), r, (vs << 1) >> 1);
    }

    function test_sign(uint256 key, bytes32 digest) public pure {
        key = bound(key, 1, ORDER - 1);
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(key, digest);
        assertEq(ecrecover(digest, v, r, s), vm.addr(key));
        assertLe(uint256(s), ORDER / 2);
        (r, s) = vm.signCompact(key, DIGEST);
        assertEq(compactSignerOf(r, s), vm.addr(key));
    }

    function test_nonceIsDeterministic() public pure {
        (, bytes32 r,) = vm.sign(1, bytes32(0));
        assertEq(r, 0xa0b37f8fba683cc68f6574cd43b39f0343a50008bf6ccea9d13231d9e7e2e1e4);
        (, r,) = vm.sign(1, HIGHEST);
        assertEq(r, 0x3f8fe493cf305a7f02b2d2c060ba66a8f7bd13a7a64d5200c0655ad069bd85b5);
    }

    function test_signWithWallet() public {
        Vm.Wallet memory wallet = vm.createWallet("signer");
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(wallet, DIGEST);
        assertEq(signerOf(v, r, s), wallet.addr);
        (r, s) = vm.signCompact(wallet, DIGEST);
        assertEq(compactSignerOf(r, s), wallet.addr);
    }

    function test_signWithOnlyRememberedKey() public {
        bytes memory call = abi.encodeWithSignature("sign(bytes32)", DIGEST);
        refuses(call, "vm.sign: no wallets available");
        address signer = vm.rememberKey(5);
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(DIGEST);
        assertEq(signerOf(v, r, s), signer);
        (r, s) = vm.signCompact(DIGEST);
        assertEq(compactSignerOf(r, s), signer);
        vm.rememberKey(6);
        refuses(
            call,
            "vm.sign: could not determine signer, there are multiple signers available "
            "use vm.sign(signer, digest) to specify one"
        );
    }

    function test_signWithChosenRememberedKey() public {
        vm.rememberKey(5);
        address signer = vm.rememberKey(6);
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(signer, DIGEST);
        assertEq(signerOf(v, r, s), signer);
        (r, s) = vm.signCompact(signer, DIGEST);
        assertEq(compactSignerOf(r, s), signer);
        refuses(
            abi.encodeWithSignature("sign(address,bytes32)", vm, DIGEST),
            "vm.sign: signer with address 0x7109709ECfa91a80626fF3989D68f67F5b1DD12D is not available"
        );
    }

    function test_signWithNonce(uint256 nonce) public {
        nonce = bound(nonce, 1, ORDER - 1);
        (uint8 v, bytes32 r, bytes32 s) = vm.signWithNonceUnsafe(5, DIGEST, nonce);
        assertEq(signerOf(v, r, s), vm.addr(5));
        assertEq(uint256(r), vm.createWallet(nonce).publicKeyX);
        assertLe(uint256(s), ORDER / 2);
    }

    function refusesNonce(uint256 key, bytes32 digest, uint256 nonce, string memory message) private {
        refuses(
            abi.encodeCall(vm.signWithNonceUnsafe, (key, digest, nonce)),
            string.concat("vm.signWithNonceUnsafe: ", message)
        );
    }

    function test_signWithNonceRefusals() public {
        refusesNonce(0, DIGEST, 1, "private key cannot be 0");
        refusesNonce(ORDER, DIGEST, 1, "invalid private key scalar");
        refusesNonce(1, DIGEST, 0, "nonce cannot be 0");
        refusesNonce(1, DIGEST, ORDER, "invalid nonce scalar");
        refusesNonce(1, bytes32(ORDER - vm.createWallet(1).publicKeyX), 1, "sign_prehashed failed: signature error");
    }

    function test_p256() public {
        (uint256 x, uint256 y) = vm.publicKeyP256(7);
        assertEq(x, 0x8e533b6fa0bf7b4625bb30667c01fb607ef9f8b8a80fef5b300628703187b2a3);
        assertEq(y, 0x73eb1dbde03318366d069f83a6f5900053c73633cb041b21c55e1a86c1f400b4);
        (bytes32 r, bytes32 s) = vm.signP256(1, DIGEST);
        assertEq(r, 0xd2547619f502dd3f45347937f1217a6734215be3d9e2f766f9e96ba34ac641fd);
        assertEq(s, 0x550a41dbf29a7db8a6c51fb4a9f0ac9d3816c0a88315c4064010baeb799258a5);
        (r,) = vm.signP256(1, HIGHEST);
        assertEq(r, 0x53e202a49c47fd01cdd0e41f32e03155ca6d4e17421cbba870fa483def6124f2);
        refuses(
            abi.encodeCall(vm.publicKeyP256, ORDER),
            "vm.publicKeyP256: private key must be less than the NistP256 curve order "
            "(115792089210356248762697446949407573529996955224135760342422259061068512044369)"
        );
    }

    /// The second test vector of RFC 8032.
    function test_ed25519() public pure {
        bytes32 secret = 0x4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb;
        (bytes32 publicKey, bytes32 privateKey) = vm.createEd25519Key(secret);
        assertEq(privateKey, secret);
        assertEq(publicKey, 0x3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c);
        assertEq(vm.publicKeyEd25519(secret), publicKey);
        assertEq(
            bytes32(vm.signEd25519("", hex"72", secret)),
            0x92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da
        );
    }

    function test_verifyEd25519() public pure {
        bytes32 publicKey = vm.publicKeyEd25519(DIGEST);
        bytes memory signature = vm.signEd25519("ab", "c", DIGEST);
        assertTrue(vm.verifyEd25519(signature, "a", "bc", publicKey));
        assertFalse(vm.verifyEd25519(signature, "ab", "d", publicKey));
        assertFalse(vm.verifyEd25519(signature, "ab", "c", bytes32(uint256(2 << 248))));
        assertFalse(vm.verifyEd25519(bytes.concat(signature, hex"00"), "ab", "c", publicKey));
        assertFalse(vm.verifyEd25519(abi.encode(HIGHEST, HIGHEST), "ab", "c", publicKey));
    }
}
