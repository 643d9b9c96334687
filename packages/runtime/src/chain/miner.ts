import {
  type BlockValues,
  type Chain,
  ForkError,
  findFaultIn,
  InvalidTransaction,
  type MaybePromise,
  type Seal,
  type Terms,
  type TransactionResult,
  toTransaction,
  whenLoaded,
} from '#evm'
import type { ChainLimits } from '../chain-limits.ts'
import { type Executor, SENT } from '../executor.ts'
import { UnmetExpectation } from '../expectations.ts'
import type { Purpose } from '../explain/recorder.ts'
import {
  type FilledTransaction,
  fill,
  largest,
  type Request,
  type SealedTransaction,
  sealed,
  usualGas,
} from '../transaction.ts'
import type { MinedTransaction, Stretch } from './block.ts'
import type { History } from './history.ts'
import type { NextBlock } from './next-block.ts'
import { OpenBlock } from './open-block.ts'
import { Pool } from './pool.ts'

const LEAST_GAS = 21_000n

export interface MiningListener {
  /** It has been accepted, and may have been mined since. */
  onTransaction?(transaction: SealedTransaction): void
  onBlocks?(stretch: Stretch): void
}

/** Takes transactions and makes blocks. A request that throws leaves nothing behind. */
export class Miner {
  /** Whether each transaction is mined as it arrives. */
  isAutomatic = true
  readonly pool: Pool
  readonly listeners = new Set<MiningListener>()
  private readonly chain: Chain
  private readonly executor: Executor
  private readonly history: History
  private readonly next: NextBlock
  private readonly limits: ChainLimits
  private readonly terms: Terms
  private serial = 0
  /** The waiting transaction that the running request has failed on, as every later one would. */
  private culprit: SealedTransaction | undefined

  constructor(executor: Executor, history: History, next: NextBlock, limits: ChainLimits) {
    this.chain = executor.chain
    this.executor = executor
    this.history = history
    this.next = next
    this.limits = limits
    this.pool = new Pool(history.tips)
    this.terms = executor.termsOf({ ...SENT, gasCap: limits.gasCap })
  }

  /** Fills in a transaction for the next block, behind those of its sender that wait. */
  fill(request: Request, values = this.next.values()): MaybePromise<FilledTransaction> {
    const { chain, limits, next, pool } = this
    return fill(request, chain, next.prices(values), limits.mostGas(chain, values), (sender) =>
      pool.nextNonce(sender, chain.world.nonce(sender)),
    )
  }

  /**
   * Mines a transaction, by default even one that fails. Without `seal` it is taken as unsigned.
   * There is a `transaction` only if it has been mined.
   */
  async send(
    request: Request,
    seal?: Seal,
    minesFailure = true,
  ): Promise<{ transaction?: SealedTransaction; result: TransactionResult }> {
    const values = this.next.values()
    const filled = await this.prepare(request, seal, values)
    const finish = (): SealedTransaction => sealed(filled, seal, request.gas !== undefined)
    const start = this.chain.mark()
    const mined = await this.executor.atomically(async () => {
      if (!this.pool.isEmpty) {
        const transaction = finish()
        return { transaction, blocks: await this.mineBehindOthers(transaction, values) }
      }
      const block = await this.open(values)
      const result = await this.run(filled, 'transaction')
      // A transaction that is refused needs no hash.
      if (!minesFailure && result.status !== 'success') return { result }
      const { transaction } = block.add(finish(), result)
      return { transaction, blocks: [block.close(this.serial++)] }
    }, start)
    if (mined.result) {
      // It has still used up the prank or expectation that waited for it.
      const restoreCheatState = this.executor.dispatcher.saveState()
      start.restore()
      restoreCheatState(false)
      return mined
    }
    const { transaction, blocks } = mined
    this.announce(transaction, blocks)
    const { transactions } = blocks.at(-1) as Stretch
    return transactions.find((one) => one.transaction.hash === transaction.hash) as MinedTransaction
  }

  /** Leaves a transaction in the pool. */
  async enqueue(request: Request, seal?: Seal): Promise<SealedTransaction> {
    const values = this.next.values()
    const filled = await this.prepare(request, seal, values)
    const transaction = sealed(filled, seal, request.gas !== undefined)
    await this.admit(transaction, values, false)
    this.announce(transaction, [])
    return transaction
  }

  /** Takes the same time for any number of blocks, but for those that hold transactions. */
  async mine(count: bigint, interval?: bigint): Promise<void> {
    const { next, pool } = this
    const step = largest(interval ?? next.plan.interval ?? 0n, next.leastStep)
    const blocks: Stretch[] = []
    await this.executor.atomically(async () => {
      for (let left = count; left > 0n; left--) {
        const values = next.values()
        if (left < count) values.timestamp = this.chain.world.block.timestamp + step
        const block = await this.open(values)
        await this.fillFromPool(block, 'transaction')
        // A falling base fee may yet let a transaction in.
        const isFalling = !pool.isEmpty && next.values().baseFee < values.baseFee
        const more = block.gasUsed > 0n || isFalling ? 0n : left - 1n
        blocks.push(block.close(this.serial++, more, step))
        left -= more
      }
    })
    this.announce(undefined, blocks)
  }

  /** Runs the pool in the next block, and leaves that open. The caller must undo it all. */
  async preview(): Promise<OpenBlock> {
    const block = await this.open(this.next.values())
    if (this.pool.isEmpty) return block
    await this.executor.sparingCheats(() => this.fillFromPool(block, 'trial'))
    return block
  }

  /** Call it once the failed request has been undone, which puts the transaction back in the pool. */
  dropCulprit(): void {
    if (this.culprit) this.pool.remove(this.culprit)
    this.culprit = undefined
  }

  private prepare(
    request: Request,
    seal: Seal | undefined,
    values: BlockValues,
  ): MaybePromise<FilledTransaction> {
    const chainId = seal ? request.chainId : (request.chainId ?? values.chainId)
    return this.fill({ ...request, chainId }, values)
  }

  private open(values: BlockValues): MaybePromise<OpenBlock> {
    return whenLoaded(() => new OpenBlock(this.chain.world, this.history, this.next, values))
  }

  private run(transaction: FilledTransaction, purpose: Purpose): ReturnType<Executor['execute']> {
    return this.executor.execute(toTransaction(transaction), this.terms, purpose)
  }

  /** A transaction that may wait needs neither the next nonce nor the present base fee. */
  private async admit(given: SealedTransaction, block: BlockValues, isDue: boolean): Promise<void> {
    const { world, hardfork } = this.chain
    const fields = { ...given, nonce: undefined }
    const terms = { ...this.terms, ignoresBaseFee: !isDue }
    const inBlock = Object.create(world, { block: { value: block } })
    const fault = await whenLoaded(() => findFaultIn(fields, terms, inBlock, hardfork))
    if (fault) throw new InvalidTransaction(fault)
    const least = world.nonce(given.from)
    const most = this.pool.nextNonce(given.from, least)
    if (given.nonce < least || (isDue && given.nonce > most)) {
      const bound = given.nonce < least ? least : most
      throw new InvalidTransaction({ rule: 'nonce', given: given.nonce, bound })
    }
    this.pool.add(given)
  }

  private async mineBehindOthers(own: SealedTransaction, first: BlockValues): Promise<Stretch[]> {
    await this.admit(own, first, true)
    const blocks: Stretch[] = []
    for (let values = first; ; values = this.next.values()) {
      const block = await this.open(values)
      await this.fillFromPool(block, 'transaction')
      const stretch = block.close(this.serial++)
      blocks.push(stretch)
      if (stretch.transactions.some((one) => one.transaction.hash === own.hash)) return blocks
      if (block.gasUsed > 0n) continue
      throw new InvalidTransaction(
        "it cannot be mined behind its sender's waiting transactions. Replace or drop them.",
      )
    }
  }

  private async fillFromPool(block: OpenBlock, purpose: Purpose): Promise<void> {
    const { pool } = this
    if (pool.isEmpty) return
    const { world } = this.chain
    const { baseFee, gasLimit } = block.values
    const ranking = pool.ranking(baseFee)
    const ready: SealedTransaction[] = []
    for (const transaction of pool.all()) {
      const nonce = await whenLoaded(() => world.nonce(transaction.from))
      if (transaction.nonce < nonce) pool.remove(transaction)
      if (transaction.nonce === nonce) ready.push(transaction)
    }
    ready.sort(ranking)
    for (let best = ready.pop(); best; best = ready.pop()) {
      if (gasLimit - block.gasUsed < LEAST_GAS) return
      if (best.maxFeePerGas < baseFee || !(await this.include(block, best, purpose))) continue
      const follower = pool.at(best.from, world.nonce(best.from))
      if (!follower) continue
      ready.splice(ready.findLastIndex((other) => ranking(other, follower) < 0) + 1, 0, follower)
    }
  }

  /** A transaction that named no gas limit has the most, and so takes only the room that it uses. */
  private async include(
    block: OpenBlock,
    waiting: SealedTransaction,
    purpose: Purpose,
  ): Promise<boolean> {
    const { chain, pool } = this
    const { from, value, maxFeePerGas, namesGas } = waiting
    const room = block.values.gasLimit - block.gasUsed
    const most = this.limits.mostGas(chain)
    const gas = namesGas
      ? waiting.gas
      : usualGas(most, chain.world.balance(from) - value, maxFeePerGas)
    if (namesGas && gas > room && gas <= block.values.gasLimit) return false
    const transaction = { ...waiting, gas }
    const start = gas > room ? chain.mark() : undefined
    try {
      const result = await this.run(transaction, purpose)
      if (result.gasUsed > room) {
        start?.restore()
        return false
      }
      pool.remove(waiting)
      block.add(transaction, result)
      this.executor.flushLogs(purpose !== 'trial')
      return true
    } catch (error) {
      if (!(error instanceof InvalidTransaction)) {
        // An endpoint may recover, and an unmet expectation is used up.
        if (!(error instanceof ForkError || error instanceof UnmetExpectation))
          this.culprit = waiting
        throw error
      }
      // Its sender can no longer pay, or the block's limit has been lowered.
      pool.remove(waiting)
      return false
    }
  }

  private announce(transaction: SealedTransaction | undefined, blocks: readonly Stretch[]): void {
    for (const listener of this.listeners) {
      if (transaction) listener.onTransaction?.(transaction)
      for (const stretch of blocks) listener.onBlocks?.(stretch)
    }
  }
}
