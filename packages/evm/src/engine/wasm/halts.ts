import type { FailureReason } from '../../inspector.ts'
import * as protocol from './protocol.ts'

/** forge's name for each reason that the core halts with. */
export const HALT_REASONS: Readonly<Record<number, FailureReason>> = {
  [protocol.HALT_OUT_OF_GAS]: 'OutOfGas',
  [protocol.HALT_MEMORY_OUT_OF_GAS]: 'MemoryOOG',
  [protocol.HALT_MEMORY_LIMIT]: 'MemoryLimitOOG',
  [protocol.HALT_OPERAND_TOO_LARGE]: 'InvalidOperandOOG',
  [protocol.HALT_STIPEND_SENTRY]: 'ReentrancySentryOOG',
  [protocol.HALT_STACK_UNDERFLOW]: 'StackUnderflow',
  [protocol.HALT_STACK_OVERFLOW]: 'StackOverflow',
  [protocol.HALT_INVALID_JUMP]: 'InvalidJump',
  [protocol.HALT_INVALID_INSTRUCTION]: 'InvalidFEOpcode',
  [protocol.HALT_UNKNOWN_OPCODE]: 'OpcodeNotFound',
  [protocol.HALT_NOT_ACTIVATED]: 'NotActivated',
  [protocol.HALT_STATIC_WRITE]: 'StateChangeDuringStaticCall',
  [protocol.HALT_STATIC_TRANSFER]: 'CallNotAllowedInsideStatic',
  [protocol.HALT_RETURN_DATA_RANGE]: 'OutOfOffset',
  [protocol.HALT_INIT_CODE_SIZE]: 'CreateInitCodeSizeLimit',
}
