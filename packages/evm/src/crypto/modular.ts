import { fromHex, toBigInt } from '../bytes.ts'
import { routines } from './routines.ts'

/** Up to these sizes in bytes, WebAssembly is faster than BigInt and has room. */
const MOST_FOR_WASM = { modulus: 96, exponent: 1024 }

/** Big-endian, of a number that fits. */
export function toSizedBytes(value: bigint, size: number): Uint8Array {
  return fromHex(`0x${value.toString(16).padStart(2 * size, '0')}`)
}

/** The inverse of a value between 1 and a prime, by Euclid's algorithm. */
export function invert(value: bigint, prime: bigint): bigint {
  let [larger, smaller, previous, factor] = [prime, value, 0n, 1n]
  while (smaller > 1n) {
    const quotient = larger / smaller
    ;[larger, smaller] = [smaller, larger - quotient * smaller]
    ;[previous, factor] = [factor, previous - quotient * factor]
  }
  return factor < 0n ? factor + prime : factor
}

/** `exponent` is big-endian. */
export function power(base: bigint, exponent: Uint8Array, modulus: bigint): bigint {
  const start = exponent.findIndex((byte) => byte !== 0)
  if (start < 0) return 1n % modulus
  const digits = exponent.subarray(start)
  const size = Math.ceil(modulus.toString(16).length / 2)
  if (modulus & 1n && size <= MOST_FOR_WASM.modulus && digits.length <= MOST_FOR_WASM.exponent) {
    const { buffer, limbBitsFor, power } = routines()
    buffer.set(toSizedBytes((base << BigInt(limbBitsFor(size))) % modulus, size))
    buffer.set(toSizedBytes(modulus, size), size)
    buffer.set(digits, 2 * size)
    power(buffer.byteOffset, size, digits.length)
    return toBigInt(buffer.subarray(0, size)) % modulus
  }
  const reduced = base % modulus
  let result = 1n
  for (const byte of digits) {
    for (let bit = 0x80; bit > 0; bit >>= 1) {
      result = (result * result) % modulus
      if (byte & bit) result = (result * reduced) % modulus
    }
  }
  return result
}
