import { Catalog, codeAt, refusalOf } from '#analysis'
import { type Dispatcher, dropWaitingCheats, RevertDecoder, testLogs } from '#cheatcodes'
import type { Config } from '#compiler'
import {
  type Address,
  type Call,
  type Chain,
  type FailureReason,
  InvalidTransaction,
  type MaybePromise,
  type Snapshot,
  type TransactionResult,
  whenLoaded,
} from '#evm'
import { containLoops, Pacer } from '#project'
import { FIRST_ACCOUNT } from './accounts.ts'
import type { Block, MinedTransaction } from './chain/block.ts'
import type { Genesis } from './chain/genesis.ts'
import { History } from './chain/history.ts'
import { Miner } from './chain/miner.ts'
import { NextBlock } from './chain/next-block.ts'
import type { ChainLimits } from './chain-limits.ts'
import type { Diagnosis, Dialect } from './dialect.ts'
import { Executor } from './executor.ts'
import { Expectations, UnmetExpectation } from './expectations.ts'
import { Explainer } from './explain/explainer.ts'
import { Recorder } from './explain/recorder.ts'
import type { RuntimeInspectors } from './inspectors.ts'
import { noteAnswer, noteRequest } from './loose-ends.ts'
import { Snapshots } from './snapshots.ts'
import { hookIntoMocha } from './test-hooks.ts'
import { Trials } from './trials.ts'

interface NodeOptions {
  readonly config: Config
  readonly limits: ChainLimits
  readonly timeoutSeconds: number
  readonly dialect: Dialect
  readonly genesis: Genesis
}

/** The end of a block, the next block with the pool run in it, or one side of a transaction. */
export type Moment =
  | bigint
  | 'pending'
  | { readonly mined: MinedTransaction; readonly side: 'stateBefore' | 'stateAfter' }

/** A chain and the queue of its requests. Use its parts and its other methods from inside `run`. */
export class LocalNode implements Diagnosis {
  readonly chain: Chain
  readonly dispatcher: Dispatcher
  readonly history: History
  readonly next: NextBlock
  readonly executor: Executor
  readonly miner: Miner
  readonly trials: Trials
  readonly genesis: Genesis
  /** The funded accounts, with their private keys. */
  readonly keys: Genesis['keys']
  readonly expectations: Expectations
  readonly limits: ChainLimits
  readonly recorder: Recorder
  readonly explainer: Explainer
  readonly snapshots = new Snapshots(() => this.save())
  readonly dialect: Dialect
  decoder = new RevertDecoder()
  /** Whether it has handlers of a user's, which may loop for ever. */
  runsUsersCode = false
  inspectors: RuntimeInspectors | undefined
  /** Each starts a call of `run` that waits for its turn. */
  private readonly queue: (() => void)[] = []
  /** How many calls of `run` have yet to end. */
  private unfinished = 0
  private readonly pacer: Pacer
  /** Why frames of the running request have halted. */
  private readonly halts = new Set<FailureReason>()
  /** The innermost of the calls that have just reverted without data. */
  private silentCall: Call | undefined

  constructor(chain: Chain, dispatcher: Dispatcher, options: NodeOptions) {
    const { limits, timeoutSeconds, genesis } = options
    const { rules, keys } = genesis
    this.genesis = genesis
    this.keys = keys
    this.pacer = new Pacer(timeoutSeconds)
    chain.pace(this.pacer)
    this.chain = chain
    this.limits = limits
    this.dialect = options.dialect
    this.dispatcher = dispatcher
    this.recorder = new Recorder(chain, dispatcher)
    this.explainer = new Explainer(this, options.config)
    this.history = new History(chain, rules.hasFeeMarket)
    this.next = new NextBlock(chain, this.history, rules)
    this.executor = new Executor(chain, dispatcher, this.recorder)
    this.miner = new Miner(this.executor, this.history, this.next, limits)
    this.trials = new Trials(this.executor, this.next, limits, this.dialect)
    chain.keepsLogs = true
    this.expectations = new Expectations(dispatcher)
    const judging = chain.inspectors.append('expectations', {
      exit: (call, outcome) => {
        if (this.recorder.isReplaying) return undefined
        if (outcome.reason) this.halts.add(outcome.reason)
        const isSilent = outcome.status === 'revert' && outcome.output.length === 0
        this.silentCall = isSilent ? (this.silentCall ?? call) : undefined
        const unmet = this.expectations.judge(call, outcome)
        if (unmet) throw unmet
        return undefined
      },
    })
    // Deeper calls concern it only if they fail, or if an expectation watches them.
    judging.watchDownTo(0)
    dispatcher.settings.describeRevert = (data) => this.decoder.describe(data)
    dispatcher.update(testLogs, (state) => {
      state.isCollecting = true
      state.skipsEvents = true
    })
  }

  /** Gives `work` the chain to itself, once all earlier work has ended. */
  async run<Result>(work: () => MaybePromise<Result>): Promise<Result> {
    noteRequest()
    if (this.unfinished++ > 0) await new Promise<void>((start) => this.queue.push(start))
    try {
      hookIntoMocha()
      this.pacer.startCall()
      if (this.halts.size > 0) this.halts.clear()
      this.silentCall = undefined
      this.inspectors?.startRequest()
      const result = this.runsUsersCode ? containLoops(this.pacer, work) : work()
      return result instanceof Promise ? await result : result
    } catch (error) {
      const hasRun = error instanceof UnmetExpectation || error === this.dispatcher.fault?.error
      if (hasRun) dropWaitingCheats(this.dispatcher)
      if (error instanceof InvalidTransaction && error.fault) {
        error.message = this.dialect.describeFault?.(error.fault) ?? error.message
      }
      this.miner.dropCulprit()
      this.limits.explainRefusal(error)
      throw error
    } finally {
      this.unfinished--
      this.queue.shift()?.()
      noteAnswer()
      this.history.follow()
      this.next.follow()
      this.expectations.report()
      this.executor.flushLogs()
      this.inspectors?.endRequest()
    }
  }

  /** As `run` for a replay, but if the chain is free it starts at once, and never pauses for timers. */
  runAtOnce<Result>(work: () => MaybePromise<Result>): MaybePromise<Result> {
    if (this.unfinished > 0) return this.run(work)
    const { chain, pacer } = this
    pacer.startCall()
    chain.pace({ heartbeat: undefined, bound: pacer.bound })
    try {
      const result = work()
      return result instanceof Promise ? this.run(() => result) : result
    } finally {
      chain.pace(pacer)
    }
  }

  /** Why a call failed, in forge's words. */
  describe(result: TransactionResult): string {
    const limit = this.limits.explainHalts(this.halts, result.gasUsed, this.chain)
    return this.decoder.describe(result.output, result) + limit
  }

  findRefusal(): ReturnType<Diagnosis['findRefusal']> {
    const {
      silentCall: call,
      chain,
      explainer: { build },
    } = this
    if (!call || call.isCreation) return undefined
    const known = Catalog.of(build).identify(codeAt(chain.world, call.codeAddress))
    const cause = known && refusalOf(build, known.contract, call)
    return cause && { call, cause }
  }

  /** Calls a cheatcode from the first account. That mines no block. */
  cheat(target: Address, data: Uint8Array): Promise<TransactionResult> {
    const { gasLimit } = this.chain.world.block
    return this.executor.atomically(() =>
      this.chain.transact({ caller: FIRST_ACCOUNT, target, data, gasLimit }),
    )
  }

  /** Runs `work` on the state and the block values of a moment. */
  at<Result>(moment: Moment, work: () => MaybePromise<Result>): MaybePromise<Result> {
    if (moment === this.history.latestNumber) return work()
    return this.executor.keepingCheatState(async () => {
      if (moment === 'pending') await this.miner.preview()
      else if (typeof moment === 'bigint') await this.goBackTo(moment)
      else this.enter(moment.mined[moment.side], moment.mined.block)
      return work()
    })
  }

  /** Saves everything. The function that it returns may be used at any time, and many times. */
  save(): () => void {
    const mark = this.chain.mark()
    const { expectations } = this
    const { left } = expectations
    return () => {
      expectations.refuseToLose(left)
      mark.restore()
      this.next.follow(true)
    }
  }

  /** Gives the world the state and the values of a block. */
  async goBackTo(number: bigint): Promise<void> {
    const { history } = this
    const { remote } = history
    if (remote && number !== remote.number && history.isRemote(number)) {
      // A fork that is gone afterwards, so that pranks, mocks and hooks apply to such a call too.
      const { forks } = this.chain
      return forks.select(forks.create(await remote.chain.stateAt(number)))
    }
    const state = history.stateAt(number)
    this.enter(state, (await whenLoaded(() => history.byNumber(number))) as Block)
  }

  private enter(state: Snapshot | undefined, { values }: Block): void {
    const { block } = this.chain.world
    const { hashes } = block
    state?.restore()
    Object.assign(block, values, { number: values.number - this.history.offset, hashes })
  }
}
