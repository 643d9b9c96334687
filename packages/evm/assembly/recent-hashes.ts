import { FRAMES_START, HASHES_START } from '../src/engine/wasm/protocol'
import { keccak } from './keccak'
import { WORD_SIZE } from './layout'
import { Word } from './word'

/** An entry is two words of input, their digest, and a mark that it is in use. */
const ENTRY_SIZE: u32 = 128
const ENTRY_COUNT: u32 = (FRAMES_START - HASHES_START) / ENTRY_SIZE

const MIXER: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15

/** Hashes two words. Contracts work out the same few mapping slots over and over. */
export function keccakOfPair(input: usize, output: usize): void {
  const key = Word.at(input)
  const slot = key.below(1)
  const mixed = (bswap(key.limb3) ^ key.limb1 ^ rotl(bswap(slot.limb3), 20)) * MIXER
  const entry = Word.at(HASHES_START + (u32(mixed >> 54) % ENTRY_COUNT) * ENTRY_SIZE)
  const digest = entry.below(2)
  const mark = entry.address + 3 * WORD_SIZE
  if (!load<bool>(mark) || !entry.equals(key) || !entry.below(1).equals(slot)) {
    keccak(input, 2 * WORD_SIZE, digest.address)
    entry.set(key)
    entry.below(1).set(slot)
    store<bool>(mark, true)
  }
  Word.at(output).set(digest)
}
