import { Buffer } from 'node:buffer'
import { InputError } from '../../../cheatcodes/src/index.ts'
import {
  type BlockValues,
  fromHex,
  type Hex,
  isRecentBlock,
  keccak256,
  type Snapshot,
  type TransactionResult,
  toHex,
  toWordHex,
  type World,
} from '../../../evm/src/index.ts'
import type { FilledTransaction, Seal } from './transaction.ts'

/** Each is a copy of the whole state. */
const KEPT_STATES = 64

export interface Block {
  readonly values: BlockValues
  readonly hash: Hex
  readonly parentHash: Hex
}

/** A block with its one transaction. All other blocks are empty. */
export interface MinedBlock extends Block {
  readonly transaction: FilledTransaction & Seal
  readonly result: TransactionResult & { gasPrice: bigint }
  readonly previous: MinedBlock | undefined
}

/**
 * The blocks of a chain. The world's block values are those of the latest one, so `roll` adds
 * empty blocks or hides mined ones, and restoring a snapshot takes the history back too.
 */
export class History {
  readonly listeners = new Set<(block: MinedBlock) => void>()
  private readonly world: World
  private readonly start: BlockValues
  /** Mining replaces the map of hashes and snapshots restore it, so it stands for a history. */
  private readonly heads = new WeakMap<BlockValues['hashes'], MinedBlock | undefined>()
  private readonly statesBefore = new Map<MinedBlock, Snapshot>()
  private head: MinedBlock | undefined

  constructor(world: World) {
    this.world = world
    this.start = { ...world.block }
    this.follow()
  }

  get firstNumber(): bigint {
    return this.start.number
  }

  get latestNumber(): bigint {
    return this.world.block.number
  }

  /** Catches up with a cheatcode or a snapshot that has changed the block values. */
  follow(): void {
    const { hashes } = this.world.block
    if (this.heads.has(hashes)) this.head = this.heads.get(hashes)
    else this.heads.set(hashes, this.head)
  }

  /** Newest first. */
  *mined(): Generator<MinedBlock> {
    for (let block = this.head; block; block = block.previous) {
      if (block.values.number <= this.latestNumber) yield block
    }
  }

  find(accepts: (block: MinedBlock) => boolean): MinedBlock | undefined {
    for (const block of this.mined()) if (accepts(block)) return block
    return undefined
  }

  /** The latest block shows the values as they are now, with what cheatcodes have changed. */
  byNumber(number: bigint): Block | MinedBlock | undefined {
    if (number > this.latestNumber) return undefined
    const nearest = this.find(({ values }) => values.number <= number)
    const earlier = nearest?.values ?? this.start
    const values = { ...(number === this.latestNumber ? this.world.block : earlier), number }
    if (nearest?.values.number === number) return { ...nearest, values }
    const parentHash = number > 0n ? this.hashOf(number - 1n) : toWordHex(0n)
    return { values, hash: this.hashOf(number), parentHash }
  }

  byHash(hash: Hex): Block | MinedBlock | undefined {
    const near = this.find((block) => block.hash === hash || block.parentHash === hash)
    if (near) return this.byNumber(near.values.number - (near.hash === hash ? 0n : 1n))
    return this.hashOf(this.latestNumber) === hash ? this.byNumber(this.latestNumber) : undefined
  }

  /** The state as it was when block `number` was last the latest. Undefined if that is now. */
  stateAt(number: bigint): Snapshot | undefined {
    if (number > this.latestNumber) {
      throw new InputError(`there is no block ${number}: the latest is ${this.latestNumber}`)
    }
    if (number === this.latestNumber) return undefined
    const next = this.find((block) => (block.previous?.values.number ?? -1n) <= number)
    const isUnchanged = !next || next.values.number <= number
    const state = isUnchanged ? undefined : this.statesBefore.get(next)
    if (number >= this.firstNumber && (isUnchanged || state)) return state
    throw new InputError(
      `the state of block ${number} is not kept: it reaches back ${KEPT_STATES} transactions, ` +
        `and no further than block ${this.firstNumber}`,
    )
  }

  /** Starts the next block. The function that it returns ends it. */
  open(): (contents: Pick<MinedBlock, 'transaction' | 'result'>) => MinedBlock {
    const { block } = this.world
    const [previous] = this.mined()
    const before = this.world.snapshot()
    const parentHash = this.hashOf(block.number)
    const values = { ...block, number: block.number + 1n }
    block.number = values.number
    return ({ transaction, result }) => {
      const hash = toHex(keccak256(Buffer.concat([fromHex(parentHash), fromHex(transaction.hash)])))
      const mined = { values, hash, parentHash, transaction, result, previous }
      this.add(mined, before)
      return mined
    }
  }

  private add(mined: MinedBlock, before: Snapshot): void {
    const { block } = this.world
    const recent = [...block.hashes].filter(([number]) => isRecentBlock(block, number))
    block.hashes = new Map(recent).set(mined.values.number, BigInt(mined.hash))
    this.head = mined
    this.follow()
    this.statesBefore.set(mined, before)
    const [oldest] = this.statesBefore.keys()
    if (oldest && this.statesBefore.size > KEPT_STATES) this.statesBefore.delete(oldest)
    for (const listener of this.listeners) listener(mined)
  }

  private hashOf(number: bigint): Hex {
    const nearest = this.find(({ values }) => values.number <= number)
    if (nearest?.values.number === number) return nearest.hash
    const given = this.world.block.hashes.get(number)
    // An empty block has the hash that forge gives it.
    return given === undefined ? toHex(keccak256(Buffer.from(String(number)))) : toWordHex(given)
  }
}
