import {
  type BlockValues,
  type Chain,
  type Hex,
  InputError,
  type RemoteState,
  type Snapshot,
  toHex,
  toWordHex,
  type World,
} from '#evm'
import { hashOfText } from '../hash-of-text.ts'
import { smallest } from '../transaction.ts'
import {
  type Block,
  hashWithin,
  type MinedTransaction,
  NO_TRANSACTIONS,
  numberIn,
  type Stretch,
} from './block.ts'
import { baseFeeAfterEmpty } from './fees.ts'
import { Lineage } from './lineage.ts'
import { Tips } from './tip.ts'

const BLOCKHASH_REACH = 256n

/**
 * The blocks of a chain. The world's block values are those of the latest one, so `roll` adds
 * empty blocks or hides mined ones, and restoring a snapshot takes the history back too. On a fork,
 * whatever gives a hash may throw a StateMiss.
 */
export class History {
  readonly tips: Tips
  readonly start: BlockValues
  private readonly chain: Chain
  private readonly world: World
  private readonly movesBaseFee: boolean
  /** The hashes that have been given out for blocks that were not mined here. */
  private readonly numbers = new Map<Hex, bigint>()
  private readonly transactions = new Map<Hex, MinedTransaction>()
  /** A sender whose nonce was set back can repeat a transaction. */
  private readonly repeated = new Map<MinedTransaction, MinedTransaction>()
  private readonly lineage = new Lineage<Stretch>(
    ({ transactions }) => transactions.forEach(this.list, this),
    ({ transactions }) => transactions.toReversed().forEach(this.unlist, this),
  )

  constructor(chain: Chain, movesBaseFee: boolean) {
    this.chain = chain
    this.world = chain.world
    this.start = { ...chain.world.block }
    this.movesBaseFee = movesBaseFee
    this.tips = new Tips(chain.world, (number) => this.hashForContracts(number + this.offset))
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
    const last = smallest(this.remote.number, this.latestNumber)
    const [first] = this.stretches
    return first ? smallest(last, first.values.number - 1n) : last
  }

  existing(number: bigint): bigint {
    if (number <= this.latestNumber) return number
    throw new InputError(`there is no block ${number}: the latest is ${this.latestNumber}`)
  }

  isRemote(number: bigint): boolean {
    return number <= this.lastRemoteNumber
  }

  /** Takes up a fork that a cheatcode has entered. */
  follow(): void {
    if (!this.world.block.hashes.source) this.tips.change({})
  }

  transaction(hash: Hex): MinedTransaction | undefined {
    this.lineage.moveTo(this.tips.current.head)
    const mined = this.transactions.get(hash)
    return mined && mined.block.values.number <= this.latestNumber ? mined : undefined
  }

  /** The stretches that begin within a range of blocks, oldest first. */
  between(from: bigint, to: bigint): Stretch[] {
    const end = this.countUpTo(smallest(to, this.latestNumber))
    return this.stretches.slice(this.countUpTo(from - 1n), end)
  }

  /** The last stretch that begins at or before a block. */
  nearest(number: bigint): Stretch | undefined {
    const { head } = this.tips.current
    if (!head || head.values.number <= number) return head
    return this.stretches[this.countUpTo(number) - 1]
  }

  /** The stretch that holds a block, if it was mined here. */
  holding(number: bigint): Stretch | undefined {
    const nearest = this.nearest(number)
    return nearest && number <= nearest.lastNumber ? nearest : undefined
  }

  /** The latest block shows the values as they are now, with what cheatcodes have changed. */
  byNumber(number: bigint): Block | undefined {
    if (number > this.latestNumber) return undefined
    const nearest = this.nearest(number)
    const isFirst = nearest?.values.number === number
    const values = number === this.latestNumber ? this.world.block : this.valuesOf(number)
    return {
      values: { ...values, number },
      hash: this.hashOf(number),
      parentHash: isFirst ? nearest.parentHash : this.hashOf(number - 1n),
      transactions: isFirst ? nearest.transactions : NO_TRANSACTIONS,
    }
  }

  /** The values of one of a stretch's blocks. */
  valuesWithin({ values, interval }: Stretch, number: bigint): BlockValues {
    const steps = number - values.number
    const baseFee = this.movesBaseFee ? baseFeeAfterEmpty(values, steps) : values.baseFee
    return { ...values, number, timestamp: values.timestamp + steps * interval, baseFee }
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
    const recent = (): bigint[] =>
      Array.from({ length: Number(BLOCKHASH_REACH) + 1 }, (_, back) => latestNumber - BigInt(back))
    return [numberIn(hash), this.numbers.get(hash) ?? -1n].find(fits) ?? recent().find(fits)
  }

  saveState(): Snapshot {
    return this.chain.forks.state.snapshot()
  }

  /** The state as it was when local block `number` was last the latest. Undefined if that is now. */
  stateAt(number: bigint): Snapshot | undefined {
    const holding = this.holding(this.existing(number))
    const isWithin = holding && number < smallest(holding.lastNumber, this.latestNumber)
    return (isWithin ? holding : this.after(number))?.stateBefore
  }

  hashOf(number: bigint): Hex {
    if (number < 0n) return toWordHex(0n)
    const holding = this.holding(number)
    if (holding) return hashWithin(holding, number)
    const given =
      this.world.block.hashes.given.get(number - this.offset) ??
      (this.isRemote(number) ? this.remote?.blockHash(number) : undefined)
    // A block that `roll` has passed has the hash that forge gives it.
    const hash = given === undefined ? toHex(hashOfText(String(number))) : toWordHex(given)
    this.numbers.set(hash, number)
    return hash
  }

  private get stretches(): readonly Stretch[] {
    return this.lineage.moveTo(this.tips.current.head)
  }

  /** BLOCKHASH must not ask the endpoint for later blocks, as its chain has gone its own way. */
  private hashForContracts(number: bigint): bigint | undefined {
    return this.isRemote(number) ? undefined : BigInt(this.hashOf(number))
  }

  private valuesOf(number: bigint): BlockValues {
    const nearest = this.nearest(number)
    const next = this.after(number)
    if (next?.parentValues && next.values.number === number + 1n) return next.parentValues
    if (nearest) return this.valuesWithin(nearest, smallest(number, nearest.lastNumber))
    return this.remote?.block ?? this.start
  }

  /** The first stretch above a block. */
  private after(number: bigint): Stretch | undefined {
    const next = this.stretches[this.countUpTo(number)]
    return next && next.values.number <= this.latestNumber ? next : undefined
  }

  /** How many stretches begin at or before a block. */
  private countUpTo(number: bigint): number {
    const { stretches } = this
    let [low, high] = [0, stretches.length]
    while (low < high) {
      const middle = (low + high) >> 1
      if ((stretches[middle] as Stretch).values.number <= number) low = middle + 1
      else high = middle
    }
    return low
  }

  private list(mined: MinedTransaction): void {
    const earlier = this.transactions.get(mined.transaction.hash)
    if (earlier) this.repeated.set(mined, earlier)
    this.transactions.set(mined.transaction.hash, mined)
  }

  private unlist(mined: MinedTransaction): void {
    const earlier = this.repeated.get(mined)
    this.repeated.delete(mined)
    if (earlier) this.transactions.set(mined.transaction.hash, earlier)
    else this.transactions.delete(mined.transaction.hash)
  }
}
