import {
  aimPrankAt,
  type Dispatcher,
  decodeLogs,
  dropWaitingCheats,
  Secrets,
  testLogs,
} from '#cheatcodes'
import {
  andThen,
  type Chain,
  type MaybePromise,
  type Terms,
  type Transaction,
  type TransactionResult,
} from '#evm'
import { printableLines } from '#project'
import type { Purpose, Recorder } from './explain/recorder.ts'

/** Any address may send, so that a test can act as a contract or as an etched account. */
export const SENT: Terms = { paysFees: true, hasRealSender: true }

/** Runs transactions for a client, and takes back those that must not last. */
export class Executor {
  readonly chain: Chain
  readonly dispatcher: Dispatcher
  private readonly recorder: Recorder

  constructor(chain: Chain, dispatcher: Dispatcher, recorder: Recorder) {
    this.chain = chain
    this.dispatcher = dispatcher
    this.recorder = recorder
  }

  /** Adds the chain's limit on init code. */
  termsOf(terms: Terms): Terms {
    return { ...terms, initCodeSize: this.chain.testTerms.initCodeSize }
  }

  /** The recorder knows a run by its result, so keep that very object. */
  execute(
    transaction: Transaction,
    terms: Terms,
    purpose: Purpose,
  ): MaybePromise<TransactionResult> {
    const { chain, dispatcher } = this
    const { world } = chain
    const { caller, nonce = 0n } = transaction
    const values = { ...world.transaction }
    aimPrankAt(dispatcher, caller)
    // The recording would keep all of this scope for a closure.
    const running = this.recorder.run(purpose, chain.execute.bind(chain, transaction, terms))
    return andThen(running, (result) => {
      // A pranked creation raises the nonce of the pranked account, and not the sender's.
      if (world.nonce(caller) === nonce) world.setNonce(caller, nonce + 1n)
      Object.assign(world.transaction, values)
      return result
    })
  }

  /** Runs a call that has no fee and no nonce. */
  transact(transaction: Transaction, purpose: Purpose): MaybePromise<TransactionResult> {
    aimPrankAt(this.dispatcher, transaction.caller)
    return this.recorder.run(purpose, () => this.chain.transact(transaction))
  }

  /** Prints what contracts have passed to `console.log`, and forgets the logs, which every mark would copy. */
  flushLogs(prints = true): void {
    if (this.dispatcher.stateOf(testLogs).logs.length === 0) return
    this.dispatcher.update(testLogs, (state) => {
      const lines = Secrets.of(this.dispatcher.settings).mask(prints ? decodeLogs(state.logs) : [])
      for (const line of lines) console.log(printableLines(line))
      state.logs = []
    })
  }

  /** A handler or hook that throws leaves its transaction half done. */
  async atomically<Result>(
    work: () => MaybePromise<Result>,
    start = this.chain.mark(),
  ): Promise<Result> {
    try {
      return await work()
    } catch (error) {
      start.rollBack()
      throw error
    }
  }

  async undoing<Result>(work: () => MaybePromise<Result>): Promise<Result> {
    const start = this.chain.mark()
    const { failures } = this.recorder
    const result = await this.atomically(work, start)
    // A failure may be replayed later, from a mark that `rollBack` would free.
    if (this.recorder.failures > failures) start.restore()
    else start.rollBack()
    return result
  }

  /** Undoes all but what `work` did to pranks, expectations and the like. */
  async keepingCheatState<Result>(work: () => MaybePromise<Result>): Promise<Result> {
    const [result, restoreCheatState] = await this.undoing(
      async () => [await work(), this.dispatcher.saveState()] as const,
    )
    restoreCheatState(false)
    return result
  }

  /** Undoes `work`, and keeps the waiting prank and expectations out of its reach. */
  aside<Result>(work: () => MaybePromise<Result>): Promise<Result> {
    return this.undoing(() => {
      dropWaitingCheats(this.dispatcher)
      return work()
    })
  }

  /** Keeps the prank and the expectations that wait for a call out of reach of `work`. */
  async sparingCheats(work: () => Promise<unknown>): Promise<void> {
    const restoreCheatState = this.dispatcher.saveState()
    dropWaitingCheats(this.dispatcher)
    await work()
    restoreCheatState(false)
  }
}
