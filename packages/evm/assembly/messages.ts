// CALL and CREATE, up to the point where the new frame starts. Each leaves a zero in the stack
// slot of its result, and returns its opcode or a reason to halt.

import {
  HALT_INIT_CODE_SIZE,
  HALT_OUT_OF_GAS,
  HALT_STATIC_TRANSFER,
  HALT_STATIC_WRITE,
  INIT_CODE_SIZE_LIMIT,
  REVISION_BERLIN,
  REVISION_SHANGHAI,
  REVISION_TANGERINE,
} from '../src/engine/wasm/protocol'
import { accountAt, isNew, noteUseOfEther, payForCode } from './accounts'
import { Frame } from './frame'
import { Gas } from './gas'
import { CONTINUE, handOver, reserveRange, wordCount } from './memory'
import { Op } from './opcodes'
import { callGas, presentRevision, revision, takeUpPrices } from './rules'
import { StateRecord } from './state/record'

export function prepareCall(frame: Frame, opcode: i32): i32 {
  const requestedGas = frame.top
  const callee = requestedGas.below(1)
  const takesValue = opcode === Op.Call || opcode === Op.CallCode
  if (takesValue) frame.childValue.set(callee.below(1))
  else frame.childValue.setSmall(0)
  const sendsValue = !frame.childValue.isZero
  if (sendsValue) noteUseOfEther()
  const input = callee.below(takesValue ? 2 : 1)
  const output = input.below(2)

  // Both are found before anything is paid, since finding one may have to wait for a fork.
  const account = accountAt(callee)
  const mayCreate = opcode === Op.Call && isNew(account, sendsValue)
  // forge runs a delegate's code before Prague too, where a fork or `etch` can provide one.
  const isDelegated = account.code.isDelegation !== 0 && presentRevision >= REVISION_BERLIN
  frame.calleeId = account.id
  frame.codeSourceId = isDelegated ? accountAt(account.code.delegate).id : account.id
  // The gas left at a halt shows when expectRevert catches it, and forge has paid this much by then.
  if (!frame.pay(callGas)) return HALT_OUT_OF_GAS
  if (sendsValue && opcode === Op.Call && frame.isStatic) return HALT_STATIC_TRANSFER
  let failure = handOver(frame, input, 0)
  if (failure === CONTINUE) failure = reserveRange(frame, output, output.below(1), 0)
  if (failure !== CONTINUE) return failure
  if (sendsValue && !frame.pay(Gas.CallValue)) return HALT_OUT_OF_GAS
  if (
    !payForCode(frame, StateRecord.at(frame.calleeId), 0) ||
    (isDelegated && !payForCode(frame, StateRecord.at(frame.codeSourceId), Gas.WarmAccess)) ||
    (mayCreate && !frame.pay(Gas.NewAccount)) ||
    (revision < REVISION_TANGERINE && requestedGas.saturated > frame.gasLeft)
  ) {
    return HALT_OUT_OF_GAS
  }

  frame.outputStart = frame.memoryAt(output)
  frame.outputSize = u32(output.below(1).limb0)
  forwardGas(frame, requestedGas.saturated)
  if (sendsValue) frame.childGas += Gas.CallStipend
  frame.drop(takesValue ? 6 : 5)
  frame.top.setSmall(0)
  return opcode
}

export function prepareCreation(frame: Frame, opcode: i32): i32 {
  if (frame.isStatic) return HALT_STATIC_WRITE
  const value = frame.top
  const size = value.below(2)
  const isMetered = revision >= REVISION_SHANGHAI
  if (isMetered && size.fitsIn(63) && size.limb0 > u64(load<u32>(INIT_CODE_SIZE_LIMIT))) {
    return HALT_INIT_CODE_SIZE
  }
  const failure = handOver(frame, value.below(1), isMetered ? Gas.InitCodeWord : 0)
  if (failure !== CONTINUE) return failure
  const hashingCost = opcode === Op.Create2 ? wordCount(size.limb0) * Gas.KeccakWord : 0
  if (!frame.pay(hashingCost + Gas.Create)) return HALT_OUT_OF_GAS

  frame.outputSize = 0
  frame.childValue.set(value)
  if (!value.isZero) noteUseOfEther()
  if (opcode === Op.Create2) frame.childSalt.set(value.below(3))
  forwardGas(frame, u64.MAX_VALUE)
  frame.drop(opcode === Op.Create2 ? 3 : 2)
  frame.top.setSmall(0)
  return opcode
}

/** A frame keeps at least a 64th of its gas (EIP-150). */
function forwardGas(frame: Frame, requested: u64): void {
  const kept: u64 = revision < REVISION_TANGERINE ? 0 : frame.gasLeft >> 6
  frame.childGas = min(requested, frame.gasLeft - kept)
  frame.gasLeft -= frame.childGas
  frame.returnDataSize = 0
  takeUpPrices()
}
