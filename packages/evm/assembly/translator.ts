// Turns bytecode into blocks, each when it is first reached. A block runs on through JUMPDESTs,
// jumps to a constant and branches that are not taken, so the same code can be in several.

import {
  BLOCKS_START,
  CODE_START,
  HALT_INVALID_INSTRUCTION,
  HALT_NOT_ACTIVATED,
  HALT_UNKNOWN_OPCODE,
} from '../src/engine/wasm/protocol'
import { Block, INSTRUCTION_SIZE, Instruction } from './block'
import { branchesOf, isNotingBranches } from './branches'
import { constantsStart, dropConstants, keepConstant } from './constants'
import { isCovering, isMarker } from './coverage'
import { isInstrumenting, observation, Watch } from './feedback'
import { Frame } from './frame'
import { fuse } from './fusion'
import { SCRATCH_WORD, WORD_SIZE } from './layout'
import { Op } from './opcodes'
import { revision, setFrameRevision } from './rules'
import { Traits } from './traits'
import { Word } from './word'

/** Past this many opcodes a block ends at the next JUMPDEST, where another is likely to start. */
const PREFERRED_LENGTH: i32 = 64
/** Low enough for a block's gas to fit in `Instruction.prepaid`, even if all of it is LOGs. */
const MAX_LENGTH: i32 = 160
const MAX_BLOCK_SIZE: usize = usize(MAX_LENGTH + 2) * (INSTRUCTION_SIZE + WORD_SIZE)

/** Rises whenever the blocks are thrown away. */
export let generation: u32 = 1

let blocksEnd: usize = BLOCKS_START

// The block that is being made.
let block: Block = Block.at(0)
let last: Instruction = Instruction.at(0)

/** Forgets all blocks. The host must then make every block table anew. */
export function discardBlocks(newRevision: i32): void {
  setFrameRevision(newRevision)
  generation++
  blocksEnd = BLOCKS_START
  dropConstants(CODE_START)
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
  translate(frame, position, MAX_LENGTH)
  blocksEnd = changetype<usize>(fuse(block, last).next)
  const entry = frame.tableEntry(position)
  store<usize>(entry, load<usize>(entry) | changetype<usize>(block))
  return block
}

/** Makes a block of one opcode, which the next translation overwrites. */
export function translateOpcode(frame: Frame, position: u32): Block {
  const keptConstants = constantsStart
  translate(frame, position, 1)
  dropConstants(keptConstants)
  return block
}

function translate(frame: Frame, position: u32, maxLength: i32): void {
  block = Block.at(blocksEnd)
  block.gas = 0
  last = block.first.previous
  let height: i32 = 0
  let lowest: i32 = 0
  let highest: i32 = 0
  if (isCovering) emit(Op.NoteEntry, 0, position)

  for (let length = 0; ; length++) {
    const opcode: i32 = load<u8>(frame.code + position)
    if (length === maxLength || (length >= PREFERRED_LENGTH && opcode === Op.JumpDest)) {
      emit(Op.Goto, 0, position)
      break
    }
    const traits = Traits.of(opcode)
    block.gas += traits.gas
    if (!traits.exists || i32(traits.since) > revision) {
      emit(Op.Halt, traits.exists ? HALT_NOT_ACTIVATED : HALT_UNKNOWN_OPCODE, position)
      break
    }
    lowest = min(lowest, height - traits.inputs)
    height += i32(traits.outputs) - traits.inputs
    highest = max(highest, height)

    if (opcode === Op.Jump && followsJumpDestination(frame)) {
      position = takeOperand()
    } else {
      position = append(frame, opcode, position)
      if (endsBlock(opcode)) break
    }
  }

  block.stackNeeded = -lowest * WORD_SIZE
  block.stackGrowth = highest * WORD_SIZE
  for (let instruction = block.first; instruction !== last.next; instruction = instruction.next) {
    instruction.prepaid = u16(block.gas) - instruction.prepaid
  }
}

function endsBlock(opcode: i32): bool {
  return opcode === Op.Stop || opcode === Op.Jump || opcode >= Op.Create
}

/** Adds an opcode to the block, fused with those before it if it can be. Returns the next position. */
function append(frame: Frame, opcode: i32, position: u32): u32 {
  if (opcode >= Op.Push0 && opcode <= Op.Push32) {
    const size: u32 = opcode - Op.Push0
    appendPush(frame.code + position + 1 + size, size, position)
    return position + 1 + size
  }
  if (isInstrumenting) observeInputs(frame, opcode, position)
  if (opcode >= Op.Dup1 && opcode <= Op.Dup16) {
    emit(Op.Dup, opcode - Op.Dup1, position)
  } else if (opcode >= Op.Swap1 && opcode <= Op.Swap16) {
    emit(Op.Swap, opcode - Op.Swap1 + 1, position)
  } else if (opcode === Op.Pop) {
    if (follows(Op.Swap)) emit(Op.SwapPop, takeOperand(), position)
    else emit(Op.Drop, follows(Op.Drop) ? takeOperand() + 1 : 1, position)
  } else if (opcode === Op.JumpI && followsJumpDestination(frame)) {
    const destination = takeOperand()
    const isNegated = follows(Op.IsZero)
    if (isNegated) takeOperand()
    else if (isInstrumenting) observeCondition(frame, position)
    if (isCovering) emit(Op.NoteCondition, 0, position)
    const branches = isNotingBranches ? branchesOf(frame.code, frame.codeSize, position) : -1
    if (branches >= 0) emit(Op.NoteBranch, branches, position)
    emit(Op.GotoIfZero, 0, destination)
    if (!isNegated) last.negate()
  } else if (opcode === Op.Add && follows(Op.PushSmall)) {
    emit(Op.AddSmall, takeOperand(), position)
  } else if (opcode === Op.MLoad && follows(Op.PushSmall)) {
    emit(Op.MLoadAt, takeOperand(), position)
  } else if (opcode === Op.MStore && follows(Op.PushSmall)) {
    emit(Op.MStoreAt, takeOperand(), position)
  } else if (opcode === Op.Pc) {
    emit(Op.PushSmall, position, position)
  } else if (opcode === Op.Invalid) {
    emit(Op.Halt, HALT_INVALID_INSTRUCTION, position)
  } else if (opcode !== Op.JumpDest) {
    emit(opcode, 0, position)
  }
  return position + 1
}

function observeInputs(frame: Frame, opcode: i32, position: u32): void {
  let watch: Watch
  if (opcode === Op.Lt || opcode === Op.Gt) watch = Watch.Unsigned
  else if (opcode === Op.SLt || opcode === Op.SGt) watch = Watch.Signed
  else if (opcode === Op.Eq) watch = Watch.Equality
  else if (opcode === Op.Keccak256) watch = Watch.Hash
  else if (opcode === Op.Call) watch = Watch.Call
  else if (opcode === Op.StaticCall) watch = Watch.StaticCall
  else {
    if (opcode === Op.IsZero) observeCondition(frame, position)
    return
  }
  emit(Op.Observe, observation(frame, position, watch), position)
}

/** Observes a word that is about to be tested against zero, unless a comparison has just made it. */
function observeCondition(frame: Frame, position: u32): void {
  for (let op = Op.Lt; op <= Op.IsZero; op++) if (follows(op)) return
  if (follows(Op.Sub) || follows(Op.Xor)) {
    // The optimizer's way to write `a != b`.
    const difference = last.op
    last = last.previous
    emit(Op.Observe, observation(frame, position, Watch.Equality), position)
    emit(difference, 0, position)
  } else {
    emit(Op.Observe, observation(frame, position, Watch.Zero), position)
  }
}

function appendPush(end: usize, size: u32, position: u32): void {
  const constant = Word.at(SCRATCH_WORD)
  constant.loadBigEndianTail(end, size)
  if (constant.fitsIn(32)) {
    emit(Op.PushSmall, u32(constant.limb0), position)
  } else {
    const kept = keepConstant()
    kept.set(constant)
    emit(Op.PushWide, u32(kept.address), position)
    if (isCovering && isMarker(constant)) emit(Op.Count, 0, position)
  }
}

function emit(op: i32, operand: u32, position: u32): void {
  last = last.next
  last.start(op, operand, position)
  // Until the block's total is known, this holds the gas so far.
  last.prepaid = u16(block.gas)
}

function follows(op: i32): bool {
  return last.next !== block.first && last.op === u8(op)
}

function followsJumpDestination(frame: Frame): bool {
  return follows(Op.PushSmall) && frame.isJumpDestination(last.operand)
}

/** Removes the last instruction and returns its operand. */
function takeOperand(): u32 {
  last = last.previous
  return last.next.operand
}
