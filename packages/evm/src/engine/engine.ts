import type { EVM, EVMResult } from '@ethereumjs/evm'
import type { Frame } from '../inspector.ts'
import type { InspectorList } from '../inspector-list.ts'
import type { MaybePromise } from '../maybe-promise.ts'
import type { Ledger } from '../state/ledger.ts'
import type { GasHold } from './gas-hold.ts'
import type { MessageCall } from './message-call.ts'

export const MAX_CALL_DEPTH = 1024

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
  /** Whether results must carry their logs. */
  keepsLogs: boolean
}

/** Runs bytecode, and gives backends what the EVM's two message events do not. */
export interface Engine {
  readonly evm: EVM
  /** The message that the current event or precompile is about. */
  readonly call: MessageCall
  readonly frame: Frame | undefined
  /** Runs a message, inside the current one if there is one. A throw leaves no checkpoint open. */
  run(call: MessageCall): MaybePromise<EVMResult>
  /** Takes up a change of the EVM's hardfork or precompiles. */
  refresh(): void
}
