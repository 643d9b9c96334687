// Where each word of the stack is, at the point of a block that is being translated. PUSH, DUP, SWAP
// and POP are over half of what compiled Solidity runs, and they change only this.
//
// Heights count from the last exit, so the words that were there then have negative ones.

import { BLOCKS_START } from '../src/engine/wasm/protocol'
import { Exit, MOVE_SIZE } from './block'
import { keepBytes, keepConstant } from './constants'
import {
  SAVED_WORDS,
  SCRATCH_WORD,
  SPARE_WORDS,
  STACK_MODEL,
  STACK_REACH,
  WORD_SIZE,
} from './layout'
import { Word } from './word'

/** Added to a small constant, it makes a place. Most of those are only jumped to, and need no word. */
const IMMEDIATE: i32 = 1 << 30
const MAX_DEPTH: i32 = STACK_REACH / i32(WORD_SIZE)
/** A block ends with more words out of their slots. One more opcode can add 17. */
const MAX_LOOSE_WORDS: i32 = 32

/** The most room that an exit takes, with its constants. */
export const MAX_EXIT_SIZE: usize = usize(MAX_LOOSE_WORDS + 18) * (2 * MOVE_SIZE + 2 * WORD_SIZE)

let height: i32 = 0
/** The words below this height are in their own slots. */
let settled: i32 = 0

function slotAt(level: i32): i32 {
  return ~level * i32(WORD_SIZE)
}

function placeAt(level: i32): i32 {
  return load<i32>((level + MAX_DEPTH) << 2, STACK_MODEL)
}

function setPlace(level: i32, place: i32): void {
  store<i32>((level + MAX_DEPTH) << 2, place, STACK_MODEL)
}

/** Says that every word is in its own slot. */
export function resetModel(): void {
  height = 0
  settled = 0
}

export function isCrowded(): bool {
  return height - settled > MAX_LOOSE_WORDS
}

export function peek(depth: i32): i32 {
  const level = height - 1 - depth
  return level < settled ? slotAt(level) : placeAt(level)
}

export function push(place: i32): void {
  setPlace(height++, place)
}

export function pop(): i32 {
  const place = peek(0)
  settled = min(settled, --height)
  return place
}

export function swap(depth: i32): void {
  const level = height - 1 - depth
  while (settled > level) {
    settled--
    setPlace(settled, slotAt(settled))
  }
  const deeper = placeAt(level)
  setPlace(level, peek(0))
  setPlace(height - 1, deeper)
}

/** Whether a word of the stack is in that spare word, or in that slot from the settled ones up. */
export function isInUse(place: i32): bool {
  for (let level = settled; level < height; level++) if (placeAt(level) === place) return true
  return false
}

/** Pushes a result, and returns the place to write it to. That may be the place of an input. */
export function pushResult(): i32 {
  let place = slotAt(height)
  for (let spare = SPARE_WORDS; isInUse(place); spare += i32(WORD_SIZE)) place = spare
  push(place)
  return place
}

export function placeOfSmall(value: u32): i32 {
  return IMMEDIATE + i32(value)
}

export function placeOfConstant(value: Word): i32 {
  return value.fitsIn(30) ? placeOfSmall(u32(value.limb0)) : i32(keepConstant(value).address)
}

export function isConstant(place: i32): bool {
  return place >= BLOCKS_START
}

/** The value of a small constant. For any other place, one that no code is long enough for. */
export function smallValueOf(place: i32): u32 {
  return place >= IMMEDIATE ? u32(place - IMMEDIATE) : u32.MAX_VALUE
}

export function readConstant(place: i32, value: Word): void {
  if (place >= IMMEDIATE) value.setSmall(smallValueOf(place))
  else value.set(Word.at(usize(place)))
}

/** The same place, in a form that an instruction can read. */
export function operandOf(place: i32): i32 {
  if (place < IMMEDIATE) return place
  readConstant(place, Word.at(SCRATCH_WORD))
  return i32(keepConstant(Word.at(SCRATCH_WORD)).address)
}

/** Whether the word at this level is in a slot that an exit fills first. It fills the lower ones first. */
function isOverwritten(level: i32): bool {
  const place = placeAt(level)
  const owner = ~(place >> 5)
  return place < STACK_REACH && owner >= settled && owner < level && placeAt(owner) !== place
}

/** It leaves the model as it is, for the code that follows a branch. */
export function makeExit(position: u32): Exit {
  let moveCount: u32 = 0
  let savedCount: u32 = 0
  for (let level = settled; level < height; level++) {
    moveCount += u32(placeAt(level) !== slotAt(level))
    savedCount += u32(isOverwritten(level))
  }
  moveCount += savedCount
  const exit = changetype<Exit>(keepBytes(offsetof<Exit>() + moveCount * MOVE_SIZE))
  exit.position = position
  exit.link = 0
  exit.shift = i16(-height * i32(WORD_SIZE))
  exit.moveCount = u16(moveCount)

  let moved = savedCount
  for (let level = settled; moved < moveCount; level++) {
    let place = placeAt(level)
    if (place === slotAt(level)) continue
    if (isOverwritten(level)) {
      const saved = SAVED_WORDS + i32(--savedCount * WORD_SIZE)
      exit.setMove(savedCount, saved, place)
      place = saved
    }
    exit.setMove(moved++, slotAt(level), operandOf(place))
  }
  return exit
}
