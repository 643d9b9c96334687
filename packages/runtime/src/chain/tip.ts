import type { BlockValues, World } from '#evm'
import type { SealedTransaction } from '../transaction.ts'
import type { Stretch } from './block.ts'
import type { Link } from './lineage.ts'

export interface PoolChange extends Link<PoolChange> {
  readonly transaction: SealedTransaction
  readonly isRemoval: boolean
}

/** What has been asked of the blocks to come. */
export interface Plan {
  /** For the next block only. Later ones follow from it. */
  readonly values: Partial<BlockValues>
  /** The seconds to skip before the next block. */
  readonly delay: bigint
  /** All that have been skipped so far. */
  readonly totalDelay: bigint
  /** The seconds between blocks, in place of the clock. */
  readonly interval: bigint | undefined
}

/**
 * All of a chain that is neither state nor block values. It travels with the block's hashes, so
 * whatever saves those (a snapshot, a fixture, a fork that is left) saves it too, at no cost.
 */
export interface Tip {
  /** What BLOCKHASH gives. */
  hashOf(number: bigint): bigint | undefined
  readonly head: Stretch | undefined
  readonly pool: PoolChange | undefined
  readonly plan: Plan
}

export const NO_PLAN: Plan = { values: {}, delay: 0n, totalDelay: 0n, interval: undefined }

export class Tips {
  private readonly world: World
  private readonly first: Tip

  constructor(world: World, hashOf: Tip['hashOf']) {
    this.world = world
    this.first = { hashOf, head: undefined, pool: undefined, plan: NO_PLAN }
  }

  get current(): Tip {
    return (this.world.block.hashes.source as Tip | undefined) ?? this.first
  }

  change(changes: Partial<Tip>): void {
    const { block } = this.world
    block.hashes = block.hashes.withSource({ ...this.current, ...changes })
  }
}
