import { EVMError, type ExecResult } from '@ethereumjs/evm'
import type { FailureReason } from '../../inspector.ts'
import { callKindOf, Opcode } from '../opcodes.ts'
import { Failure } from '../results.ts'
import type { StockFrame } from './frame.ts'

const STOCK = EVMError.errorMessages
const CALL_STIPEND = 2300n
const WARM_ACCESS_GAS = 100n

/** Opcodes that some hardfork after Homestead added. */
const LATER_OPCODES = new Set([
  0x1b, 0x1c, 0x1d, 0x1e, 0x3d, 0x3e, 0x3f, 0x46, 0x47, 0x48, 0x49, 0x4a, 0x5c, 0x5d, 0x5e, 0x5f,
  0xf5, 0xfa, 0xfd,
])

export function failsStipendSentry({ opcode, before }: StockFrame): boolean {
  return opcode === Opcode.SStore && before.gasLeft <= CALL_STIPEND
}

function nameLackOfGas(frame: StockFrame, memoryLimit: number): FailureReason {
  const { before, opcode } = frame
  const state = frame.interpreter._runState
  if (failsStipendSentry(frame)) return 'ReentrancySentryOOG'
  if (opcode === Opcode.ReturnDataCopy) {
    if (frame.peek(1) + frame.peek(2) > state.returnBytes.length) return 'OutOfOffset'
  }
  if (state.memoryWordCount === before.memoryWordCount) return 'OutOfGas'
  if (state.memoryWordCount > 1n << 59n) return 'InvalidOperandOOG'
  if (frame.outerMemory + frame.memorySize > memoryLimit) return 'MemoryLimitOOG'
  return state.highestMemCost - before.memoryCost > before.gasLeft ? 'MemoryOOG' : 'OutOfGas'
}

function nameOf(
  error: EVMError,
  frame: StockFrame,
  memoryLimit: number,
): FailureReason | undefined {
  const { opcode } = frame
  switch (error.error) {
    case STOCK.OUT_OF_GAS:
      return nameLackOfGas(frame, memoryLimit)
    case STOCK.STATIC_STATE_CHANGE:
      return opcode === Opcode.Call ? 'CallNotAllowedInsideStatic' : 'StateChangeDuringStaticCall'
    case STOCK.INVALID_OPCODE:
      if (opcode === Opcode.Invalid) return 'InvalidFEOpcode'
      return LATER_OPCODES.has(opcode) ? 'NotActivated' : 'OpcodeNotFound'
    case STOCK.INITCODE_SIZE_VIOLATION:
      return 'CreateInitCodeSizeLimit'
    default:
      // ethereumjs adds the place to this message.
      return error.error.startsWith(STOCK.INVALID_JUMP) ? 'InvalidJump' : undefined
  }
}

/** What forge charges for an instruction before anything else can fail. */
function fixedCostOf({ interpreter, opcode }: StockFrame): bigint {
  const kind = callKindOf(opcode)
  // A creation's price comes last.
  if (kind?.includes('create')) return 0n
  const listed = interpreter.lookupOpInfo(opcode).opcodeInfo.feeBigInt
  // From Berlin on ethereumjs lists none for calls, where forge charges a warm access first.
  return listed === 0n && kind ? WARM_ACCESS_GAS : listed
}

/** Gives a frame's halt the name that forge has for it, and the gas that forge has left by then. */
export function describeHalt(result: ExecResult, frame: StockFrame, memoryLimit: number): void {
  const reason = result.exceptionError && nameOf(result.exceptionError, frame, memoryLimit)
  if (!reason) return
  result.exceptionError = new Failure(reason)
  // The fixed cost of the instruction is paid, unless that is what ran out.
  const gasLeft = frame.before.gasLeft - fixedCostOf(frame)
  result.gas = reason === 'OutOfGas' || gasLeft < 0n ? 0n : gasLeft
}
