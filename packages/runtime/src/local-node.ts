import {
  aimPrankAt,
  CONSOLE_ADDRESS,
  type Dispatcher,
  decodeLogs,
  dropExpectations,
  dropWaitingCheats,
  RevertDecoder,
  testLogs,
} from '#cheatcodes'
import {
  type Address,
  andThen,
  type Chain,
  decodeSigned,
  type FailureReason,
  type Hex,
  type MaybePromise,
  type Seal,
  type Terms,
  type Transaction,
  type TransactionResult,
  toTransaction,
  whenLoaded,
} from '#evm'
import { containLoops, Pacer, printableLines } from '#project'
import { FIRST_ACCOUNT } from './accounts.ts'
import type { ChainLimits } from './chain-limits.ts'
import { Expectations, UnmetExpectation } from './expectations.ts'
import { type Purpose, Recorder } from './explain/recorder.ts'
import { type Block, History, type MinedBlock } from './history.ts'
import { noteRequest } from './loose-ends.ts'
import { hookIntoMocha } from './test-hooks.ts'
import { fill, namesFee, type Request, smallest, standInSeal } from './transaction.ts'

/** Any address may send, so that a test can act as a contract or as an etched account. */
const SENT: Terms = { paysFees: true, hasRealSender: true }
/** As on anvil. */
const TRIED: Terms = { ...SENT, ignoresBlockGasLimit: true, ignoresBaseFee: true }
const FREE = { maxFeePerGas: 0n, maxPriorityFeePerGas: 0n }

/** A chain that mines each transaction at once. Call its other methods from inside `run`. */
export class LocalNode {
  readonly chain: Chain
  readonly dispatcher: Dispatcher
  readonly history: History
  readonly expectations: Expectations
  readonly limits: ChainLimits
  readonly recorder: Recorder
  decoder = new RevertDecoder()
  /** Whether it has handlers of a user's, which may loop for ever. */
  runsUsersCode = false
  private lastWork: Promise<unknown> = Promise.resolve()
  private readonly pacer: Pacer
  /** Why frames of the running request have halted. */
  private readonly halts = new Set<FailureReason>()

  constructor(chain: Chain, dispatcher: Dispatcher, limits: ChainLimits, timeoutSeconds: number) {
    this.pacer = new Pacer(timeoutSeconds)
    chain.pace(this.pacer)
    this.chain = chain
    this.limits = limits
    this.dispatcher = dispatcher
    this.recorder = new Recorder(chain, dispatcher)
    this.history = new History(chain)
    chain.keepsLogs = true
    this.expectations = new Expectations(dispatcher)
    chain.inspectors.append('expectations', {
      exit: (call, outcome) => {
        if (outcome.reason) this.halts.add(outcome.reason)
        const unmet = this.expectations.judge(call, outcome)
        if (unmet) throw unmet
        return undefined
      },
    })
    dispatcher.settings.describeRevert = (data) => this.decoder.describe(data)
    dispatcher.update(testLogs, (state) => {
      state.isCollecting = true
    })
  }

  /** Gives `work` the chain to itself, once all earlier work has ended. */
  run<Result>(work: () => MaybePromise<Result>): Promise<Result> {
    const turn = this.lastWork.then(async () => {
      hookIntoMocha()
      this.pacer.startCall()
      this.halts.clear()
      try {
        return await (this.runsUsersCode ? containLoops(this.pacer, work) : work())
      } catch (error) {
        if (error instanceof UnmetExpectation) dropWaitingCheats(this.dispatcher)
        this.limits.explainRefusal(error)
        throw error
      } finally {
        this.history.follow()
        this.expectations.report()
        this.printConsole()
      }
    })
    this.lastWork = turn.catch(() => undefined)
    noteRequest(this.lastWork)
    // The queue has handled `turn`, and Node must see it if the caller handles nothing.
    return turn.then()
  }

  /** Why a call failed, in forge's words. */
  describe(result: TransactionResult): string {
    const limit = this.limits.explainHalts(this.halts, result.gasUsed, this.chain)
    return this.decoder.describe(result.output, result) + limit
  }

  /** Calls a cheatcode from the first account. That mines no block. */
  cheat(target: Address, data: Uint8Array): Promise<TransactionResult> {
    const { gasLimit } = this.chain.world.block
    return this.atomically(() =>
      this.chain.transact({ caller: FIRST_ACCOUNT, target, data, gasLimit }),
    )
  }

  /** Changes no account, but counts as a call for pranks, expectations and mocks. */
  async call(request: Request): Promise<TransactionResult> {
    const { chain, dispatcher } = this
    const transaction = toTransaction(await fill({ ...request, nonce: undefined }, chain))
    const { caller, accessList, authorizations, blobHashes } = transaction
    return this.keepingCheatState(() => {
      if (namesFee(request)) return this.execute(transaction, TRIED, 'call')
      // It pays no fee, so that any address can make one.
      const free = { ...transaction, ...FREE, gasLimit: request.gas ?? chain.world.block.gasLimit }
      if (accessList || authorizations || blobHashes) return this.execute(free, TRIED, 'call')
      aimPrankAt(dispatcher, caller)
      return this.recorder.run('call', () => chain.transact(free))
    })
  }

  /**
   * The least gas limit that gives success, or how the transaction fails. A client sends nothing
   * after a failed estimate, so then the estimate is the call that uses up a prank. Only the
   * transaction can meet an expectation, so while one waits the estimate never fails.
   */
  async estimateGas(request: Request): Promise<bigint | TransactionResult> {
    const { chain, dispatcher } = this
    const { block } = chain.world
    const filled = await fill({ ...request, nonce: undefined }, chain)
    const gas = request.gas ?? block.gasLimit
    const balance = await whenLoaded(() => chain.world.balance(filled.from))
    const isFree = !namesFee(request) && balance < gas * filled.maxFeePerGas + filled.value
    const transaction = toTransaction(isFree ? { ...filled, ...FREE, gas } : filled)
    let hasExpectations = false
    const attempt = (gasLimit: bigint, purpose: Purpose): MaybePromise<TransactionResult> => {
      hasExpectations = dropExpectations(dispatcher)
      block.number++
      return this.execute({ ...transaction, gasLimit }, TRIED, hasExpectations ? 'trial' : purpose)
    }
    const restoreCheatState = dispatcher.saveState()
    const unlimited = await this.keepingCheatState(() => attempt(transaction.gasLimit, 'estimate'))
    if (unlimited.status !== 'success' && !hasExpectations) return unlimited
    restoreCheatState(false)
    if (unlimited.status !== 'success') return smallest(filled.gas, this.limits.mostGas(chain))

    // What was spent is mostly enough. Otherwise, a call has needed gas that it could not pass on.
    let guess = unlimited.gasUsed + unlimited.gasRefund
    let tooLittle = guess - 1n
    let enough = transaction.gasLimit
    while (enough - tooLittle > 1n) {
      const { status } = await this.undoing(() => attempt(guess, 'trial'))
      if (status === 'success') enough = guess
      else tooLittle = guess
      guess = smallest(tooLittle + tooLittle / 8n, (tooLittle + enough) / 2n)
    }
    return enough
  }

  /** Mines a block, even for a transaction that fails. Without `seal` it is taken as unsigned. */
  async send(request: Request, seal?: Seal): Promise<MinedBlock> {
    const { limits } = this
    const { world } = this.chain
    const chainId = seal ? request.chainId : (request.chainId ?? world.block.chainId)
    const filled = await fill({ ...request, chainId }, this.chain, limits.mostGas(this.chain))
    return this.atomically(async () => {
      const close = await whenLoaded(() => this.history.open())
      const terms = { ...SENT, gasCap: limits.gasCap }
      const result = await this.execute(toTransaction(filled), terms, 'transaction')
      return close({ transaction: { ...filled, ...(seal ?? standInSeal(filled)) }, result })
    })
  }

  async sendSigned(raw: Hex): Promise<MinedBlock> {
    const { fields, seal } = await decodeSigned(raw)
    return this.send(fields, seal)
  }

  /** Runs `work` on the state of a block. */
  async at<Result>(number: bigint, work: () => MaybePromise<Result>): Promise<Result> {
    const { history } = this
    const { forks, world } = this.chain
    if (number === history.latestNumber) return work()
    return this.keepingCheatState(async () => {
      const { remote } = history
      if (remote && number !== remote.number && history.isRemote(number)) {
        // A fork that is gone afterwards, so that pranks, mocks and hooks apply to such a call too.
        await forks.select(forks.create(await remote.chain.stateAt(number)))
      } else {
        const state = history.stateAt(number)
        const { values } = (await whenLoaded(() => history.byNumber(number))) as Block
        state?.restore()
        Object.assign(world.block, values, {
          number: number - history.offset,
          hashes: world.block.hashes,
        })
      }
      return work()
    })
  }

  /** Saves everything. The function that it returns may be used at any time, and many times. */
  save(): () => void {
    const mark = this.chain.mark()
    const { expectations } = this
    const { waiting } = expectations
    return () => {
      const lost = expectations.waiting.filter((name) => !waiting.includes(name))
      if (lost.length > 0) throw expectations.unused(lost)
      mark.restore()
    }
  }

  /** The recorder knows a run by its result, so keep that very object. */
  private execute(
    transaction: Transaction,
    terms: Terms,
    purpose: Purpose,
  ): MaybePromise<TransactionResult> {
    const { chain, dispatcher } = this
    const { world } = chain
    const { caller, nonce = 0n } = transaction
    const values = { ...world.transaction }
    aimPrankAt(dispatcher, caller)
    const allTerms = { ...terms, initCodeSize: chain.testTerms.initCodeSize }
    const running = this.recorder.run(purpose, () => chain.execute(transaction, allTerms))
    return andThen(running, (result) => {
      // A pranked creation raises the nonce of the pranked account, and not the sender's.
      if (world.nonce(caller) === nonce) world.setNonce(caller, nonce + 1n)
      Object.assign(world.transaction, values)
      return result
    })
  }

  /** A handler or hook that throws leaves its transaction half done. */
  private async atomically<Result>(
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

  private async undoing<Result>(work: () => MaybePromise<Result>): Promise<Result> {
    const start = this.chain.mark()
    const { failures } = this.recorder
    const result = await this.atomically(work, start)
    // A failure may be replayed later, from a mark that `rollBack` would free.
    if (this.recorder.failures > failures) start.restore()
    else start.rollBack()
    return result
  }

  private async keepingCheatState<Result>(work: () => MaybePromise<Result>): Promise<Result> {
    const [result, restoreCheatState] = await this.undoing(
      async () => [await work(), this.dispatcher.saveState()] as const,
    )
    restoreCheatState(false)
    return result
  }

  private printConsole(): void {
    this.dispatcher.update(testLogs, (state) => {
      const lines = decodeLogs(state.logs.filter(({ address }) => address === CONSOLE_ADDRESS))
      for (const line of lines) console.log(printableLines(line))
      state.logs = []
    })
  }
}
