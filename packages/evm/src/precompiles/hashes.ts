import { hash } from 'node:crypto'
import type { ExecResult } from '@ethereumjs/evm'
import { allocateBytes, asBuffer } from '../bytes.ts'
import { routines } from '../crypto/routines.ts'
import { halt } from '../engine/results.ts'
import { padded, priced } from './priced.ts'

const BLAKE2F_SIZE = 213

const wordsIn = (data: Uint8Array): number => Math.ceil(data.length / 32)

/** As a word. Node gives a digest as text in half the time that it takes to make a Buffer. */
export function digestOf(algorithm: 'sha256' | 'ripemd160', data: Uint8Array): Uint8Array {
  const text = hash(algorithm, data, 'binary')
  const word = allocateBytes(32)
  for (let at = 0; at < text.length; at++) word[32 - text.length + at] = text.charCodeAt(at)
  return word
}

export function sha256(data: Uint8Array, gasLimit: bigint): ExecResult {
  return priced(60 + 12 * wordsIn(data), gasLimit, () => digestOf('sha256', data))
}

export function ripemd160(data: Uint8Array, gasLimit: bigint): ExecResult {
  return priced(600 + 120 * wordsIn(data), gasLimit, () => digestOf('ripemd160', data))
}

export function identity(data: Uint8Array, gasLimit: bigint): ExecResult {
  return priced(15 + 3 * wordsIn(data), gasLimit, () => padded(data, data.length))
}

/** EIP-152. */
export function blake2f(data: Uint8Array, gasLimit: bigint): ExecResult {
  if (data.length !== BLAKE2F_SIZE) return halt('PrecompileError', gasLimit)
  const rounds = asBuffer(data).readUInt32BE()
  return priced(rounds, gasLimit, () => {
    if (data[BLAKE2F_SIZE - 1]! > 1) return undefined
    const { buffer, compress } = routines()
    buffer.set(data.subarray(4))
    compress(rounds, buffer.byteOffset)
    return padded(buffer, 64)
  })
}
