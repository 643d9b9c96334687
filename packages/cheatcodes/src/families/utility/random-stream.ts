// The generator and the sampling methods are those of Rust's `rand` 0.9, step for step, so that a
// seed gives the values, and with them the gas, that it gives in forge.

import { Buffer } from 'node:buffer'
import { createCipheriv } from 'node:crypto'
import { fromHex, toBigInt, toWordHex } from '../../../../evm/src/index.ts'

/** A place in the ChaCha20 key stream of a seed. */
export interface RandomStream {
  seed: bigint
  /** How many bytes have been used. Always a multiple of four. */
  position: number
}

const BLOCK_SIZE = 64
const UINT32_COUNT = 1n << 32n

export function drawBytes(stream: RandomStream, size: number): Buffer {
  const counter = Buffer.alloc(16)
  counter.writeUIntLE(Math.floor(stream.position / BLOCK_SIZE), 0, 6)
  const skipped = stream.position % BLOCK_SIZE
  stream.position += Math.ceil(size / 4) * 4
  const cipher = createCipheriv('chacha20', fromHex(toWordHex(stream.seed)), counter)
  return cipher.update(Buffer.alloc(skipped + size)).subarray(skipped)
}

/** `bits` is a multiple of 32. */
export function drawUint(stream: RandomStream, bits: number): bigint {
  return toBigInt(drawBytes(stream, bits / 8).reverse())
}

/** A number below `limit`, which is under 2^32, by Canon's method. */
export function drawBelow(stream: RandomStream, limit: bigint): bigint {
  const product = drawUint(stream, 32) * limit
  const mayCarry = product % UINT32_COUNT > UINT32_COUNT - limit
  const correction = mayCarry ? (drawUint(stream, 32) * limit) / UINT32_COUNT : 0n
  return (product + correction) / UINT32_COUNT
}

/** Fisher-Yates, in which one draw supplies as many swaps as fit in 32 bits. */
export function shuffle<Item>(stream: RandomStream, items: Item[]): Item[] {
  let choices = 0n
  let choiceCount = 1n
  for (let index = 1; index < items.length; index++) {
    const size = BigInt(index + 1)
    if (choiceCount === 1n) {
      for (let next = size; choiceCount * next < UINT32_COUNT; next++) choiceCount *= next
      choices = drawBelow(stream, choiceCount)
    }
    const other = Number(choices % size)
    choices /= size
    choiceCount /= size
    ;[items[index], items[other]] = [items[other] as Item, items[index] as Item]
  }
  return items
}
