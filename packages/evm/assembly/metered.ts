// The instructions whose cost depends on their inputs, or that need state or the host. They work on the
// frame itself, where the opcode loop has put the exact gas and the top of the stack.

import {
  EXIT_REVERTED_BY_HOOK,
  HALT_OPERAND_TOO_LARGE,
  HALT_OUT_OF_GAS,
  HALT_RETURN_DATA_RANGE,
  HALT_STATIC_WRITE,
  WATCHED_OPCODES,
  WATCHED_WITHOUT_CODE,
  WATCHES_LOGS,
} from '../src/engine/wasm/protocol'
import { accountAt, copyExternalCode, noteUseOfEther, readAccount, selfDestruct } from './accounts'
import { isNotingBranches, noteSize } from './branches'
import { Frame } from './frame'
import { Gas } from './gas'
import * as host from './host'
import { SCRATCH_WORD } from './layout'
import { CONTINUE, copyBytes, copyPadded, handOver, reserve, reserveRange } from './memory'
import { prepareCall, prepareCreation } from './messages'
import { Op } from './opcodes'
import { rememberingKeccak } from './recent-hashes'
import { exponentByteGas } from './rules'
import { warmAccount } from './state/access'
import { loadSlot, loadTransient, storeSlot, storeTransient } from './storage'
import { Word } from './word'

/** Returns CONTINUE, a reason to halt, or the opcode if it starts or ends a frame. */
export function runMetered(frame: Frame, opcode: i32): i32 {
  if (isWatched(frame, opcode) && host.announceStep(opcode)) return EXIT_REVERTED_BY_HOOK
  const first = frame.top
  switch (opcode) {
    case Op.Exp:
      return exponentiate(frame, first, first.below(1))
    case Op.Keccak256:
      return hash(frame, first, first.below(1))
    case Op.Gas:
      frame.push().setSmall(frame.gasLeft)
      return CONTINUE
    case Op.CodeSize:
      frame.push().setSmall(frame.codeSize)
      return CONTINUE
    case Op.MSize:
      frame.push().setSmall(frame.memorySize)
      return CONTINUE

    case Op.MStore8:
      return storeByte(frame, first, first.below(1))
    case Op.MCopy:
      return copyWithinMemory(frame, first, first.below(1), first.below(2))
    case Op.CallDataCopy:
      return copyToMemory(frame, first, frame.callData, frame.callDataSize)
    case Op.CodeCopy:
      return copyToMemory(frame, first, frame.code, frame.codeSize)
    case Op.ExtCodeCopy:
      return copyExternalCode(frame, first)
    case Op.ReturnDataCopy:
      return copyReturnData(frame, first, first.below(1), first.below(2))

    case Op.SLoad:
      return loadSlot(frame, first)
    case Op.SStore:
      if (isNotingBranches) noteSize(frame, first.below(1))
      return storeSlot(frame, first, first.below(1))
    case Op.TLoad:
      return loadTransient(frame, first)
    case Op.TStore:
      return storeTransient(frame, first, first.below(1))
    case Op.Balance:
    case Op.ExtCodeSize:
    case Op.ExtCodeHash:
      return readAccount(frame, opcode, first)
    case Op.SelfBalance:
      // Under `isolate`, a running contract can be cold.
      warmAccount(frame.account)
      noteUseOfEther()
      frame.push().set(frame.account.value)
      return CONTINUE
    case Op.BlockHash:
    case Op.BlobHash:
      host.readEnvironment(opcode, first.address)
      return CONTINUE

    case Op.Log0:
    case Op.Log1:
    case Op.Log2:
    case Op.Log3:
    case Op.Log4:
      return log(frame, first, first.below(1), opcode - Op.Log0)

    case Op.Create:
    case Op.Create2:
      return prepareCreation(frame, opcode)
    case Op.Call:
    case Op.CallCode:
    case Op.DelegateCall:
    case Op.StaticCall:
      return prepareCall(frame, opcode)
    case Op.Stop:
      return opcode
    case Op.Return:
    case Op.Revert: {
      const failure = handOver(frame, first, 0)
      return failure === CONTINUE ? opcode : failure
    }
    case Op.SelfDestruct:
      return selfDestruct(frame, first)

    default:
      // All that is left are the values of the block and the transaction.
      host.readEnvironment(opcode, first.above.address)
      frame.push()
      return CONTINUE
  }
}

function isWatched(frame: Frame, opcode: i32): bool {
  const watch = i32(load<u8>(opcode, WATCHED_OPCODES))
  return watch !== 0 && (watch !== WATCHED_WITHOUT_CODE || accountAt(frame.top).code.size === 0)
}

function exponentiate(frame: Frame, base: Word, exponent: Word): i32 {
  if (!frame.pay(exponentByteGas * ((exponent.bitLength + 7) >> 3))) return HALT_OUT_OF_GAS
  Word.at(SCRATCH_WORD).setPower(base, exponent)
  exponent.set(Word.at(SCRATCH_WORD))
  frame.drop(1)
  return CONTINUE
}

function hash(frame: Frame, offset: Word, size: Word): i32 {
  if (!frame.pay(Gas.Keccak)) return HALT_OUT_OF_GAS
  const failure = reserveRange(frame, offset, size, Gas.KeccakWord)
  if (failure !== CONTINUE) return failure
  rememberingKeccak(frame.memoryAt(offset), usize(size.limb0), SCRATCH_WORD)
  size.loadBigEndian(SCRATCH_WORD)
  frame.drop(1)
  return CONTINUE
}

function storeByte(frame: Frame, offset: Word, value: Word): i32 {
  const failure = reserve(frame, offset, 1)
  if (failure !== CONTINUE) return failure
  store<u8>(frame.memoryAt(offset), u8(value.limb0))
  frame.drop(2)
  return CONTINUE
}

function copyWithinMemory(frame: Frame, destination: Word, source: Word, size: Word): i32 {
  frame.drop(3)
  const further = destination.isLessThan(source) ? source : destination
  const failure = reserveRange(frame, further, size, Gas.CopyWord)
  if (failure === CONTINUE && !size.isZero) {
    memory.copy(frame.memoryAt(destination), frame.memoryAt(source), usize(size.limb0))
  }
  return failure
}

/** The inputs are a destination, an offset and a size. */
function copyToMemory(frame: Frame, inputs: Word, source: usize, sourceSize: u32): i32 {
  frame.drop(3)
  const size = inputs.below(2)
  const failure = reserveRange(frame, inputs, size, Gas.CopyWord)
  if (failure === CONTINUE) {
    copyPadded(frame.memoryAt(inputs), source, sourceSize, inputs.below(1), u32(size.limb0))
  }
  return failure
}

function copyReturnData(frame: Frame, destination: Word, offset: Word, size: Word): i32 {
  frame.drop(3)
  if (size.upperLimbs !== 0) return HALT_OPERAND_TOO_LARGE
  const available = u64(frame.returnDataSize)
  if (offset.saturated > available || size.limb0 > available - offset.limb0) {
    return HALT_RETURN_DATA_RANGE
  }
  const failure = reserveRange(frame, destination, size, Gas.CopyWord)
  if (failure === CONTINUE && !size.isZero) {
    copyBytes(frame.memoryAt(destination), frame.returnData + u32(offset.limb0), u32(size.limb0))
  }
  return failure
}

function log(frame: Frame, offset: Word, size: Word, topicCount: u32): i32 {
  if (frame.isStatic) return HALT_STATIC_WRITE
  if (size.upperLimbs !== 0) return HALT_OPERAND_TOO_LARGE
  if (!size.fitsIn(60) || !frame.pay(size.limb0 * Gas.LogByte + topicCount * Gas.LogTopic)) {
    return HALT_OUT_OF_GAS
  }
  const failure = handOver(frame, offset, 0)
  if (failure !== CONTINUE) return failure
  frame.drop(topicCount + 2)
  if (!load<bool>(WATCHES_LOGS)) return CONTINUE
  const isReverted = host.log(size.below(1).address, topicCount, frame.dataStart, frame.dataSize)
  return isReverted ? EXIT_REVERTED_BY_HOOK : CONTINUE
}
