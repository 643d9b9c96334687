import {
  EXIT_BLOCKS_FULL,
  EXIT_PAUSE,
  HALT_INVALID_JUMP,
  HALT_OUT_OF_GAS,
  HALT_STACK_OVERFLOW,
  HALT_STACK_UNDERFLOW,
} from '../src/engine/wasm/protocol'
import { Block } from './block'
import { noteBranch } from './branches'
import { note } from './coverage'
import { addModulo, divide, modulo, multiplyModulo, signedDivide, signedModulo } from './division'
import { observe } from './feedback'
import { Frame } from './frame'
import { countMarker } from './host'
import { WORD_SIZE } from './layout'
import { CONTINUE } from './memory'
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
  let exit = EXIT_PAUSE

  while (gas >= pauseBelow) {
    let block = Block.at(load<usize>(frame.tableEntry(position)) & ~1)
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

    // In this switch `continue` goes to the next instruction, and `break` leaves for `runMetered`
    // if `opcode` is set, and for the block at `position` if it is not.
    for (let instruction = block.first; ; instruction = instruction.next) {
      // The first input. Each case moves `top` to where its result goes.
      let first = top
      let opcode: i32 = -1

      switch (i32(instruction.op)) {
        case Op.PushSmall:
          top = top.above
          top.setSmall(instruction.operand)
          continue
        case Op.PushWide:
          top = top.above
          top.set(Word.at(instruction.operand))
          continue
        case Op.Dup:
          top = top.above
          top.set(first.below(instruction.operand))
          continue
        case Op.Swap:
          top.swapWith(top.below(instruction.operand))
          continue
        case Op.SwapPop:
          top.below(instruction.operand).set(top)
          top = top.below(1)
          continue
        case Op.Drop:
          top = top.below(instruction.operand)
          continue

        case Op.Add:
          first = instruction.input(top)
          top = instruction.rest(top)
          top.setSum(first, top)
          continue
        case Op.AddSmall:
          top.addSmall(instruction.operand)
          continue
        case Op.Mul:
          first = instruction.input(top)
          top = instruction.rest(top)
          top.setProduct(first, top)
          continue
        case Op.Sub:
          first = instruction.input(top)
          top = instruction.rest(top)
          top.setDifference(first, top)
          continue
        case Op.Div:
          top = top.below(1)
          divide(top, first, top)
          continue
        case Op.SDiv:
          top = top.below(1)
          signedDivide(top, first, top)
          continue
        case Op.Mod:
          top = top.below(1)
          modulo(top, first, top)
          continue
        case Op.SMod:
          top = top.below(1)
          signedModulo(top, first, top)
          continue
        case Op.AddMod:
          top = top.below(2)
          addModulo(top, first, first.below(1), top)
          continue
        case Op.MulMod:
          top = top.below(2)
          multiplyModulo(top, first, first.below(1), top)
          continue
        case Op.SignExtend:
          top = top.below(1)
          top.extendSign(first)
          continue

        case Op.Lt:
          first = instruction.input(top)
          top = instruction.rest(top)
          top.setSmall(u64(first.isLessThan(top)))
          continue
        case Op.Gt:
          first = instruction.input(top)
          top = instruction.rest(top)
          top.setSmall(u64(top.isLessThan(first)))
          continue
        case Op.SLt:
          first = instruction.input(top)
          top = instruction.rest(top)
          top.setSmall(u64(first.isSignedLessThan(top)))
          continue
        case Op.SGt:
          first = instruction.input(top)
          top = instruction.rest(top)
          top.setSmall(u64(top.isSignedLessThan(first)))
          continue
        case Op.Eq:
          first = instruction.input(top)
          top = instruction.rest(top)
          top.setSmall(u64(first.equals(top)))
          continue
        case Op.IsZero:
          first = instruction.input(top)
          top = instruction.rest(top).above
          top.setSmall(u64(first.isZero))
          continue
        case Op.And:
          first = instruction.input(top)
          top = instruction.rest(top)
          top.setAnd(first, top)
          continue
        case Op.Or:
          first = instruction.input(top)
          top = instruction.rest(top)
          top.setOr(first, top)
          continue
        case Op.Xor:
          first = instruction.input(top)
          top = instruction.rest(top)
          top.setXor(first, top)
          continue
        case Op.Not:
          first = instruction.input(top)
          top = instruction.rest(top).above
          top.invert(first)
          continue
        case Op.Byte:
          top = top.below(1)
          top.setSmall(top.byteAt(first))
          continue
        case Op.Shl:
          first = instruction.input(top)
          top = instruction.rest(top)
          top.shiftLeft(first.saturated)
          continue
        case Op.Shr:
          first = instruction.input(top)
          top = instruction.rest(top)
          top.shiftRight(first.saturated, 0)
          continue
        case Op.Sar:
          top = top.below(1)
          top.shiftRight(first.saturated, u64(i64(top.limb3) >> 63))
          continue
        case Op.Clz:
          top.setSmall(256 - top.bitLength)
          continue

        case Op.Address:
          top = top.above
          top.set(frame.recipient)
          continue
        case Op.Caller:
          top = top.above
          top.set(frame.caller)
          continue
        case Op.CallValue:
          top = top.above
          top.set(frame.value)
          continue
        case Op.CallDataSize:
          top = top.above
          top.setSmall(frame.callDataSize)
          continue
        case Op.ReturnDataSize:
          top = top.above
          top.setSmall(frame.returnDataSize)
          continue
        case Op.CallDataLoad:
          first = instruction.input(top)
          top = instruction.rest(top).above
          if (first.fitsIn(32) && first.limb0 + WORD_SIZE <= u64(frame.callDataSize)) {
            top.loadBigEndian(frame.callData + usize(first.limb0))
            continue
          }
          top.set(first)
          opcode = Op.CallDataLoad
          break

        case Op.MLoad:
          first = instruction.input(top)
          top = instruction.rest(top).above
          if (frame.hasWordAt(first)) {
            top.loadBigEndian(frame.memoryAt(first))
            continue
          }
          top.set(first)
          opcode = Op.MLoad
          break
        case Op.MLoadAt:
          top = top.above
          if (u64(instruction.operand) + WORD_SIZE <= u64(frame.memorySize)) {
            top.loadBigEndian(frame.stackBase + instruction.operand)
            continue
          }
          top.setSmall(instruction.operand)
          opcode = Op.MLoad
          break
        case Op.MStore:
          first = instruction.input(top)
          top = instruction.rest(top).above
          if (frame.hasWordAt(first)) {
            top.below(1).storeBigEndian(frame.memoryAt(first))
            top = top.below(2)
            continue
          }
          top.set(first)
          opcode = Op.MStore
          break
        case Op.MStoreAt:
          if (u64(instruction.operand) + WORD_SIZE <= u64(frame.memorySize)) {
            top.storeBigEndian(frame.stackBase + instruction.operand)
            top = top.below(1)
            continue
          }
          top = top.above
          top.setSmall(instruction.operand)
          opcode = Op.MStore
          break

        case Op.Goto:
          position = instruction.position
          break
        case Op.GotoIfZero:
          first = instruction.input(top)
          top = instruction.rest(top)
          if (first.isZero === instruction.isNegated) continue
          position = instruction.position
          break
        case Op.GotoIfLess:
          first = instruction.input(top)
          top = instruction.rest(top).below(1)
          if (first.isLessThan(top.above) === instruction.isNegated) continue
          position = instruction.position
          break
        case Op.GotoIfGreater:
          first = instruction.input(top)
          top = instruction.rest(top).below(1)
          if (top.above.isLessThan(first) === instruction.isNegated) continue
          position = instruction.position
          break
        case Op.GotoIfEqual:
          first = instruction.input(top)
          top = instruction.rest(top).below(1)
          if (first.equals(top.above) === instruction.isNegated) continue
          position = instruction.position
          break
        case Op.Jump:
          top = top.below(1)
          position = u32(first.limb0)
          if (!frame.isJumpDestination(first.saturated)) opcode = Op.Jump
          break
        case Op.JumpI:
          top = top.below(2)
          if (first.below(1).isZero) continue
          position = u32(first.limb0)
          if (!frame.isJumpDestination(first.saturated)) opcode = Op.Jump
          break

        case Op.Observe:
          observe(frame, instruction, top)
          continue
        case Op.Count:
          if (countMarker(u32(top.limb0 >> 32), u32(top.limb0))) top.setSmall(0)
          continue
        case Op.NoteEntry:
          note(instruction, 1)
          continue
        case Op.NoteBranch:
          noteBranch(instruction.operand + u32(top.isZero))
          continue
        case Op.NoteCondition:
          note(instruction, top.isZero ? 1 : 2)
          continue

        default:
          opcode = instruction.op
      }

      gas += instruction.prepaid
      if (opcode < 0) break

      frame.programCounter = instruction.position
      if (gas < 0) return HALT_OUT_OF_GAS
      frame.stackTop = top.address
      frame.gasLeft = frame.heldGas === 0 ? u64(gas) + uncountedGas : heldGasAfter(frame, opcode)
      if (opcode === Op.Jump) return HALT_INVALID_JUMP
      if (opcode === Op.Halt) return instruction.operand
      const outcome = runMetered(frame, opcode)
      if (outcome !== CONTINUE) return outcome
      top = frame.top
      if (frame.heldGas === 0) gas = i64(frame.gasLeft - uncountedGas)
      gas -= instruction.prepaid
    }
  }

  frame.programCounter = position
  if (gas < 0) return HALT_OUT_OF_GAS
  frame.stackTop = top.address
  frame.gasLeft = frame.heldGas === 0 ? u64(gas) + uncountedGas : frame.heldGas
  return exit
}
