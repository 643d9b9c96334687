import { dropExpectations } from '#cheatcodes'
import {
  type MaybePromise,
  type Terms,
  type TransactionResult,
  toTransaction,
  whenLoaded,
} from '#evm'
import type { NextBlock } from './chain/next-block.ts'
import type { ChainLimits } from './chain-limits.ts'
import type { Dialect } from './dialect.ts'
import { type Executor, SENT } from './executor.ts'
import type { Purpose } from './explain/recorder.ts'
import { type FilledTransaction, fill, namesFee, type Request, smallest } from './transaction.ts'

const FREE = { maxFeePerGas: 0n, maxPriorityFeePerGas: 0n }

/** Calls and estimates. They run with the world's block values, and change no account. */
export class Trials {
  private readonly executor: Executor
  private readonly next: NextBlock
  private readonly limits: ChainLimits
  private readonly terms: Terms
  private hidesBaseFee: boolean

  constructor(executor: Executor, next: NextBlock, limits: ChainLimits, dialect: Dialect) {
    this.hidesBaseFee = Boolean(dialect.hidesBaseFee)
    this.executor = executor
    this.next = next
    this.limits = limits
    // As on anvil.
    this.terms = executor.termsOf({ ...SENT, ignoresBlockGasLimit: true, ignoresBaseFee: true })
  }

  /** It counts as a call for pranks, expectations and mocks. */
  async call(request: Request, purpose: Purpose = 'call'): Promise<TransactionResult> {
    const { executor, terms } = this
    const transaction = toTransaction(await this.fill(request))
    const { accessList, authorizations, blobHashes } = transaction
    return executor.keepingCheatState(() => {
      if (this.hidesBaseFee) executor.chain.world.block.baseFee = 0n
      if (namesFee(request)) return executor.execute(transaction, terms, purpose)
      // It pays no fee, so that any address can make one.
      const gasLimit = request.gas ?? executor.chain.world.block.gasLimit
      const free = { ...transaction, ...FREE, gasLimit }
      return accessList || authorizations || blobHashes
        ? executor.execute(free, terms, purpose)
        : executor.transact(free, purpose)
    })
  }

  /**
   * The least gas limit that gives success, or how the transaction fails. A client sends nothing
   * after a failed estimate, so then the estimate is the call that uses up a prank. Only the
   * transaction can meet an expectation, so while one waits the estimate never fails.
   */
  async estimateGas(request: Request): Promise<bigint | TransactionResult> {
    const { executor, terms } = this
    const { chain, dispatcher } = executor
    const filled = await this.fill(request)
    const gas = request.gas ?? chain.world.block.gasLimit
    const balance = await whenLoaded(() => chain.world.balance(filled.from))
    const isFree = !namesFee(request) && balance < gas * filled.maxFeePerGas + filled.value
    const transaction = toTransaction(isFree ? { ...filled, ...FREE, gas } : filled)
    let hasExpectations = false
    const attempt = (gasLimit: bigint, purpose: Purpose): MaybePromise<TransactionResult> => {
      if (this.hidesBaseFee) chain.world.block.baseFee = 0n
      hasExpectations = dropExpectations(dispatcher)
      const limited = { ...transaction, gasLimit }
      return executor.execute(limited, terms, hasExpectations ? 'trial' : purpose)
    }
    const restoreCheatState = dispatcher.saveState()
    const unlimited = await executor.keepingCheatState(() =>
      attempt(transaction.gasLimit, 'estimate'),
    )
    if (unlimited.status !== 'success' && !hasExpectations) return unlimited
    restoreCheatState(false)
    if (unlimited.status !== 'success') return smallest(filled.gas, this.limits.mostGas(chain))

    // What was spent is mostly enough. Otherwise, a call has needed gas that it could not pass on.
    let guess = unlimited.gasUsed + unlimited.gasRefund
    let tooLittle = guess - 1n
    let enough = transaction.gasLimit
    while (enough - tooLittle > 1n) {
      const { status } = await executor.undoing(() => attempt(guess, 'trial'))
      if (status === 'success') enough = guess
      else tooLittle = guess
      guess = smallest(tooLittle + tooLittle / 8n, (tooLittle + enough) / 2n)
    }
    return enough
  }

  /** Lets the calls of `work` see the block's base fee in any dialect. */
  showingBaseFee<Result>(work: () => Promise<Result>): Promise<Result> {
    const { hidesBaseFee } = this
    this.hidesBaseFee = false
    return work().finally(() => {
      this.hidesBaseFee = hidesBaseFee
    })
  }

  private fill(request: Request): MaybePromise<FilledTransaction> {
    const { chain } = this.executor
    return fill({ ...request, nonce: undefined }, chain, this.next.prices(chain.world.block))
  }
}
