import type { Address } from './bytes.ts'
import type { Forks } from './fork/forks.ts'
import type { Hardfork } from './hardfork.ts'
import type { Call, CallGas, Frame, Log, Outcome } from './inspector.ts'
import type { MaybePromise } from './maybe-promise.ts'
import type { CallRequest, Terms, Transaction } from './transaction/types.ts'
import type { World } from './world.ts'

export interface NestedCallRequest extends CallRequest {
  /** The depth that hooks see, at least 1. Pranks and expectations apply by depth. */
  depth: number
  /**
   * @internal The cheat call that a creation takes the place of. Families hear no more of that call.
   * The creation is never a transaction of its own, but has the transient storage of one.
   */
  standsFor?: Call
}

export interface NestedTransactionRequest extends NestedCallRequest, Transaction {
  /**
   * Spares its own call the `enter` and `exit` hooks. They still see the calls that it makes. As in
   * forge, families do hear of its end if another such transaction was tried inside it. They also
   * hear twice of the end of an isolated call around it.
   */
  skipsHooks?: boolean
}

/** The EVM as a cheatcode sees it, whichever engine runs underneath. */
export interface Machine {
  readonly world: World
  /** Undefined on a user's own VM. */
  readonly forks: Forks | undefined
  /** Setting it takes effect from the next frame on. */
  hardfork: Hardfork
  /** Decides the prices that depend on state, and the cap on refunds. Each call sets it to `hardfork`. */
  pricedHardfork: Hardfork
  /** Where `hardfork` comes from. One that a fork or a snapshot has lent ends with the transaction. */
  hardforkSource: 'configured' | 'chosen' | 'lent'
  /**
   * @internal Whether inner transactions are checked for nonce, gas cap and init code. That holds
   * inside `executeTransaction` until it enters a fork, and comes back with a snapshot from there.
   */
  isStrict: boolean
  /** @internal The size of init code past which a CREATE halts its frame, from Shanghai on. */
  readonly initCodeSizeLimit: number
  /** While it is set, no frame's gas goes down from one instruction to the next. */
  isGasPaused: boolean
  /** The innermost frame that runs bytecode. For a cheatcode, the frame that called it. */
  readonly frame: Frame | undefined
  /** The last call that ended, other than a creation, a cheat call or one with a final answer. */
  readonly lastCall: CallGas | undefined
  /** That call, or a creation that ended after it. A final answer leaves none. */
  readonly lastFrame: CallGas | undefined
  /** The addresses at which this transaction has begun a creation, oldest first. */
  readonly createdAccounts: readonly Address[]
  /** The target of the first call of this transaction that reverted. */
  readonly firstReverter: Address | undefined
  /** Asked before each CREATE2. Hooks then see a call to the factory that it names instead. */
  create2Factory: ((depth: number) => Address | undefined) | undefined
  /** Asked before an isolated STATICCALL, which makes every other account and its slots cold. */
  staysWarm: (() => Address[]) | undefined
  /** Whether the hardfork or the user has put a precompile there. Cheat addresses do not count. */
  isPrecompile(address: Address): boolean
  /** Makes `enter` hooks hear the calls to an address, also those deeper than they watch. */
  watchCallsTo(address: Address): void
  /** @internal Whether a call at this depth would be isolated now. */
  isolatesAt(depth: number): boolean
  /** Runs a message inside the current transaction, with all hooks. The caller's frame pays nothing. */
  call(request: NestedCallRequest): MaybePromise<Outcome>
  /**
   * Runs a transaction inside the current one: it starts cold, has its intrinsic gas counted in
   * `gasUsed`, and is not undone by a revert around it. Throws InvalidTransaction.
   */
  callAsTransaction(request: NestedTransactionRequest, terms: Terms): MaybePromise<Outcome>
  /** Runs `work` out of the sight of every inspector, and with gas metered. */
  unobserved<Result>(work: () => MaybePromise<Result>): MaybePromise<Result>
  /** Runs `work`, then undoes all that it did to state, warmth and block values. */
  sandbox<Result>(work: () => MaybePromise<Result>): MaybePromise<Result>
}

/** A call that a precompile makes. */
export interface PrecompileCall {
  target: Address
  data?: Uint8Array
  value?: bigint
  /** Defaults to all that a call can be given (EIP-150). */
  gasLimit?: bigint
  isStatic?: boolean
}

/** What bytecode has a frame for: the gas, logs and calls of one run of a user's precompile. */
export interface PrecompileFrame {
  readonly gasLeft: bigint
  /** Whether one of the methods has halted or reverted the call. */
  readonly hasEnded: boolean
  useGas(amount: bigint): void
  /** Comes before each change of state. */
  checkWrite(): void
  log(log: Omit<Log, 'address'>): void
  call(request: PrecompileCall): MaybePromise<Outcome>
}
