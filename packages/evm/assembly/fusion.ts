// Shortens a finished block. Most of what compiled Solidity does is to put an input on the stack
// for the next instruction, which can as well read it where it lies.

import { Block, Instruction } from './block'
import { keepConstant } from './constants'
import { SCRATCH_WORD, WORD_SIZE } from './layout'
import { Op } from './opcodes'
import { Word } from './word'

/** Returns the new last instruction. */
export function fuse(block: Block, last: Instruction): Instruction {
  let kept = block.first
  for (let next = kept.next; next !== last.next; next = next.next) {
    kept = kept.next
    kept.set(next)
    while (kept !== block.first && absorb(kept.previous, kept)) {
      kept.previous.set(kept)
      kept = kept.previous
    }
  }
  return kept
}

/** Makes `current` do the work of `previous` too, if it can. */
function absorb(previous: Instruction, current: Instruction): bool {
  if (!readsInput(current.op)) return false
  if (current.hasConstantInput) return isPush(previous) && foldConstants(previous, current)
  if (!current.popsInput) return false

  if (previous.op === u8(Op.Dup)) {
    current.readInputAt(previous.operand * WORD_SIZE)
  } else if (isPush(previous)) {
    current.readInputAt(u32(constantOf(previous).address))
    if (current.op === u8(Op.Not)) {
      Word.at(current.operand).invert(Word.at(current.operand))
      current.op = u8(Op.PushWide)
    }
  } else if (previous.op === u8(Op.Swap) && previous.operand === 1 && mirrorOf(current.op) >= 0) {
    current.op = u8(mirrorOf(current.op))
  } else if (current.op === u8(Op.GotoIfZero) && branchOf(previous.op) >= 0) {
    // A comparison that holds leaves a word that is not zero.
    current.op = u8(branchOf(previous.op))
    current.negate()
    current.takeInputOf(previous)
  } else {
    return false
  }
  return true
}

function readsInput(op: i32): bool {
  switch (op) {
    case Op.Sub:
    case Op.Shl:
    case Op.Shr:
    case Op.Not:
    case Op.IsZero:
    case Op.MLoad:
    case Op.MStore:
    case Op.CallDataLoad:
    case Op.GotoIfZero:
      return true
    default:
      return mirrorOf(op) >= 0
  }
}

/** The instruction that gives the same result with its two inputs swapped, or -1. */
function mirrorOf(op: i32): i32 {
  switch (op) {
    case Op.Add:
    case Op.Mul:
    case Op.Eq:
    case Op.And:
    case Op.Or:
    case Op.Xor:
      return op
    case Op.Lt:
      return Op.Gt
    case Op.Gt:
      return Op.Lt
    case Op.SLt:
      return Op.SGt
    case Op.SGt:
      return Op.SLt
    default:
      return -1
  }
}

/** The branch that makes the same comparison, or -1. */
function branchOf(op: i32): i32 {
  if (op === Op.IsZero) return Op.GotoIfZero
  if (op === Op.Lt) return Op.GotoIfLess
  if (op === Op.Gt) return Op.GotoIfGreater
  return op === Op.Eq ? Op.GotoIfEqual : -1
}

function isPush(instruction: Instruction): bool {
  return instruction.op === u8(Op.PushSmall) || instruction.op === u8(Op.PushWide)
}

function constantOf(push: Instruction): Word {
  if (push.op === u8(Op.PushWide)) return Word.at(push.operand)
  const constant = keepConstant()
  constant.setSmall(push.operand)
  return constant
}

/** The optimizer spells out masks and selectors, as in `(1 << 160) - 1`, to keep code short. */
function foldConstants(push: Instruction, current: Instruction): bool {
  if (current.op !== u8(Op.Shl) && current.op !== u8(Op.Sub)) return false
  const first = Word.at(current.operand)
  const second = Word.at(SCRATCH_WORD)
  if (push.op === u8(Op.PushWide)) second.set(Word.at(push.operand))
  else second.setSmall(push.operand)
  if (current.op === u8(Op.Shl)) second.shiftLeft(first.saturated)
  else second.setDifference(first, second)
  first.set(second)
  current.op = u8(Op.PushWide)
  return true
}
