import {
  asBuffer,
  type BlockValues,
  fromHex,
  type Hex,
  type Snapshot,
  type TransactionResult,
  toHex,
} from '#evm'
import { hashOfText } from '../hash-of-text.ts'
import type { SealedTransaction } from '../transaction.ts'
import type { Link } from './lineage.ts'

export interface Block {
  /** With the chain's own number, which on Arbitrum is not the one that contracts read. */
  readonly values: BlockValues
  readonly hash: Hex
  readonly parentHash: Hex
  readonly transactions: readonly MinedTransaction[]
}

export interface MinedTransaction {
  readonly block: Block
  readonly index: number
  readonly transaction: SealedTransaction
  readonly result: TransactionResult
  /** With that of the transactions before it. */
  readonly cumulativeGasUsed: bigint
  readonly firstLogIndex: number
  /** Use them through `node.at`, which also gives them the block's values. */
  readonly stateBefore: Snapshot
  readonly stateAfter: Snapshot
}

/** A mined block, and the empty ones that were mined with it. Those are worked out on demand. */
export interface Stretch extends Block, Link<Stretch> {
  readonly lastNumber: bigint
  /** The seconds from one of its blocks to the next. */
  readonly interval: bigint
  readonly stateBefore: Snapshot
  /** What its parent had by then, if that was not mined here. */
  readonly parentValues: BlockValues | undefined
}

export const NO_TRANSACTIONS: readonly MinedTransaction[] = []

export function gasUsedBy({ transactions }: Block): bigint {
  return transactions.at(-1)?.cumulativeGasUsed ?? 0n
}

/** It looks random and still tells its number, so that finding a block by its hash needs no table. */
export function blockHashOf(seed: string, number: bigint): Hex {
  const hash = asBuffer(hashOfText(`${seed} ${number}`))
  hash.writeBigUInt64BE(hash.readBigUInt64BE(0) ^ BigInt.asUintN(64, number), 24)
  return toHex(hash)
}

export function numberIn(blockHash: Hex): bigint {
  const hash = asBuffer(fromHex(blockHash))
  return hash.readBigUInt64BE(0) ^ hash.readBigUInt64BE(24)
}

export function hashWithin(stretch: Stretch, number: bigint): Hex {
  return number === stretch.values.number ? stretch.hash : blockHashOf(stretch.hash, number)
}
