// Turns bytecode into blocks, each when it is first reached. A block runs on through JUMPDESTs,
// jumps to a constant and branches that are not taken, so the same code can be in several. The
// return of a function that the block itself has called is a jump to a constant too.

import {
  BLOCKS_START,
  HALT_INVALID_INSTRUCTION,
  HALT_NOT_ACTIVATED,
  HALT_UNKNOWN_OPCODE,
} from '../src/engine/wasm/protocol'
import { Block, INSTRUCTION_SIZE } from './block'
import { constantsStart, dropConstants, startConstants } from './constants'
import { append, appendPush, emitExit, last, startBlock } from './emitter'
import { Frame } from './frame'
import { WORD_SIZE } from './layout'
import { Op } from './opcodes'
import { revision, setFrameRevision } from './rules'
import { isCrowded, MAX_EXIT_SIZE, peek, pop, smallValueOf } from './stack-model'
import { Traits } from './traits'

/** Past this many opcodes a block ends at the next JUMPDEST, where another is likely to start. */
const PREFERRED_LENGTH: i32 = 64
/** Low enough for a block's gas to fit in `Instruction.prepaid`, even if all of it is LOGs. */
const MAX_LENGTH: i32 = 160
const MAX_BLOCK_SIZE: usize = usize(MAX_LENGTH + 2) * (2 * INSTRUCTION_SIZE + MAX_EXIT_SIZE)

/** Rises whenever the blocks are thrown away. */
export let generation: u32 = 1

let blocksEnd: usize = BLOCKS_START

/** Forgets all blocks. The host must then make every block table anew. */
export function discardBlocks(newRevision: i32): void {
  setFrameRevision(newRevision)
  generation++
  blocksEnd = BLOCKS_START
  dropConstants()
}

/** Makes the block table of some code, with each JUMPDEST that is not push data marked. */
export function markJumpDestinations(code: usize, size: u32, table: usize, tableSize: u32): void {
  memory.fill(table, 0, tableSize)
  for (let position: u32 = 0; position < size; position++) {
    const opcode: i32 = load<u8>(code + position)
    if (opcode === Op.JumpDest) store<u32>(table + (position << 2), 1)
    else if (opcode >= Op.Push1 && opcode <= Op.Push32) position += opcode - Op.Push0
  }
}

export function hasRoomForBlock(): bool {
  return blocksEnd + MAX_BLOCK_SIZE <= constantsStart
}

/** Makes the block that starts at `position`, and enters it in the frame's table. */
export function translateBlock(frame: Frame, position: u32): Block {
  startConstants(false)
  const block = translate(frame, position, MAX_LENGTH)
  blocksEnd = changetype<usize>(last.next)
  const entry = frame.tableEntry(position)
  store<usize>(entry, load<usize>(entry) | changetype<usize>(block))
  return block
}

/** Makes a block of one opcode, which the next translation overwrites. */
export function translateOpcode(frame: Frame, position: u32): Block {
  startConstants(true)
  return translate(frame, position, 1)
}

function translate(frame: Frame, position: u32, maxLength: i32): Block {
  const block = startBlock(blocksEnd)
  let height: i32 = 0
  let lowest: i32 = 0
  let highest: i32 = 0

  for (let length = 0; ; length++) {
    const opcode: i32 = load<u8>(frame.code + position)
    const isLong = length >= PREFERRED_LENGTH && opcode === Op.JumpDest
    if (length === maxLength || isLong || isCrowded()) {
      emitExit(Op.Goto, position)
      break
    }
    const traits = Traits.of(opcode)
    block.gas += traits.gas
    const halt = haltAt(opcode)
    if (halt !== 0) {
      emitExit(Op.Halt, position, halt)
      break
    }
    lowest = min(lowest, height - traits.inputs)
    height += i32(traits.outputs) - traits.inputs
    highest = max(highest, height)

    if (opcode >= Op.Push0 && opcode <= Op.Push32) {
      const size: u32 = opcode - Op.Push0
      position += 1 + size
      appendPush(frame.code + position, size)
    } else if (opcode === Op.Jump && frame.isJumpDestination(smallValueOf(peek(0)))) {
      position = smallValueOf(pop())
    } else {
      append(frame, opcode, position++)
      if (endsBlock(opcode)) break
    }
  }

  block.stackNeeded = -lowest * WORD_SIZE
  block.stackGrowth = highest * WORD_SIZE
  for (let instruction = block.first; instruction !== last.next; instruction = instruction.next) {
    instruction.prepaid = u16(block.gas) - instruction.prepaid
  }
  return block
}

/** The reason for which an opcode is sure to halt, or zero. */
function haltAt(opcode: i32): u32 {
  const traits = Traits.of(opcode)
  if (!traits.exists) return HALT_UNKNOWN_OPCODE
  if (i32(traits.since) > revision) return HALT_NOT_ACTIVATED
  return opcode === Op.Invalid ? HALT_INVALID_INSTRUCTION : 0
}

function endsBlock(opcode: i32): bool {
  return opcode === Op.Stop || opcode === Op.Jump || opcode >= Op.Create
}
