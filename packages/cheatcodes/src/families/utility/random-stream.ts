// The generator and the sampling methods are those of Rust's `rand` 0.9, step for step, so that a
// seed gives the values, and with them the gas, that it gives in forge.

import { Buffer } from 'node:buffer'
import { createCipheriv } from 'node:crypto'
import { fromHex, NO_BYTES, toBigInt, toWordHex } from '#evm'

/** A place in the ChaCha20 key stream of a seed. */
export interface RandomStream {
  seed: bigint
  /** How many bytes have been used. Always a multiple of four. */
  position: number
}

const BLOCK_SIZE = 64
const READ_AHEAD = 16 * BLOCK_SIZE
const UINT32_COUNT = 1n << 32n

/** Setting up a cipher costs more than a draw, so a stretch of the latest stream is kept. */
let stretch = { seed: -1n, start: 0, bytes: NO_BYTES }

function generate({ seed, position }: RandomStream, size: number): typeof stretch {
  const block = Math.floor(position / BLOCK_SIZE)
  const counter = Buffer.alloc(16)
  counter.writeUIntLE(block, 0, 6)
  const cipher = createCipheriv('chacha20', fromHex(toWordHex(seed)), counter)
  return { seed, start: block * BLOCK_SIZE, bytes: cipher.update(Buffer.alloc(size + READ_AHEAD)) }
}

export function drawBytes(stream: RandomStream, size: number): Buffer {
  const { seed, position } = stream
  const end = stretch.start + stretch.bytes.length
  if (seed !== stretch.seed || position < stretch.start || position + size > end) {
    stretch = generate(stream, size)
  }
  stream.position += Math.ceil(size / 4) * 4
  const offset = position - stretch.start
  return Buffer.from(stretch.bytes.subarray(offset, offset + size))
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
