import {
  EXIT_BLOCKS_FULL,
  EXIT_PAUSE,
  HALT_INVALID_JUMP,
  HALT_OUT_OF_GAS,
  HALT_STACK_OVERFLOW,
  HALT_STACK_UNDERFLOW,
} from '../src/engine/wasm/protocol'
import {
  Block,
  Exit,
  Instruction,
  IS_NEGATED,
  IS_NUMBERED,
  UNSEEN_EXIT,
  UNSEEN_STAY,
  wordIn,
} from './block'
import { noteBranch } from './branches'
import { note } from './coverage'
import { addModulo, divide, modulo, multiplyModulo, signedDivide, signedModulo } from './division'
import { observe } from './feedback'
import { Frame } from './frame'
import { countMarker } from './host'
import { SCRATCH_WORD, WORD_SIZE } from './layout'
import { CONTINUE, copyPadded, reserve } from './memory'
import { runMetered } from './metered'
import { Op } from './opcodes'
import { Traits } from './traits'
import { hasRoomForBlock, translateBlock, translateOpcode } from './translator'
import { Word } from './word'

/**
 * V8 cannot replace a WebAssembly function while it runs. Returning to the host after this much
 * gas lets a long call move on to the optimized version of the loop, and lets deadlines be checked.
 */
const GAS_BETWEEN_PAUSES: i64 = 200_000

/** Gas limits go up to 2^64 - 1. The loop counts this much of it, so that the count can go negative. */
const MAX_COUNTED_GAS: u64 = 1 << 62

/** What is left of held gas once an opcode's fixed cost is paid. */
function heldGasAfter(frame: Frame, opcode: i32): u64 {
  const cost: u64 = opcode === Op.Halt ? 0 : Traits.of(opcode).gas
  return frame.heldGas - min(frame.heldGas, cost)
}

/** The address of the word of calldata at that offset. */
function callDataAt(frame: Frame, offset: Word): usize {
  if (offset.fitsIn(32) && offset.limb0 + WORD_SIZE <= u64(frame.callDataSize)) {
    return frame.callData + usize(offset.limb0)
  }
  copyPadded(SCRATCH_WORD, frame.callData, frame.callDataSize, offset, WORD_SIZE)
  return SCRATCH_WORD
}

/** Points the exit of a computed jump at its destination. Returns whether that is a valid one. */
function aim(frame: Frame, exit: Exit, destination: Word): bool {
  if (exit.link !== 0 && destination.saturated === u64(exit.position)) return true
  exit.position = u32(destination.limb0)
  exit.link = 0
  return frame.isJumpDestination(destination.saturated)
}

function isTaken(branch: Instruction, holds: bool): bool {
  const leaves = holds !== branch.has(IS_NEGATED)
  if (branch.has(IS_NUMBERED)) noteBranch(branch.detail + u32(leaves))
  note(branch, leaves ? UNSEEN_EXIT : UNSEEN_STAY)
  return leaves
}

/**
 * Runs a frame until it ends, makes a call, halts or pauses, and returns the opcode or the reason.
 * With `isStepping` it pauses after one opcode.
 *
 * A block is paid for on entry even if that takes `gas` below zero. The true amount at any
 * instruction is `gas + prepaid`, which is checked before anything happens that could be seen.
 */
export function interpret(frame: Frame, isStepping: bool): i32 {
  const uncountedGas = frame.gasLeft - min(frame.gasLeft, MAX_COUNTED_GAS)
  // While gas is held, the count only times the pauses.
  let gas = i64(frame.heldGas === 0 ? frame.gasLeft - uncountedGas : MAX_COUNTED_GAS)
  let pauseBelow = isStepping ? gas : max<i64>(gas - GAS_BETWEEN_PAUSES, 0)
  let top = frame.top
  let position = frame.programCounter
  let lastExit = changetype<Exit>(SCRATCH_WORD)
  let block = Block.at(0)
  let exit = EXIT_PAUSE

  while (gas >= pauseBelow) {
    if (block === Block.at(0)) {
      block = Block.at(load<usize>(frame.tableEntry(position)) & ~1)
      lastExit.link = changetype<usize>(block)
    }
    if (isStepping || block === Block.at(0) || !block.fits(frame, top)) {
      if (!hasRoomForBlock()) {
        exit = EXIT_BLOCKS_FULL
        break
      }
      if (isStepping) pauseBelow = i64.MAX_VALUE
      else if (block === Block.at(0)) block = translateBlock(frame, position)
      // One opcode at a time finds the exact place where the stack fails, if it does.
      if (isStepping || !block.fits(frame, top)) block = translateOpcode(frame, position)
      if (!block.fits(frame, top)) {
        gas -= block.gas
        const isShort = top.address + block.stackNeeded > frame.stackBase
        exit = isShort ? HALT_STACK_UNDERFLOW : HALT_STACK_OVERFLOW
        break
      }
    }
    gas -= block.gas

    // In this switch `continue` goes to the next instruction. `break` takes the instruction's exit,
    // for `runMetered` if `opcode` is set, and for the block at `position` if it is not.
    for (let instruction = block.first; ; instruction = instruction.next) {
      const first = wordIn(instruction.first, top)
      const second = wordIn(instruction.second, top)
      const result = wordIn(instruction.result, top)
      let opcode: i32 = -1

      switch (i32(instruction.op)) {
        case Op.Add:
          result.setSum(first, second)
          continue
        case Op.Mul:
          result.setProduct(first, second)
          continue
        case Op.Sub:
          result.setDifference(first, second)
          continue
        case Op.Div:
          divide(result, first, second)
          continue
        case Op.SDiv:
          signedDivide(result, first, second)
          continue
        case Op.Mod:
          modulo(result, first, second)
          continue
        case Op.SMod:
          signedModulo(result, first, second)
          continue
        case Op.AddMod:
          addModulo(result, first, second, wordIn(instruction.detail, top))
          continue
        case Op.MulMod:
          multiplyModulo(result, first, second, wordIn(instruction.detail, top))
          continue
        case Op.SignExtend:
          result.setSignExtended(second, first.saturated)
          continue

        case Op.Lt:
          result.setSmall(u64(first.isLessThan(second)))
          continue
        case Op.SLt:
          result.setSmall(u64(first.isSignedLessThan(second)))
          continue
        case Op.Eq:
          result.setSmall(u64(first.equals(second)))
          continue
        case Op.IsZero:
          result.setSmall(u64(first.isZero))
          continue
        case Op.And:
          result.setAnd(first, second)
          continue
        case Op.Or:
          result.setOr(first, second)
          continue
        case Op.Xor:
          result.setXor(first, second)
          continue
        case Op.Not:
          result.invert(first)
          continue
        case Op.Byte:
          result.setSmall(second.byteAt(first))
          continue
        case Op.Shl:
          result.setShiftedLeft(second, first.saturated)
          continue
        case Op.Shr:
          result.setShiftedRight(second, first.saturated, 0)
          continue
        case Op.Sar:
          result.setShiftedRight(second, first.saturated, u64(i64(second.limb3) >> 63))
          continue
        case Op.Clz:
          result.setSmall(256 - first.bitLength)
          continue

        case Op.Address:
          result.set(frame.recipient)
          continue
        case Op.Caller:
          result.set(frame.caller)
          continue
        case Op.CallValue:
          result.set(frame.value)
          continue
        case Op.CallDataSize:
          result.setSmall(frame.callDataSize)
          continue
        case Op.ReturnDataSize:
          result.setSmall(frame.returnDataSize)
          continue
        case Op.CallDataLoad:
          result.loadBigEndian(callDataAt(frame, first))
          continue

        case Op.MLoad:
          opcode = Op.MLoad
          if (!frame.hasWordAt(first)) break
          result.loadBigEndian(frame.memoryAt(first))
          continue
        case Op.MStore:
          opcode = Op.MStore
          if (!frame.hasWordAt(first)) break
          second.storeBigEndian(frame.memoryAt(first))
          continue

        case Op.Goto:
          break
        case Op.GotoIfZero:
          if (!isTaken(instruction, first.isZero)) continue
          break
        case Op.GotoIfLess:
          if (!isTaken(instruction, first.isLessThan(second))) continue
          break
        case Op.GotoIfSignedLess:
          if (!isTaken(instruction, first.isSignedLessThan(second))) continue
          break
        case Op.GotoIfEqual:
          if (!isTaken(instruction, first.equals(second))) continue
          break
        case Op.JumpI:
        case Op.Jump:
          if (instruction.op === u8(Op.JumpI) && second.isZero) continue
          if (!aim(frame, instruction.exit, first)) opcode = Op.Jump
          break

        case Op.Observe:
          observe(frame, instruction, first, second)
          continue
        case Op.Count:
          result.set(first)
          if (countMarker(u32(first.limb0 >> 32), u32(first.limb0))) result.setSmall(0)
          continue
        case Op.NoteEntry:
          note(instruction, UNSEEN_STAY)
          continue

        default:
          opcode = instruction.op
      }

      gas += instruction.prepaid
      if (opcode < 0) {
        lastExit = instruction.exit
        top = lastExit.take(top)
        position = lastExit.position
        block = Block.at(lastExit.link)
        break
      }

      // Those two have no exit. They run again once memory has grown.
      const lacksMemory = opcode === Op.MLoad || opcode === Op.MStore
      if (!lacksMemory) top = instruction.exit.take(top)
      frame.programCounter = instruction.detail
      if (gas < 0) return HALT_OUT_OF_GAS
      frame.stackTop = top.address
      frame.gasLeft = frame.heldGas === 0 ? u64(gas) + uncountedGas : heldGasAfter(frame, opcode)
      if (opcode === Op.Jump) return HALT_INVALID_JUMP
      if (opcode === Op.Halt) return instruction.first
      const outcome = lacksMemory ? reserve(frame, first, WORD_SIZE) : runMetered(frame, opcode)
      if (outcome !== CONTINUE) return outcome
      top = frame.top
      if (frame.heldGas === 0) gas = i64(frame.gasLeft - uncountedGas)
      gas -= instruction.prepaid
      if (lacksMemory) instruction = instruction.previous
    }
  }

  frame.programCounter = position
  if (gas < 0) return HALT_OUT_OF_GAS
  frame.stackTop = top.address
  frame.gasLeft = frame.heldGas === 0 ? u64(gas) + uncountedGas : frame.heldGas
  return exit
}
