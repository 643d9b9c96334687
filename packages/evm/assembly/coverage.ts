// What coverage needs from the core. The translator makes Count and NoteEntry instructions, and flags
// branches, only while coverage is on, so other code runs as if this file did not exist.

import { MARKER_PREFIX } from '../src/engine/wasm/protocol'
import { Instruction } from './block'
import { Word } from './word'

export let isCovering = false
let discoveries: f64 = 0

/** The host must then discard the blocks. */
export function startCoverage(): void {
  isCovering = true
}

export function countDiscoveries(): f64 {
  return discoveries
}

export function isMarker(constant: Word): bool {
  return constant.limb1 === u64(MARKER_PREFIX) && (constant.limb2 | constant.limb3) === 0
}

/** An instruction keeps the ways that are yet to be seen in its own flags, so new blocks have seen none. */
export function note(instruction: Instruction, way: u8): void {
  if (!instruction.has(way)) return
  instruction.flags &= ~way
  discoveries++
}
