import {
  type Address,
  type EcdsaSignature,
  fromHex,
  type Hex,
  publicKeyAddress,
  signDigest,
} from '#evm'
import { CheatError } from '../../cheat-error.ts'
import { type Curve, coordinatesOf, deterministicNonce, SECP256K1, signWithNonce } from './ecdsa.ts'

const MAX_KNOWN_KEYS = 4096

export interface PublicKey {
  readonly address: Address
  readonly x: bigint
  readonly y: bigint
}

/** Tests ask for the same few keys in every fuzz run, and each costs a point multiplication. */
const knownKeys = new Map<bigint, PublicKey>()

/** Reverts for a number that is no private key on the curve. */
export function checkPrivateKey(privateKey: bigint, { name, order }: Curve = SECP256K1): bigint {
  if (privateKey === 0n) throw new CheatError('private key cannot be 0')
  if (privateKey < order) return privateKey
  throw new CheatError(`private key must be less than the ${name} curve order (${order})`)
}

/** Reverts for an invalid key. */
export function publicKeyFor(privateKey: bigint): PublicKey {
  let known = knownKeys.get(privateKey)
  if (!known) {
    const point = SECP256K1.multiply(checkPrivateKey(privateKey))
    const [x, y] = coordinatesOf(point)
    known = { address: publicKeyAddress(point), x, y }
    if (knownKeys.size === MAX_KNOWN_KEYS) knownKeys.clear()
    knownKeys.set(privateKey, known)
  }
  return known
}

/** Reverts for an invalid key. */
export function addressOfKey(privateKey: bigint): Address {
  return publicKeyFor(privateKey).address
}

/** Reverts for an invalid key. */
export function signWithKey(privateKey: bigint, digest: Hex, curve = SECP256K1): EcdsaSignature {
  checkPrivateKey(privateKey, curve)
  // The library is faster, and picks the nonce that forge picks for all but the highest digests.
  if (curve === SECP256K1 && BigInt(digest) < curve.order) {
    return signDigest(privateKey, fromHex(digest))
  }
  return signWithNonce(curve, privateKey, digest, deterministicNonce(curve, privateKey, digest))
}
