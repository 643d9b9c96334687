import type { Address } from './bytes.ts'
import type { BlockValues, TransactionValues } from './environment.ts'
import type { MaybePromise } from './maybe-promise.ts'

export interface WriteOptions {
  /**
   * What a revert of the calling frame does, where forge's cheatcodes differ from the usual undoing.
   * A balance or nonce can be kept, or be restored whatever was kept since. Code can be cleared.
   */
  onRevert?: 'keep' | 'restore' | 'clear'
  /** With `keep`: the write outlasts the transaction only if something else touches the account. */
  leavesUntouched?: boolean
}

/** A slot with all that the price of using it depends on. */
export interface SlotState {
  readonly value: bigint
  readonly original: bigint
  readonly isWarm: boolean
}

/** State and block values at one moment. It is frozen, and can be restored any number of times. */
export interface Snapshot {
  /** `staysOnFork` is forge's rule for a snapshot of the local chain: the active fork stays so. */
  restore(staysOnFork?: boolean): void
}

/**
 * The state that the running frame sees. Writes go through that frame's journal, so they are
 * undone if it reverts. Reads and writes leave warmth (EIP-2929) as it is.
 */
export interface World {
  readonly block: BlockValues
  readonly transaction: TransactionValues

  balance(address: Address): bigint
  nonce(address: Address): bigint
  /** Shared with the state: do not change the bytes. */
  code(address: Address): Uint8Array
  /** Whether it is being created or has had its code undone, and nothing has used the code since. */
  isCodeUnset(address: Address): boolean
  storage(address: Address, slot: bigint): bigint
  /** What the slot held when it was last warmed, by which an SSTORE is priced (EIP-2200). */
  originalStorage(address: Address, slot: bigint): bigint
  transientStorage(address: Address, slot: bigint): bigint
  /** The hash of an earlier block, however old. */
  blockHash(number: bigint): bigint

  setBalance(address: Address, balance: bigint, options?: WriteOptions): void
  setNonce(address: Address, nonce: bigint, options?: WriteOptions): void
  setCode(address: Address, code: Uint8Array, options?: WriteOptions): void
  setStorage(address: Address, slot: bigint, value: bigint): void
  setTransientStorage(address: Address, slot: bigint, value: bigint): void
  /** Writes past the journal, and touches nothing. Without a state, the slot counts as never used. */
  setSlotState(address: Address, slot: bigint, state: SlotState | undefined): void

  /** Writes and calls touch an account. A transaction stores only the accounts that are touched. */
  touch(address: Address): void
  untouch(address: Address): void
  warm(address: Address): void
  warmSlot(address: Address, slot: bigint): void
  isSlotWarm(address: Address, slot: bigint): boolean

  /** The accounts that this transaction has warmed or written, reverted frames included. */
  accessedAccounts(): Address[]
  /** The slots of an account that this transaction has warmed or written. */
  accessedSlots(address: Address): bigint[]

  snapshot(): Snapshot
}

/**
 * Thrown by a read of state that must first be fetched. The ledger undoes what a built-in
 * handler has done so far, waits for `loading` and runs it again. `Reruns` spares users' code that.
 */
export class StateMiss extends Error {
  readonly what: string
  readonly loading: Promise<void>

  constructor(what: string, loading: Promise<void>) {
    super(`${what} is not loaded. Read it in a cheatcode before reading it in a hook.`)
    this.what = what
    this.loading = loading
  }
}

/** What a StateMiss waits for. Any other error is thrown on. */
export function loadingOf(error: unknown): Promise<void> {
  if (error instanceof StateMiss) return error.loading
  throw error
}

/** Runs `read` again after each StateMiss. It must be safe to repeat. */
export function whenLoaded<Result>(read: () => Result): MaybePromise<Result> {
  try {
    return read()
  } catch (error) {
    return loadingOf(error).then(() => whenLoaded(read))
  }
}
