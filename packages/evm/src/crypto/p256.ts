import { createECDH, type ECDH } from 'node:crypto'
import { fromHex, toBigInt, toWordHex } from '../bytes.ts'
import { invert } from './modular.ts'

export const P256_ORDER = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n
const PRIME = 0xffffffff00000001000000000000000000000000ffffffffffffffffffffffffn
const B = 0x5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604bn

type Point = [x: bigint, y: bigint]

let exchange: ECDH | undefined

/** Node has OpenSSL's curve arithmetic only as a key exchange. */
function multiplierBy(scalar: bigint): ECDH {
  exchange ??= createECDH('prime256v1')
  exchange.setPrivateKey(fromHex(toWordHex(scalar)))
  return exchange
}

/** The 64-byte public key of a private key between 1 and the curve's order. */
export function p256PublicKeyOf(privateKey: bigint): Uint8Array {
  return multiplierBy(privateKey).getPublicKey().subarray(1)
}

function reduce(value: bigint): bigint {
  return ((value % PRIME) + PRIME) % PRIME
}

/** The point plus `scalar` times the generator. Undefined is the point at infinity. */
function addMultiple([x, y]: Point, scalar: bigint): Point | undefined {
  if (scalar === 0n) return [x, y]
  const other = p256PublicKeyOf(scalar)
  const [otherX, otherY] = [toBigInt(other.subarray(0, 32)), toBigInt(other.subarray(32))]
  if (x === otherX && y !== otherY) return undefined
  const [rise, run] = x === otherX ? [3n * x * x - 3n, 2n * y] : [otherY - y, otherX - x]
  const slope = reduce(rise * invert(reduce(run), PRIME))
  const sumX = reduce(slope * slope - x - otherX)
  return [sumX, reduce(slope * (x - sumX) - y)]
}

/** ECDSA as EIP-7951 has it. Node's own `verify` insists on hashing the message itself. */
export function isP256Signature(digest: bigint, r: bigint, s: bigint, [x, y]: Point): boolean {
  if (r === 0n || r >= P256_ORDER || s === 0n || s >= P256_ORDER) return false
  if (x >= PRIME || y >= PRIME || reduce(x * x * x - 3n * x + B - y * y) !== 0n) return false
  // digest/s · G + r/s · Q is r/s · (digest/r · G + Q), of which an exchange gives the x.
  const inverse = invert((r * s) % P256_ORDER, P256_ORDER)
  const sum = addMultiple([x, y], (digest * s * inverse) % P256_ORDER)
  if (!sum) return false
  const encoded = fromHex(`0x04${sum.map((part) => toWordHex(part).slice(2)).join('')}`)
  const result = multiplierBy((r * r * inverse) % P256_ORDER).computeSecret(encoded)
  return toBigInt(result) % P256_ORDER === r
}
