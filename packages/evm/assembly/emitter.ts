// Makes the instructions of a block, one opcode at a time.

import { Block, Instruction, IS_NEGATED, IS_NUMBERED, UNSEEN_EXIT, UNSEEN_STAY } from './block'
import { branchesOf, isNotingBranches } from './branches'
import { isCovering, isMarker } from './coverage'
import { isInstrumenting, observation, Watch } from './feedback'
import { Frame } from './frame'
import { LEFT_OPERAND, RIGHT_OPERAND } from './layout'
import { Op } from './opcodes'
import * as stack from './stack-model'
import { Traits } from './traits'
import { Word } from './word'

let block: Block = Block.at(0)
export let last: Instruction = Instruction.at(0)

export function startBlock(address: usize): Block {
  block = Block.at(address)
  block.gas = 0
  last = block.first.previous
  stack.resetModel()
  if (isCovering) emit(Op.NoteEntry, 0, 0).flags = UNSEEN_STAY
  return block
}

function emit(op: i32, first: i32, second: i32): Instruction {
  last = last.next
  last.op = u8(op)
  last.flags = 0
  // Until the block's total is known, this holds the gas so far.
  last.prepaid = u16(block.gas)
  last.first = stack.operandOf(first)
  last.second = stack.operandOf(second)
  return last
}

/** Adds an instruction that can leave the opcode loop. */
export function emitExit(op: i32, position: u32, first: i32 = 0, second: i32 = 0): Instruction {
  emit(op, first, second).result = changetype<i32>(stack.makeExit(position))
  last.detail = position
  return last
}

/** `end` is the address after the `size` bytes of its value. */
export function appendPush(end: usize, size: u32): void {
  const constant = Word.at(LEFT_OPERAND)
  constant.loadBigEndianTail(end, size)
  const place = stack.placeOfConstant(constant)
  if (isCovering && isMarker(constant)) emit(Op.Count, place, 0).result = stack.pushResult()
  else stack.push(place)
}

/** Adds any opcode but a PUSH, or a JUMP that the block follows. */
export function append(frame: Frame, opcode: i32, position: u32): void {
  if (opcode >= Op.Dup1 && opcode <= Op.Dup16) stack.push(stack.peek(opcode - Op.Dup1))
  else if (opcode >= Op.Swap1 && opcode <= Op.Swap16) stack.swap(opcode - Op.Swap1 + 1)
  else if (opcode === Op.Pop) stack.pop()
  else if (opcode === Op.Pc) stack.push(stack.placeOfSmall(position))
  else if (opcode === Op.JumpI) appendBranch(frame, position)
  else if (opcode === Op.Jump) emitExit(opcode, position, stack.pop())
  else if (opcode !== Op.JumpDest) {
    if (isInstrumenting) observeInputs(frame, opcode, position)
    if (staysInLoop(opcode)) appendOperation(opcode, position)
    else {
      emitExit(opcode, position)
      stack.resetModel()
    }
  }
}

/** The others are those of metered.ts, which work on the stack itself. */
function staysInLoop(opcode: i32): bool {
  switch (opcode) {
    case Op.Address:
    case Op.Caller:
    case Op.CallValue:
    case Op.CallDataLoad:
    case Op.CallDataSize:
    case Op.ReturnDataSize:
    case Op.MLoad:
    case Op.MStore:
      return true
    default:
      return opcode >= Op.Add && opcode <= Op.Clz && opcode !== Op.Exp
  }
}

function appendOperation(opcode: i32, position: u32): void {
  const traits = Traits.of(opcode)
  const first = traits.inputs > 0 ? stack.pop() : 0
  const second = traits.inputs > 1 ? stack.pop() : 0
  const detail = traits.inputs > 2 ? u32(stack.operandOf(stack.pop())) : position
  if (foldConstants(opcode, first, second)) return
  if (opcode === Op.Gt) emit(Op.Lt, second, first)
  else if (opcode === Op.SGt) emit(Op.SLt, second, first)
  else emit(opcode, first, second)
  last.detail = detail
  if (traits.outputs > 0) last.result = stack.pushResult()
}

/** The optimizer spells out masks and selectors, as in `(1 << 160) - 1`, to keep code short. */
function foldConstants(opcode: i32, first: i32, second: i32): bool {
  const isBinary = (opcode === Op.Shl || opcode === Op.Sub) && stack.isConstant(second)
  if (!stack.isConstant(first) || !(isBinary || opcode === Op.Not)) return false
  const value = Word.at(LEFT_OPERAND)
  const other = Word.at(RIGHT_OPERAND)
  stack.readConstant(first, value)
  if (isBinary) stack.readConstant(second, other)
  if (opcode === Op.Shl) value.setShiftedLeft(other, value.saturated)
  else if (opcode === Op.Sub) value.setDifference(value, other)
  else value.invert(value)
  stack.push(stack.placeOfConstant(value))
  return true
}

/** The op of the last instruction if that has made the word in this place, and otherwise -1. */
function makerOf(place: i32): i32 {
  return last.next !== block.first && last.op <= u8(Op.Clz) && last.result === place ? last.op : -1
}

/** A branch to a constant takes over the comparison before it, if nothing else needs its result. */
function appendBranch(frame: Frame, position: u32): void {
  const target = stack.pop()
  let first = stack.pop()
  const destination = stack.smallValueOf(target)
  if (!frame.isJumpDestination(destination)) {
    emitExit(Op.JumpI, position, target, first)
    return
  }
  if (isInstrumenting) observeCondition(frame, position, first)
  let op: i32 = Op.GotoIfZero
  let second = 0
  let flags = IS_NEGATED
  while (op === Op.GotoIfZero && branchOf(makerOf(first)) >= 0 && !stack.isInUse(first)) {
    op = branchOf(last.op)
    // A comparison that holds leaves a word that is not zero, and a difference of equals is zero.
    if (last.op !== u8(Op.Sub) && last.op !== u8(Op.Xor)) flags ^= IS_NEGATED
    first = last.first
    second = last.second
    last = last.previous
  }
  const branches = isNotingBranches ? branchesOf(frame.code, frame.codeSize, position) : -1
  if (branches >= 0) flags |= IS_NUMBERED
  if (isCovering) flags |= UNSEEN_STAY | UNSEEN_EXIT
  emitExit(op, destination, first, second).flags = flags
  last.detail = branches
}

/** The branch that can take the place of such an instruction, or -1. */
function branchOf(op: i32): i32 {
  if (op === Op.IsZero) return Op.GotoIfZero
  if (op === Op.Lt) return Op.GotoIfLess
  if (op === Op.SLt) return Op.GotoIfSignedLess
  return op === Op.Eq || op === Op.Sub || op === Op.Xor ? Op.GotoIfEqual : -1
}

function observeInputs(frame: Frame, opcode: i32, position: u32): void {
  if (opcode === Op.IsZero) observeCondition(frame, position, stack.peek(0))
  const watch = watchOf(opcode)
  if (watch < 0) return
  const depth = opcode === Op.Call ? 3 : opcode === Op.StaticCall ? 2 : 0
  emitObserve(observation(frame, position, watch), stack.peek(depth), stack.peek(depth + 1))
}

function watchOf(opcode: i32): i32 {
  if (opcode === Op.Lt || opcode === Op.Gt) return Watch.Unsigned
  if (opcode === Op.SLt || opcode === Op.SGt) return Watch.Signed
  if (opcode === Op.Eq) return Watch.Equality
  if (opcode === Op.Keccak256) return Watch.Hash
  return opcode === Op.Call || opcode === Op.StaticCall ? Watch.Call : -1
}

/** Observes a word that is about to be tested against zero, unless a comparison has just made it. */
function observeCondition(frame: Frame, position: u32, place: i32): void {
  const maker = makerOf(place)
  if (maker >= Op.Lt && maker <= Op.IsZero) return
  const equality = observation(frame, position, Watch.Equality)
  if (maker !== Op.Sub && maker !== Op.Xor) {
    emitObserve(equality, place, stack.placeOfSmall(0))
    return
  }
  // The optimizer's way to write `a != b`. The difference may overwrite an operand.
  const first = last.first
  const second = last.second
  last = last.previous
  emitObserve(equality, first, second)
  emit(maker, first, second).result = place
}

function emitObserve(observed: u32, first: i32, second: i32): void {
  emit(Op.Observe, first, second).result = observed
}
