import { Buffer } from 'node:buffer'
import {
  type BlockValues,
  type Chain,
  type Hex,
  InputError,
  isRecentBlock,
  keccak256,
  type RemoteState,
  type Seal,
  type Snapshot,
  type TransactionResult,
  toHex,
  toWordHex,
  type World,
} from '#evm'
import { type FilledTransaction, smallest } from './transaction.ts'

const BLOCKHASH_REACH = 256n

export interface Block {
  readonly values: BlockValues
  readonly hash: Hex
  readonly parentHash: Hex
}

/** A block with its one transaction. All other local blocks are empty. */
export interface MinedBlock extends Block {
  readonly transaction: FilledTransaction & Seal
  readonly result: TransactionResult & { gasPrice: bigint }
  /** The block that was mined before it, on whichever fork. */
  readonly previous: MinedBlock | undefined
  readonly stateBefore: Snapshot
  readonly forkId: number | undefined
  readonly remote: RemoteState | undefined
}

const hashOfText = (text: string): Hex => toHex(keccak256(Buffer.from(text)))

/**
 * The blocks of a chain. The world's block values are those of the latest one, so `roll` adds
 * empty blocks or hides mined ones, and restoring a snapshot takes the history back too. On a fork,
 * whatever gives a hash may throw a StateMiss.
 */
export class History {
  readonly listeners = new Set<(block: MinedBlock) => void>()
  private readonly chain: Chain
  private readonly world: World
  private readonly start: BlockValues
  /** Mining replaces the map of hashes and snapshots restore it, so it stands for a history. */
  private readonly heads = new WeakMap<BlockValues['hashes'], MinedBlock | undefined>()
  /** The number of each hash that has been given out, also of blocks that have since been undone. */
  private readonly numbers = new Map<Hex, bigint>()
  private head: MinedBlock | undefined

  constructor(chain: Chain) {
    this.chain = chain
    this.world = chain.world
    this.start = { ...chain.world.block }
    this.follow()
  }

  /** The block that the active fork starts from. */
  get remote(): RemoteState | undefined {
    const { forks } = this.chain
    return forks.activeId === undefined ? undefined : forks.remoteOf(forks.activeId)
  }

  /** How far the chain's numbers are above those that contracts read, as on Arbitrum. */
  get offset(): bigint {
    const { remote } = this
    return remote ? remote.number - remote.block.number : 0n
  }

  get latestNumber(): bigint {
    return this.world.block.number + this.offset
  }

  /** The last block that is the endpoint's, or -1. */
  get lastRemoteNumber(): bigint {
    if (!this.remote) return -1n
    const { number } = this.remote
    return smallest(
      smallest(number, this.latestNumber),
      (this.after(-1n)?.values.number ?? number + 1n) - 1n,
    )
  }

  existing(number: bigint): bigint {
    if (number <= this.latestNumber) return number
    throw new InputError(`there is no block ${number}: the latest is ${this.latestNumber}`)
  }

  isRemote(number: bigint): boolean {
    return number <= (this.remote?.number ?? -1n) && number <= this.lastRemoteNumber
  }

  /** Catches up with a cheatcode or a snapshot that has changed the block values. */
  follow(): void {
    const { block } = this.world
    const { remote, offset, latestNumber } = this
    const isEntered = block.hashes === remote?.block.hashes
    if (!isEntered && this.heads.has(block.hashes)) this.head = this.heads.get(block.hashes)
    if (
      remote &&
      (isEntered || (latestNumber > remote.number && !block.hashes.has(block.number)))
    ) {
      // BLOCKHASH would ask the endpoint for these, whose chain has gone its own way.
      const hashes = new Map(block.hashes)
      for (let back = 0n; back <= BLOCKHASH_REACH && latestNumber - back > remote.number; back++) {
        hashes.set(latestNumber - back - offset, BigInt(this.hashOf(latestNumber - back)))
      }
      block.hashes = hashes
    }
    this.heads.set(block.hashes, this.head)
  }

  /** Newest first. */
  *mined(): Generator<MinedBlock> {
    const { remote, chain } = this
    let most = this.latestNumber
    for (let block = this.head; block; block = block.previous) {
      if (block.remote !== remote || block.forkId !== chain.forks.activeId) continue
      if (block.values.number > most) continue
      most = block.values.number - 1n
      yield block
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
    const isMined = nearest?.values.number === number
    const next = isMined ? undefined : this.after(number)
    // A block is mined with the values that its parent had by then.
    const earlier =
      (next?.values.number === number + 1n ? next : nearest)?.values ??
      this.remote?.block ??
      this.start
    const values = { ...(number === this.latestNumber ? this.world.block : earlier), number }
    if (isMined) return { ...nearest, values }
    const parentHash = number > 0n ? this.hashOf(number - 1n) : toWordHex(0n)
    return { values, hash: this.hashOf(number), parentHash }
  }

  /** The number of a local block. */
  numberOf(hash: Hex): bigint | undefined {
    const { latestNumber } = this
    const fits = (number: bigint): boolean =>
      number >= 0n &&
      number <= latestNumber &&
      !this.isRemote(number) &&
      this.hashOf(number) === hash
    // Contracts give out hashes too.
    const recent = Array.from(
      { length: Number(BLOCKHASH_REACH) + 1 },
      (_, back) => latestNumber - BigInt(back),
    )
    return [this.numbers.get(hash) ?? -1n, ...recent].find(fits)
  }

  /** The state as it was when local block `number` was last the latest. Undefined if that is now. */
  stateAt(number: bigint): Snapshot | undefined {
    return this.after(this.existing(number))?.stateBefore
  }

  /** Starts the next block. The function that it returns ends it. */
  open(): (contents: Pick<MinedBlock, 'transaction' | 'result'>) => MinedBlock {
    const { block } = this.world
    const parentHash = this.hashOf(this.latestNumber)
    const place = { previous: this.head, forkId: this.chain.forks.activeId, remote: this.remote }
    const stateBefore = this.world.snapshot()
    block.number++
    const values = { ...block, number: this.latestNumber }
    return ({ transaction, result }) => {
      // After a snapshot, the same transaction can come again and make another block.
      const hash = hashOfText(`${this.numbers.size} ${parentHash} ${transaction.hash}`)
      const mined = { values, hash, parentHash, transaction, result, stateBefore, ...place }
      this.add(mined)
      return mined
    }
  }

  private add(mined: MinedBlock): void {
    const { block } = this.world
    const recent = [...block.hashes].filter(([number]) => isRecentBlock(block, number))
    block.hashes = new Map(recent).set(mined.values.number - this.offset, BigInt(mined.hash))
    this.numbers.set(mined.hash, mined.values.number)
    this.head = mined
    this.follow()
    for (const listener of this.listeners) listener(mined)
  }

  /** The first mined block above `number`. */
  private after(number: bigint): MinedBlock | undefined {
    let next: MinedBlock | undefined
    for (const block of this.mined()) {
      if (block.values.number <= number) break
      next = block
    }
    return next
  }

  private hashOf(number: bigint): Hex {
    const nearest = this.find(({ values }) => values.number <= number)
    if (nearest?.values.number === number) return nearest.hash
    const given =
      this.world.block.hashes.get(number - this.offset) ??
      (this.isRemote(number) ? this.remote?.blockHash(number) : undefined)
    // An empty block has the hash that forge gives it.
    const hash = given === undefined ? hashOfText(String(number)) : toWordHex(given)
    this.numbers.set(hash, number)
    return hash
  }
}
