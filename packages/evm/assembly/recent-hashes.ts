import { FRAMES_START, HASHES_START } from '../src/engine/wasm/protocol'
import { Frame } from './frame'
import { keccak } from './keccak'
import { SCRATCH_WORD, WIDE_OPERAND, WORD_SIZE } from './layout'
import { copyPadded } from './memory'
import { Word } from './word'

/** An entry is the size of an input, its digest, and then the input. */
const ENTRY_SIZE: u32 = 256
const INPUT_OFFSET: u32 = 2 * WORD_SIZE
const ENTRY_COUNT: u32 = (FRAMES_START - HASHES_START) / ENTRY_SIZE

const MIXER: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15

function entryFor(input: usize, size: usize): usize {
  let mixed: u64 = 0
  for (let at: usize = 0; at < size; at += WORD_SIZE) {
    const word = Word.at(input + at)
    mixed = (rotl(mixed, 20) ^ bswap(word.limb3) ^ word.limb1) * MIXER
  }
  return HASHES_START + (u32(mixed >> 54) % ENTRY_COUNT) * ENTRY_SIZE
}

function holds(entry: usize, input: usize, size: usize): bool {
  if (load<usize>(entry) !== size) return false
  for (let at: usize = 0; at < size; at += WORD_SIZE) {
    if (!Word.at(entry + INPUT_OFFSET + at).equals(Word.at(input + at))) return false
  }
  return true
}

/** Contracts work out the same few mapping slots, and ids of pools or markets, over and over. */
export function rememberingKeccak(input: usize, size: usize, output: usize): void {
  if (size === 0 || size % WORD_SIZE !== 0 || size > ENTRY_SIZE - INPUT_OFFSET) {
    keccak(input, size, output)
    return
  }
  const entry = entryFor(input, size)
  if (!holds(entry, input, size)) {
    keccak(input, size, entry + WORD_SIZE)
    store<usize>(entry, size)
    for (let at: usize = 0; at < size; at += WORD_SIZE) {
      Word.at(entry + INPUT_OFFSET + at).set(Word.at(input + at))
    }
  }
  Word.at(output).set(Word.at(entry + WORD_SIZE))
}

/** The address of the word that a frame's KECCAK256 is about to give, or zero unless it hashes two words. */
export function hashPair(frame: Frame): usize {
  const size = frame.top.below(1)
  if (size.address >= frame.stackBase || size.saturated !== 2 * WORD_SIZE) return 0
  copyPadded(WIDE_OPERAND, frame.stackBase, frame.memorySize, frame.top, 2 * WORD_SIZE)
  rememberingKeccak(WIDE_OPERAND, 2 * WORD_SIZE, SCRATCH_WORD)
  Word.at(WIDE_OPERAND).loadBigEndian(SCRATCH_WORD)
  return WIDE_OPERAND
}
