// What coverage needs from the core. The translator makes Count and Note instructions only while
// coverage is on, so other code runs as if this file did not exist.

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

/** A Note keeps the ways that it has seen in its own operand, so new blocks have seen none. */
export function note(instruction: Instruction, way: u32): void {
  if ((instruction.operand & way) !== 0) return
  instruction.operand |= way
  discoveries++
}
