import { type Address, checksumAddress, type EcdsaSignature, type Hex, toWordHex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes, type HookContext } from '../../define.ts'
import { coordinatesOf, P256, SECP256K1, signWithNonce } from './ecdsa.ts'
import { checkPrivateKey, signWithKey } from './keys.ts'
import { WALLET, wallets } from './wallets.ts'

const FULL = 'returns (uint8 v, bytes32 r, bytes32 s)'
const COMPACT = 'returns (bytes32 r, bytes32 vs)'
const COMPACT_DESCRIPTION = 'Signs as `sign` does, in the 64-byte form of EIP-2098.'

function inFull({ yParity, r, s }: EcdsaSignature): [v: number, r: Hex, s: Hex] {
  return [27 + yParity, r, s]
}

/** EIP-2098 keeps the parity in the top bit of `s`. */
function compacted({ yParity, r, s }: EcdsaSignature): [r: Hex, vs: Hex] {
  return [r, toWordHex(BigInt(s) | (BigInt(yParity) << 255n))]
}

function signAs({ stateOf }: HookContext<unknown>, digest: Hex, signer?: Address): EcdsaSignature {
  const keys = stateOf(wallets)
  if (keys.size === 0) throw new CheatError('no wallets available')
  if (!signer && keys.size > 1) {
    throw new CheatError(
      'could not determine signer, there are multiple signers available use vm.sign(signer, digest) to specify one',
    )
  }
  const address = signer ?? (keys.keys()[0] as Address)
  const privateKey = keys.get(address)
  if (privateKey !== undefined) return signWithKey(privateKey, digest)
  throw new CheatError(`signer with address ${checksumAddress(address)} is not available`)
}

function checkScalar(name: string, scalar: bigint): void {
  if (scalar >= SECP256K1.order) throw new CheatError(`invalid ${name} scalar`)
  if (scalar === 0n) throw new CheatError(`${name} cannot be 0`)
}

export const signatures = defineCheatcodes({
  name: 'signatures',
  address: VM_ADDRESS,
  types: [WALLET],
  cheats: (cheat) => [
    cheat(
      `sign(uint256 privateKey, bytes32 digest) pure ${FULL}`,
      'Signs a digest with a private key.',
      (_, [privateKey, digest]) => inFull(signWithKey(privateKey, digest)),
    ),
    cheat(
      `sign(Wallet wallet, bytes32 digest) pure ${FULL}`,
      "Signs a digest with a wallet's key.",
      (_, [wallet, digest]) => inFull(signWithKey(wallet.privateKey, digest)),
    ),
    cheat(
      `sign(address signer, bytes32 digest) pure ${FULL}`,
      'Signs a digest with the remembered key of `signer`.',
      (context, [signer, digest]) => inFull(signAs(context, digest, signer)),
    ),
    cheat(
      `sign(bytes32 digest) pure ${FULL}`,
      'Signs a digest with the only remembered key.',
      (context, [digest]) => inFull(signAs(context, digest)),
    ),
    cheat(
      `signCompact(uint256 privateKey, bytes32 digest) pure ${COMPACT}`,
      COMPACT_DESCRIPTION,
      (_, [privateKey, digest]) => compacted(signWithKey(privateKey, digest)),
    ),
    cheat(
      `signCompact(Wallet wallet, bytes32 digest) pure ${COMPACT}`,
      COMPACT_DESCRIPTION,
      (_, [wallet, digest]) => compacted(signWithKey(wallet.privateKey, digest)),
    ),
    cheat(
      `signCompact(address signer, bytes32 digest) pure ${COMPACT}`,
      COMPACT_DESCRIPTION,
      (context, [signer, digest]) => compacted(signAs(context, digest, signer)),
    ),
    cheat(`signCompact(bytes32 digest) pure ${COMPACT}`, COMPACT_DESCRIPTION, (context, [digest]) =>
      compacted(signAs(context, digest)),
    ),
    cheat(
      `signWithNonceUnsafe(uint256 privateKey, bytes32 digest, uint256 nonce) pure ${FULL}`,
      'Signs with a chosen ECDSA nonce. Two signatures with one nonce give the key away.',
      (_, [privateKey, digest, nonce]) => {
        checkScalar('private key', privateKey)
        checkScalar('nonce', nonce)
        return inFull(signWithNonce(SECP256K1, privateKey, digest, nonce))
      },
    ),
    cheat(
      'signP256(uint256 privateKey, bytes32 digest) pure returns (bytes32 r, bytes32 s)',
      'Signs a digest on the P-256 curve.',
      (_, [privateKey, digest]) => {
        const { r, s } = signWithKey(privateKey, digest, P256)
        return [r, s]
      },
    ),
    cheat(
      'publicKeyP256(uint256 privateKey) pure returns (uint256 publicKeyX, uint256 publicKeyY)',
      'Gives the public key of a private key on the P-256 curve.',
      (_, [privateKey]) => coordinatesOf(P256.multiply(checkPrivateKey(privateKey, P256))),
    ),
  ],
})
