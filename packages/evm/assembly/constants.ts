// What blocks point to: constants and exits. They fill the blocks' area from its end.

import { CODE_START } from '../src/engine/wasm/protocol'
import { RECENT_CONSTANTS, WORD_SIZE } from './layout'
import { Word } from './word'

const RECENT_BITS: u32 = 10

export let constantsStart: usize = CODE_START
/** While the last block is one that the next overwrites, where its part ends. Otherwise zero. */
let briefEnd: usize = 0

/** Comes before each block. */
export function startConstants(areBrief: bool): void {
  if (briefEnd !== 0) constantsStart = briefEnd
  briefEnd = areBrief ? constantsStart : 0
}

export function dropConstants(): void {
  constantsStart = CODE_START
  briefEnd = 0
  memory.fill(RECENT_CONSTANTS, 0, 4 << RECENT_BITS)
}

export function keepBytes(size: usize): usize {
  constantsStart -= size
  return constantsStart
}

/** A copy that must never be changed. Equal ones are mostly shared, for the processor's cache. */
export function keepConstant(value: Word): Word {
  const folded = value.limb0 ^ rotl(value.limb1, 7) ^ rotl(value.limb2, 14) ^ rotl(value.limb3, 21)
  const hash = (u32(folded ^ (folded >> 31)) * 0x9e3779b1) >> (32 - RECENT_BITS)
  const recent = load<usize>(hash << 2, RECENT_CONSTANTS)
  if (recent !== 0 && Word.at(recent).equals(value)) return Word.at(recent)
  constantsStart = (constantsStart - WORD_SIZE) & ~(WORD_SIZE - 1)
  if (briefEnd === 0) store<usize>(hash << 2, constantsStart, RECENT_CONSTANTS)
  Word.at(constantsStart).set(value)
  return Word.at(constantsStart)
}
