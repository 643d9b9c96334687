import {
  type BlockValues,
  type Hex,
  type Snapshot,
  type TransactionResult,
  toWordHex,
  type World,
} from '#evm'
import type { SealedTransaction } from '../transaction.ts'
import { type Block, blockHashOf, type MinedTransaction, type Stretch } from './block.ts'
import type { History } from './history.ts'
import { linkTo } from './lineage.ts'
import type { NextBlock } from './next-block.ts'

const NO_HASH = toWordHex(0n)

type Writable<Value> = { -readonly [Key in keyof Value]: Value[Key] }

/** A block that is being mined. The world has its values. Making one may throw a StateMiss. */
export class OpenBlock {
  gasUsed = 0n
  private logCount = 0
  private readonly world: World
  private readonly history: History
  private readonly remote: History['remote']
  private readonly stretch: Writable<Stretch>
  private readonly transactions: MinedTransaction[] = []
  private state: Snapshot

  constructor(world: World, history: History, next: NextBlock, values: BlockValues) {
    const { latestNumber, remote } = history
    const parentHash = history.hashOf(latestNumber)
    const { previous, depth } = linkTo(history.nearest(latestNumber))
    const number = latestNumber + 1n
    this.world = world
    this.history = history
    this.remote = remote
    this.state = history.saveState()
    this.stretch = {
      previous,
      depth,
      values: { ...values, number, hashes: history.start.hashes },
      hash: NO_HASH,
      parentHash,
      transactions: this.transactions,
      lastNumber: number,
      interval: 0n,
      stateBefore: this.state,
      parentValues: history.holding(latestNumber) ? undefined : { ...world.block },
    }
    next.begin(values)
  }

  get values(): BlockValues {
    return this.stretch.values
  }

  /** As it stands, with no hash yet. */
  get unsealed(): Block {
    return this.stretch
  }

  add(transaction: SealedTransaction, result: TransactionResult): MinedTransaction {
    const { stretch: block, transactions, state: stateBefore } = this
    this.gasUsed += result.gasUsed
    this.state = this.history.saveState()
    const mined = {
      block,
      index: transactions.length,
      transaction,
      result,
      cumulativeGasUsed: this.gasUsed,
      firstLogIndex: this.logCount,
      stateBefore,
      stateAfter: this.state,
    }
    this.logCount += result.logs.length
    transactions.push(mined)
    return mined
  }

  /** Makes it the latest block. An empty one may be followed by `more` of its kind. */
  close(serial: number, more = 0n, interval = 0n): Stretch {
    const { stretch, history } = this
    const { block } = this.world
    const { number, timestamp } = stretch.values
    const firstHash: Hex | undefined = this.transactions[0]?.transaction.hash
    // After a snapshot, the same transactions can come again and make another block.
    stretch.hash = blockHashOf(`${serial} ${timestamp} ${firstHash}`, number)
    // A contract has selected another fork, which this block is no part of.
    if (history.remote !== this.remote) return stretch
    if (more > 0n) {
      Object.assign(stretch, { lastNumber: number + more, interval })
      const last = history.valuesWithin(stretch, stretch.lastNumber)
      Object.assign(block, last, { number: block.number + more, hashes: block.hashes })
    }
    block.hashes = block.hashes.without(number - history.offset)
    history.tips.change({ head: stretch })
    return stretch
  }
}
