// Notes which ways conditional jumps have gone, for campaigns. The translator numbers each one
// only while that is wanted.

import {
  BRANCH_AWAITED,
  BRANCH_COUNT,
  BRANCH_LOG_START,
  BRANCH_STATES_START,
  BRANCH_TAKEN,
  CODE_HEAD_SIZE,
  FIRST_SIZE_BRANCH,
  JUMP_COUNT,
  JUMP_KEYS_START,
} from '../src/engine/branches-protocol'
import { Frame } from './frame'
import { Word } from './word'

/** The table stays quick to search, and jumps that find no room go unnoted. */
const MAX_JUMPS = (JUMP_COUNT * 7) / 8

/** Whether new blocks get numbered branches. */
export let isNotingBranches = false
let isLogging = false
let jumpCount = 0
let branchCount = 0

/** Forgets all branches. The host must then discard the blocks. */
export function resetBranches(isOn: bool): void {
  if (jumpCount + branchCount > 0)
    memory.fill(JUMP_KEYS_START, 0, BRANCH_LOG_START - JUMP_KEYS_START)
  isNotingBranches = isOn
  isLogging = isOn
  jumpCount = 0
  branchCount = 0
}

/** Returns whether new branches were being logged. */
export function setBranchLogging(isOn: bool): bool {
  const wasOn = isLogging
  isLogging = isOn
  return wasOn
}

export function countBranches(): i32 {
  return branchCount
}

/** Never zero, which marks a free key. */
export function identifyCode(code: usize, size: u32): u32 {
  let hash: u32 = 0x811c9dc5
  const end = code + min(size, CODE_HEAD_SIZE)
  for (let at = code; at < end; at++) hash = (hash ^ load<u8>(at)) * 0x01000193
  return hash | 1
}

/** The first of a jump's two branches, or -1 if the table is full. */
export function branchesOf(code: usize, size: u32, position: u32): i32 {
  const identity = identifyCode(code, size)
  const key = u64(identity) | (u64(position) << 32)
  let jump = i32(((identity + position) * 0x9e3779b1) >> 16) % JUMP_COUNT
  for (; load<u64>(JUMP_KEYS_START + jump * 8) !== key; jump = (jump + 1) % JUMP_COUNT) {
    if (load<u64>(JUMP_KEYS_START + jump * 8) !== 0) continue
    if (jumpCount === MAX_JUMPS) return -1
    jumpCount++
    store<u64>(JUMP_KEYS_START + jump * 8, key)
    break
  }
  return jump * 2
}

/** Places that share their branches only make each other's sizes less new. */
export function noteSize(frame: Frame, value: Word): void {
  const place = (((frame.codeSize << 16) + frame.programCounter) * 0x9e3779b1) >> 16
  const size = min<u32>(value.bitLength >> 5, 7)
  noteBranch(FIRST_SIZE_BRANCH + (((place << 3) | size) & (BRANCH_COUNT - FIRST_SIZE_BRANCH - 1)))
}

export function noteBranch(branch: u32): void {
  const state = i32(load<u8>(branch, BRANCH_STATES_START))
  if (state === BRANCH_TAKEN) return
  if (state !== BRANCH_AWAITED) {
    if (!isLogging) return
    store<u16>(branchCount++ << 1, u16(branch), BRANCH_LOG_START)
  }
  store<u8>(branch, BRANCH_TAKEN, BRANCH_STATES_START)
}
