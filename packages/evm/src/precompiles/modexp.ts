// ethereumjs's pads each number to its declared length before it looks at any, which can take
// gigabytes, and its time grows with the square of the exponent's length.

import type { ExecResult } from '@ethereumjs/evm'
import { toBigInt } from '../bytes.ts'
import { power, toSizedBytes } from '../crypto/modular.ts'
import { halt, resultOf } from '../engine/results.ts'
import { type Hardfork, isAtLeast } from '../hardfork.ts'

/** EIP-7823. */
const MAX_OSAKA_LENGTH = 1024n
const MAX_LENGTH = 2n ** 64n - 1n

const larger = (left: bigint, right: bigint): bigint => (left > right ? left : right)

/** Input reads as zeros past its end. */
function numberAt(data: Uint8Array, start: bigint, length: bigint): bigint {
  const bytes = data.subarray(Number(start), Number(start + length))
  return toBigInt(bytes) << (8n * (length - BigInt(bytes.length)))
}

/** By EIP-7883, EIP-2565 or EIP-198. `head` is the exponent's first 32 bytes. */
function priceOf(hardfork: Hardfork, size: bigint, exponentLength: bigint, head: bigint): bigint {
  const isOsaka = isAtLeast(hardfork, 'osaka')
  const tail = larger(exponentLength - 32n, 0n) * (isOsaka ? 16n : 8n)
  const rounds = larger(tail + BigInt(head.toString(2).length - 1), 1n)
  const words = (size + 7n) / 8n
  if (isOsaka) return larger(500n, rounds * (size > 32n ? 2n * words ** 2n : 16n))
  if (isAtLeast(hardfork, 'berlin')) return larger(200n, (rounds * words ** 2n) / 3n)
  if (size <= 64n) return (rounds * size ** 2n) / 20n
  if (size <= 1024n) return (rounds * (size ** 2n / 4n + 96n * size - 3072n)) / 20n
  return (rounds * (size ** 2n / 16n + 480n * size - 199_680n)) / 20n
}

export function modexp(hardfork: Hardfork, data: Uint8Array, gasLimit: bigint): ExecResult {
  const baseLength = numberAt(data, 0n, 32n)
  const exponentLength = numberAt(data, 32n, 32n)
  const modulusLength = numberAt(data, 64n, 32n)
  const size = larger(baseLength, modulusLength)
  const isTooLong = isAtLeast(hardfork, 'osaka')
    ? larger(size, exponentLength) > MAX_OSAKA_LENGTH
    : size > MAX_LENGTH
  if (isTooLong) return halt('PrecompileError', gasLimit)
  const exponentStart = 96n + baseLength
  const head = numberAt(data, exponentStart, exponentLength < 32n ? exponentLength : 32n)
  const executionGasUsed = priceOf(hardfork, size, exponentLength, head)
  if (executionGasUsed > gasLimit) return halt('PrecompileOOG', gasLimit)

  const modulusStart = exponentStart + exponentLength
  const modulus = numberAt(data, modulusStart, modulusLength)
  if (modulus === 0n) return resultOf(executionGasUsed, new Uint8Array(Number(modulusLength)))
  // The modulus comes last, so the input holds the whole of the other two.
  const exponent = data.subarray(Number(exponentStart), Number(modulusStart))
  const result = power(numberAt(data, 96n, baseLength), exponent, modulus)
  return resultOf(executionGasUsed, toSizedBytes(result, Number(modulusLength)))
}
