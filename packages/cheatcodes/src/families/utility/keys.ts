import {
  type Address,
  type EcdsaSignature,
  fromHex,
  type Hex,
  publicKeyAddress,
  publicKeyOf,
  signDigest,
} from '../../../../evm/src/index.ts'
import { CheatError } from '../../cheat-error.ts'
import { type Curve, deterministicNonce, SECP256K1, signWithNonce } from './ecdsa.ts'

const MAX_KNOWN_KEYS = 4096

/** Tests ask for the same few addresses in every fuzz run, and each costs a point multiplication. */
const knownAddresses = new Map<bigint, Address>()

/** Reverts for a number that is no private key on the curve. */
export function checkPrivateKey(privateKey: bigint, { name, order }: Curve = SECP256K1): bigint {
  if (privateKey === 0n) throw new CheatError('private key cannot be 0')
  if (privateKey < order) return privateKey
  throw new CheatError(`private key must be less than the ${name} curve order (${order})`)
}

/** Reverts for an invalid key. */
export function addressOfKey(privateKey: bigint): Address {
  let address = knownAddresses.get(privateKey)
  if (!address) {
    address = publicKeyAddress(publicKeyOf(checkPrivateKey(privateKey)))
    if (knownAddresses.size === MAX_KNOWN_KEYS) knownAddresses.clear()
    knownAddresses.set(privateKey, address)
  }
  return address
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
