import type { Address as StockAddress } from '@ethereumjs/util'
import type { Address } from '../bytes.ts'
import type { Forks } from '../fork/forks.ts'
import type { MaybePromise } from '../maybe-promise.ts'
import type { AccessListItem } from '../transaction/types.ts'
import type { World } from '../world.ts'
import type { Reruns } from './reruns.ts'

/** The changes made since it began. It ends with one of its methods, inner ones first. */
export interface Draft {
  keep(): void
  discard(): void
}

/** A World with what the runtime itself needs of it. */
export interface Ledger extends World {
  /** Whether a read can throw a StateMiss, so that hooks and handlers must run in `attempt`. */
  readonly loadsLazily: boolean
  readonly reruns: Reruns
  /** Undefined for a user's own state. */
  readonly forks: Forks | undefined
  /** Tracks what else a failed `attempt` must undo. */
  draftOutsideState: (() => Draft) | undefined
  stockAddress(address: Address): StockAddress
  /** Sets the accounts that start every transaction warm. */
  keepWarm(addresses: readonly Address[]): void
  /** Warms and touches a transaction's sender. `nonceUse` is NONCE_UNUSED or one that follows it. */
  loadSender(address: Address, nonceUse: number): void
  /** Warms a transaction's target, and the account whose code it runs (EIP-7702). */
  loadCallee(address: Address, followsDelegation: boolean): void
  /** Warms and touches an account, and raises its balance unless that would overflow. */
  credit(address: Address, amount: bigint): void
  /** Sets what else is warm from the start of this transaction (EIP-3651 and EIP-2930). */
  prewarm(coinbase: Address | undefined, accessList: readonly AccessListItem[]): void
  /** Runs `work` until it gets through without a StateMiss, undoing each try that does not. */
  attempt<Result>(work: () => MaybePromise<Result>): MaybePromise<Result>
  /** Runs `work`, which uses the engine, in the middle of a handler. */
  handOver<Result>(work: () => MaybePromise<Result>): MaybePromise<Result>
  /** Runs `work` and undoes what it did to accounts, storage and warmth. */
  sandbox<Result>(work: () => MaybePromise<Result>): MaybePromise<Result>
  /** Makes all accounts and slots cold, but for the accounts that are spared. */
  cool(spared?: readonly Address[]): void
  /** The function that it returns makes cold again whatever has been warmed since. */
  saveWarmth(): () => void
  /**
   * Starts afresh with warmth and transient storage, as a new transaction would. The function that
   * it returns brings the old ones back, and keeps the changes even if a frame around them reverts.
   */
  isolate(): () => void
  /** Starts afresh with transient storage alone, until the function that it returns is called. */
  isolateTransientStorage(): () => void
  /** Gives a cheat address the byte of code that Solidity checks for, and can take it away again. */
  plantCode(address: Address, hash?: Uint8Array): Promise<() => Promise<void>>
}
