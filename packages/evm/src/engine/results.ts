// Between cheatvm's outcomes and answers and the results that ethereumjs passes around.

import { EVMError, type EVMResult, type ExecResult, type Message } from '@ethereumjs/evm'
import { type Address, NO_BYTES } from '../bytes.ts'
import type { Answer, Call, FailureReason, Outcome } from '../inspector.ts'

/** What the engines keep beside a message while it runs. */
interface MessageCall extends Call {
  readonly message: Message
  readonly returnedCode: Uint8Array | undefined
  earnedRefund: bigint
  createdAddress: Address | undefined
  replacedBy: string | undefined
  isFinal: boolean
}

const STOCK = EVMError.errorMessages
type StockError = EVMError['error']

/** Several of forge's reasons are one error to ethereumjs. The first of each is what it reads as. */
const STOCK_ERRORS: Record<FailureReason, StockError> = {
  OutOfGas: STOCK.OUT_OF_GAS,
  InvalidOperandOOG: STOCK.OUT_OF_GAS,
  MemoryLimitOOG: STOCK.OUT_OF_GAS,
  MemoryOOG: STOCK.OUT_OF_GAS,
  PrecompileOOG: STOCK.OUT_OF_GAS,
  ReentrancySentryOOG: STOCK.OUT_OF_GAS,
  OutOfOffset: STOCK.OUT_OF_GAS,
  StateChangeDuringStaticCall: STOCK.STATIC_STATE_CHANGE,
  CallNotAllowedInsideStatic: STOCK.STATIC_STATE_CHANGE,
  InvalidFEOpcode: STOCK.INVALID_OPCODE,
  NotActivated: STOCK.INVALID_OPCODE,
  OpcodeNotFound: STOCK.INVALID_OPCODE,
  CreateCollision: STOCK.CREATE_COLLISION,
  CreateContractSizeLimit: STOCK.CODESIZE_EXCEEDS_MAXIMUM,
  CreateContractStartingWithEF: STOCK.INVALID_BYTECODE_RESULT,
  CreateInitCodeSizeLimit: STOCK.INITCODE_SIZE_VIOLATION,
  InvalidJump: STOCK.INVALID_JUMP,
  OverflowPayment: STOCK.VALUE_OVERFLOW,
  PrecompileError: STOCK.INVALID_INPUT_LENGTH,
  StackOverflow: STOCK.STACK_OVERFLOW,
  StackUnderflow: STOCK.STACK_UNDERFLOW,
  CallTooDeep: STOCK.REVERT,
  NonceOverflow: STOCK.REVERT,
  OutOfFunds: STOCK.REVERT,
}

export const REVERTED = new EVMError(STOCK.REVERT)

/** An ethereumjs error that knows forge's name for it. */
export class Failure extends EVMError {
  readonly reason: FailureReason

  constructor(reason: FailureReason) {
    super(STOCK_ERRORS[reason])
    this.reason = reason
  }
}

export function isHalt(error: EVMError | undefined): boolean {
  return error !== undefined && error.error !== STOCK.REVERT
}

function reasonOf(error: EVMError, isPrecompile: boolean): FailureReason | undefined {
  if (error instanceof Failure) return error.reason
  if (error.error === STOCK.REVERT) return undefined
  const reasons = Object.keys(STOCK_ERRORS) as FailureReason[]
  const reason = reasons.find((candidate) => STOCK_ERRORS[candidate] === error.error)
  if (!isPrecompile || reason === 'OverflowPayment') return reason ?? 'OutOfGas'
  return reason === 'OutOfGas' ? 'PrecompileOOG' : 'PrecompileError'
}

/** Every result has the same fields, which keeps the code that reads them optimised. */
export function resultOf(
  executionGasUsed: bigint,
  returnValue: Uint8Array,
  exceptionError?: EVMError,
  gas?: bigint,
): ExecResult {
  return { executionGasUsed, returnValue, exceptionError, gas, gasRefund: undefined }
}

/** The result of a message that could not start. Its gas goes back to the caller. */
export function refusal(reason: FailureReason): ExecResult {
  return resultOf(0n, NO_BYTES, new Failure(reason))
}

/** `gasLeft` matters only when a hook turns the halt into a success, and so gives that gas back. */
export function halt(reason: FailureReason, gasLimit: bigint, gasLeft = 0n): ExecResult {
  return resultOf(gasLimit, NO_BYTES, new Failure(reason), gasLeft)
}

export function resultOfAnswer(call: MessageCall, answer: Answer): ExecResult {
  call.earnedRefund = answer.gasRefund ?? 0n
  if (call.isCreation) call.createdAddress = answer.createdAddress
  return resultOf(
    answer.gasUsed ?? 0n,
    answer.output,
    answer.status === 'success' ? undefined : REVERTED,
  )
}

export function outcomeOf(call: MessageCall, { execResult }: EVMResult): Outcome {
  const { exceptionError: error, executionGasUsed, returnValue } = execResult
  const hasHalted = isHalt(error)
  return {
    status: error === undefined ? 'success' : hasHalted ? 'halt' : 'revert',
    reason: error && reasonOf(error, call.message.isCompiled),
    output: hasHalted ? NO_BYTES : returnValue,
    refusedCode: hasHalted ? call.returnedCode : undefined,
    isAnswered: call.message.isCompiled,
    gasUsed: hasHalted ? call.gasLimit - (execResult.gas ?? 0n) : executionGasUsed,
    gasRefund: call.earnedRefund,
    createdAddress: call.createdAddress,
    replacedBy: call.replacedBy,
    isFinal: call.isFinal,
  }
}

/** Makes the caller see `outcome`. What the call did to state is already kept or undone. */
export function replaceResult(
  call: MessageCall,
  { execResult }: EVMResult,
  outcome: Outcome,
): void {
  const { status, reason } = outcome
  const revert = status === 'success' ? undefined : REVERTED
  execResult.exceptionError = reason ? new Failure(reason) : revert
  execResult.returnValue = outcome.output
  execResult.executionGasUsed = outcome.gasUsed
  execResult.gas = call.gasLimit - outcome.gasUsed
  call.earnedRefund = outcome.gasRefund
  call.createdAddress = outcome.createdAddress
  call.replacedBy = outcome.replacedBy
  call.isFinal = outcome.isFinal
}
