import type { Address } from './bytes.ts'
import type { Engine, EngineOptions } from './engine/engine.ts'
import { createReferenceEngine } from './engine/reference/create.ts'
import { WasmEngine } from './engine/wasm/engine.ts'
import { type Hardfork, isAtLeast } from './hardfork.ts'
import { type Backend, Host } from './host.ts'
import type { CallRequest } from './machine.ts'
import { andThen, type MaybePromise } from './maybe-promise.ts'
import { Store } from './state/store.ts'
import { settle, type TransactionResult } from './transaction.ts'

export type EngineName = 'wasm' | 'reference'

export interface ChainOptions extends Partial<EngineOptions> {
  /** Defaults to `wasm`, or to `reference` for a hardfork before London. */
  engine?: EngineName
  /** Defaults to `interceptor`. */
  backend?: Backend
}

/** State, block values and cheatcode state between two transactions. */
export interface Mark {
  /** Goes back to the mark. It can be used again, but marks made since then cannot. */
  rollBack(): void
}

/** An EVM over cheatvm's own state. */
export class Chain extends Host {
  readonly engineName: EngineName

  /** Runs a transaction as forge runs tests: no fee, no signature, and a nonce only for creations. */
  transact(request: CallRequest & { origin?: Address }): MaybePromise<TransactionResult>

  mark(): Mark

  /** Runs a transaction and rolls it back. */
  simulate(request: CallRequest): MaybePromise<TransactionResult>
}

export interface TransactionResult {
  status: 'success' | 'revert' | 'halt'
  reason: FailureReason | undefined
  output: Uint8Array
  createdAddress: Address | undefined
  /** After the capped refund and the calldata floor, with the intrinsic gas. */
  gasUsed: bigint
  intrinsicGas: bigint
}
