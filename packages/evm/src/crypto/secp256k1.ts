import { Buffer } from 'node:buffer'
import { createRequire } from 'node:module'
import type * as Secp256k1 from 'secp256k1'
import { fromHex, type Hex, toHex, toWordHex } from '../bytes.ts'
import { remember } from '../remember.ts'

export const SECP256K1_ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n

export interface EcdsaSignature {
  yParity: 0 | 1
  r: Hex
  s: Hex
}

let library: typeof Secp256k1 | undefined

const publicKeys = new Map<Hex, Uint8Array>()
/** Tests mostly recover what they have just signed, which then costs no work on the curve. */
const signers = new Map<string, bigint>()

/**
 * libsecp256k1 itself, which recovers a key five times as fast as its WebAssembly builds. It is
 * loaded on first use, and without an await, so that signing does not suspend the engine.
 */
function secp256k1(): typeof Secp256k1 {
  library ??= createRequire(import.meta.url)('secp256k1') as typeof Secp256k1
  return library
}

/** The 64-byte public key of a private key between 1 and the curve's order. */
export function publicKeyOf(privateKey: bigint): Uint8Array {
  const key = toWordHex(privateKey)
  const point =
    publicKeys.get(key) ??
    remember(publicKeys, key, secp256k1().publicKeyCreate(fromHex(key), false))
  return point.slice(1)
}

/** Signs deterministically (RFC 6979), with a low `s`. */
export function signDigest(privateKey: bigint, digest: Uint8Array): EcdsaSignature {
  const key = fromHex(toWordHex(privateKey))
  const { signature, recid } = secp256k1().ecdsaSign(digest, key)
  const [r, s] = [toHex(signature.subarray(0, 32)), toHex(signature.subarray(32))]
  remember(signers, `${toHex(digest)}${r}${s} ${recid}`, privateKey)
  return { yParity: recid % 2 === 0 ? 0 : 1, r, s }
}

/** The 64-byte public key that signed, or undefined for an invalid signature. */
export function recoverPublicKey(
  digest: Uint8Array,
  yParity: 0 | 1,
  r: Uint8Array,
  s: Uint8Array,
): Uint8Array | undefined {
  const signer = signers.get(`${toHex(digest)}${toHex(r)}${toHex(s)} ${yParity}`)
  if (signer !== undefined) return publicKeyOf(signer)
  const { ecdsaRecover } = secp256k1()
  try {
    return ecdsaRecover(Buffer.concat([r, s]), yParity, digest, false).subarray(1)
  } catch {
    // The library throws for an r or s that is out of range or off the curve.
    return undefined
  }
}
