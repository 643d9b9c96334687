// The parts of ethereumjs 10.1.3 that the reference engine reaches into and that it does not export.

import type { Common, StateManagerInterface } from '@ethereumjs/common'
import type { EVMResult, EVMRunCallOpts, ExecResult, Log, Message } from '@ethereumjs/evm'
import type { Account, Address } from '@ethereumjs/util'

export interface RunState {
  programCounter: number
  opCode: number
  code: Uint8Array
  gasLeft: bigint
  gasRefund: bigint
  memoryWordCount: bigint
  highestMemCost: bigint
  returnBytes: Uint8Array
  memory: { _store: Uint8Array }
  stack: { length: number; peek(count: number): bigint[]; pop(): bigint; push(word: bigint): void }
  blockchain: { getBlock(number: number): Promise<{ hash(): Uint8Array }> }
  interpreter: Interpreter
}

export interface OpcodeEntry {
  opcodeInfo: { dynamicGas: boolean; feeBigInt: bigint; isInvalid?: boolean }
  gasHandler(runState: RunState, gas: bigint, common: Common): Promise<bigint>
}

export interface Interpreter {
  common: Common
  readonly _runState: RunState
  readonly _env: {
    address: Address
    contract: Account
    isStatic: boolean
    blobVersionedHashes: readonly unknown[]
  }
  readonly _result: {
    logs: Log[]
    selfdestruct: Map<string, string>
    createdAddresses?: Set<string>
  }
  readonly _stateManager: StateManagerInterface
  runStep(entry?: OpcodeEntry): Promise<void>
  lookupOpInfo(opcode: number): OpcodeEntry
  useGas(amount: bigint, context?: unknown): void
  revert(data: Uint8Array): void
  create(gasLimit: bigint, value: bigint, code: Uint8Array, salt?: Uint8Array): Promise<bigint>
  _baseCall(message: Message): Promise<bigint>
  _getValidJumpDestinations(code: Uint8Array): unknown
  log(data: Uint8Array, topicCount: number, topics: Uint8Array[]): void
}

/** The methods of an EVM that the reference engine wraps on the instance. */
export interface EvmMethods {
  runCall(options: EVMRunCallOpts): Promise<EVMResult>
  runInterpreter(message: Message, options?: unknown): Promise<ExecResult>
  _emit(topic: string, data: unknown): Promise<void>
  _executeCall(message: Message): Promise<EVMResult>
  _executeCreate(message: Message): Promise<EVMResult>
  _generateAddress(message: Message): Promise<Address>
}

export interface EvmInternals extends EvmMethods {
  _opcodeMap: OpcodeEntry[]
  _tx: { gasPrice: bigint; origin: Address } | undefined
}
