// ECDSA from its formulas, for what libraries will not do: a chosen nonce, and forge's own nonce.

import { Buffer } from 'node:buffer'
import { createHmac } from 'node:crypto'
import {
  type EcdsaSignature,
  fromHex,
  type Hex,
  invert,
  P256_ORDER,
  p256PublicKeyOf,
  publicKeyOf,
  SECP256K1_ORDER,
  toBigInt,
  toWordHex,
} from '#evm'
import { CheatError } from '../../cheat-error.ts'

export interface Curve {
  /** As forge's messages spell it. */
  readonly name: string
  readonly order: bigint
  /** The 64-byte point that is `scalar` times the generator. */
  multiply(scalar: bigint): Uint8Array
}

export const SECP256K1: Curve = { name: 'Secp256k1', order: SECP256K1_ORDER, multiply: publicKeyOf }

export const P256: Curve = { name: 'NistP256', order: P256_ORDER, multiply: p256PublicKeyOf }

export function coordinatesOf(point: Uint8Array): [x: bigint, y: bigint] {
  return [toBigInt(point.subarray(0, 32)), toBigInt(point.subarray(32))]
}

/** Gives the lower of the two values of `s`. */
export function signWithNonce(
  curve: Curve,
  privateKey: bigint,
  digest: Hex,
  nonce: bigint,
): EcdsaSignature {
  const { order } = curve
  const [x, y] = coordinatesOf(curve.multiply(nonce))
  const r = x % order
  const s = (invert(nonce, order) * (BigInt(digest) + r * privateKey)) % order
  if (s === 0n) throw new CheatError('sign_prehashed failed: signature error')
  const isHigh = s > order / 2n
  const yParity = (y % 2n === 1n) === isHigh ? 0 : 1
  return { yParity, r: toWordHex(r), s: toWordHex(isHigh ? order - s : s) }
}

/** RFC 6979, except that forge does not first reduce a digest that is above the curve's order. */
export function deterministicNonce(curve: Curve, privateKey: bigint, digest: Hex): bigint {
  let key = Buffer.alloc(32)
  let value = Buffer.alloc(32, 1)
  const hashValue = (...more: Uint8Array[]): Buffer<ArrayBuffer> =>
    createHmac('sha256', key)
      .update(Buffer.concat([value, ...more]))
      .digest()
  const reseed = (...material: Uint8Array[]): void => {
    key = hashValue(...material)
    value = hashValue()
  }
  const secret = [fromHex(toWordHex(privateKey)), fromHex(digest)]
  reseed(Uint8Array.of(0), ...secret)
  reseed(Uint8Array.of(1), ...secret)
  for (;;) {
    value = hashValue()
    const nonce = toBigInt(value)
    if (nonce > 0n && nonce < curve.order) return nonce
    reseed(Uint8Array.of(0))
  }
}
