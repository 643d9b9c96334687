import { Buffer } from 'node:buffer'
import { createRequire } from 'node:module'
import type * as Secp256k1 from 'secp256k1'
import { fromHex, type Hex, toHex, toWordHex } from '../bytes.ts'

export const SECP256K1_ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n

export interface EcdsaSignature {
  yParity: 0 | 1
  r: Hex
  s: Hex
}

let library: typeof Secp256k1 | undefined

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
  return secp256k1()
    .publicKeyCreate(fromHex(toWordHex(privateKey)), false)
    .subarray(1)
}

/** Signs deterministically (RFC 6979), with a low `s`. */
export function signDigest(privateKey: bigint, digest: Uint8Array): EcdsaSignature {
  const key = fromHex(toWordHex(privateKey))
  const { signature, recid } = secp256k1().ecdsaSign(digest, key)
  return {
    yParity: recid % 2 === 0 ? 0 : 1,
    r: toHex(signature.subarray(0, 32)),
    s: toHex(signature.subarray(32)),
  }
}

/** The 64-byte public key that signed, or undefined for an invalid signature. */
export function recoverPublicKey(
  digest: Uint8Array,
  yParity: 0 | 1,
  r: Uint8Array,
  s: Uint8Array,
): Uint8Array | undefined {
  const { ecdsaRecover } = secp256k1()
  try {
    return ecdsaRecover(Buffer.concat([r, s]), yParity, digest, false).subarray(1)
  } catch {
    // The library throws for an r or s that is out of range or off the curve.
    return undefined
  }
}
