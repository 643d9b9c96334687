import type { EVM, EVMResult } from '@ethereumjs/evm'
import type { Address } from '../bytes.ts'
import type { Hardfork } from '../hardfork.ts'
import type { CallGas, Frame, Outcome } from '../inspector.ts'
import type { InspectorList } from '../inspector-list.ts'
import type { MaybePromise } from '../maybe-promise.ts'
import type { Ledger } from '../state/ledger.ts'
import type { Spending } from '../transaction/gas.ts'
import type { CallRequest } from '../transaction/types.ts'
import type { GasHold } from './gas-hold.ts'
import type { MessageCall } from './message-call.ts'
import { MAX_CALL_DEPTH } from './wasm/protocol.ts'

export interface Limits {
  /** The bytes of EVM memory that all open frames may hold together. */
  readonly memory: number
  readonly codeSize: number
  readonly initCodeSize: number
}

/** What an engine works with. It reads the fields anew each time. */
export interface EngineContext<State extends Ledger = Ledger> {
  readonly ledger: State
  readonly inspectors: InspectorList
  readonly limits: Limits
  readonly gasHold: GasHold
  /** Called every so often, also in an endless loop. It may throw, or make execution wait. */
  heartbeat: (() => MaybePromise<void>) | undefined
  /** Runs a computation that has no heartbeat. It may cut it off, and throw. */
  bound?: <Result>(compute: () => Result) => Result
  /** The hardfork that the running transaction began under. A cheatcode may have set another since. */
  firstHardfork?: Hardfork
  /** Whether results must carry their logs. */
  keepsLogs: boolean
  isolation?: CallIsolation
}

/** What an engine needs to keep an isolated call a plain one. */
export interface CallIsolation {
  readonly isolatesCalls: boolean
  /** Whether such a call is running. As a transaction, it has the whole call stack. */
  readonly isInCall: boolean
  appliesAt(depth: number): boolean
  /** Comes before a STATICCALL to which it applies. */
  cool(): void
  /** Begins the transaction of a CALL, and returns the gas of its frame. Undefined if it is not valid. */
  beginCall(request: CallRequest): bigint | undefined
  /** Settles that transaction once its frame has returned, and gives the figures that the caller sees. */
  endCall(outcome: Spending): CallGas
  /** Comes in place of `endCall`, when the engine has made a message of it after all. */
  adopt(call: MessageCall): void
}

/** Whether a frame at this depth can send no message. */
export function isAtDepthLimit(context: EngineContext, depth: number): boolean {
  return depth >= MAX_CALL_DEPTH && depth >= MAX_CALL_DEPTH + (context.isolation?.isInCall ? 1 : 0)
}

/** The calls that an engine runs without announcing them, because nothing watches. */
export interface PlainCalls {
  /** The figures of the last one to return, until `forgetLast`. */
  readonly last: CallGas | undefined
  forgetLast(): void
  announceCheatCalls(addresses: readonly Address[]): void
  /** Has the calls to an address announced while an `enter` hook is active. */
  watchCallsTo(address: Address): void
  /** Says that a listener needs no more messages than those that are watched. */
  spare(listener: unknown): void
}

/** Runs bytecode, and gives backends what the EVM's two message events do not. */
export interface Engine {
  readonly evm: EVM
  /** The message that the current event or precompile is about. */
  readonly call: MessageCall
  readonly frame: Frame | undefined
  readonly plainCalls?: PlainCalls
  /** An engine without it takes up a hardfork's prices at once, and not with the next call. */
  readonly pricedHardfork?: Hardfork
  priceAs?(hardfork: Hardfork): void
  /** Runs a message, inside the current one if there is one. A throw leaves no checkpoint open. */
  run(call: MessageCall): MaybePromise<EVMResult>
  /** Runs a transaction's own call unannounced, unless something watches it or it is no plain call. */
  runPlainly?(request: CallRequest, gasLimit: bigint): MaybePromise<Outcome> | undefined
  /** Takes up a change of the precompiles, or of the hardfork if one is given. */
  refresh(hardfork?: Hardfork): void
}
