// EVM memory. The functions that can fail return a reason to halt, or CONTINUE.

import {
  FRAMES_START,
  HALT_MEMORY_LIMIT,
  HALT_MEMORY_OUT_OF_GAS,
  HALT_OPERAND_TOO_LARGE,
  HALT_OUT_OF_GAS,
} from '../src/engine/wasm/protocol'
import { Frame } from './frame'
import { Gas } from './gas'
import { WORD_SIZE } from './layout'
import { Region } from './state/region'
import { Word } from './word'

export const CONTINUE: i32 = -1

const QUADRATIC_DIVISOR: u64 = 512
/** `memory.copy` calls out of WebAssembly, which takes longer than a loop over this much. */
const SHORT_COPY: u32 = 256

export function wordCount(size: u64): u64 {
  return (size >> 5) + u64((size & 31) !== 0)
}

function memoryCost(words: u64): u64 {
  return words * Gas.MemoryWord + (words * words) / QUADRATIC_DIVISOR
}

/** Pays for `size` bytes at `offset`, where `size` is not zero. */
export function reserve(frame: Frame, offset: Word, size: u64): i32 {
  if (offset.upperLimbs !== 0) return HALT_OPERAND_TOO_LARGE
  const end = offset.limb0 + size
  if (end < size || end > u64(frame.memoryLimit)) return HALT_MEMORY_LIMIT
  if (end <= u64(frame.memorySize)) return CONTINUE

  const words = wordCount(end)
  if (!frame.pay(memoryCost(words) - memoryCost(frame.memorySize >> 5))) {
    return HALT_MEMORY_OUT_OF_GAS
  }
  const limit = frame.stackBase + usize(words * WORD_SIZE)
  Region.frames.reach(u32(limit - FRAMES_START))
  // An earlier frame may have used these bytes.
  for (let word = frame.stackBase + frame.memorySize; word < limit; word += WORD_SIZE) {
    Word.at(word).setSmall(0)
  }
  frame.memorySize = u32(words * WORD_SIZE)
  return CONTINUE
}

/** Pays `costPerWord` for a range, and then for the range. An empty one is free wherever it is. */
export function reserveRange(frame: Frame, offset: Word, size: Word, costPerWord: u64): i32 {
  if (size.upperLimbs !== 0) return HALT_OPERAND_TOO_LARGE
  if (size.limb0 === 0) return CONTINUE
  if (!frame.pay(costPerWord * wordCount(size.limb0))) return HALT_OUT_OF_GAS
  return reserve(frame, offset, size.limb0)
}

/** Pays for the range in the two words at `inputs`, and makes it what the frame hands over. */
export function handOver(frame: Frame, inputs: Word, costPerWord: u64): i32 {
  const size = inputs.below(1)
  frame.dataStart = size.isZero ? frame.stackBase : frame.memoryAt(inputs)
  frame.dataSize = u32(size.limb0)
  return reserveRange(frame, inputs, size, costPerWord)
}

/** Copies from a buffer that reads as zeros past its end. */
export function copyPadded(
  destination: usize,
  source: usize,
  sourceSize: u32,
  offset: Word,
  size: u32,
): void {
  const start = u32(min(offset.saturated, u64(sourceSize)))
  const available = min(sourceSize - start, size)
  copyBytes(destination, source + start, available)
  if (available < size) memory.fill(destination + available, 0, size - available)
}

/** The two ranges must not overlap. */
export function copyBytes(destination: usize, source: usize, size: u32): void {
  if (size > SHORT_COPY) {
    memory.copy(destination, source, size)
    return
  }
  let at: u32 = 0
  for (; at + 16 <= size; at += 16) v128.store(destination + at, v128.load(source + at))
  for (; at < size; at++) store<u8>(destination + at, load<u8>(source + at))
}
