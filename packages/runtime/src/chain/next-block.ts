import {
  type BlockValues,
  type Chain,
  fromHex,
  InputError,
  isAtLeast,
  keccak256,
  toBigInt,
  toWordHex,
} from '#evm'
import { largest, type Prices } from '../transaction.ts'
import { gasUsedBy } from './block.ts'
import { baseFeeAfter, GWEI } from './fees.ts'
import type { History } from './history.ts'
import { NO_PLAN, type Plan } from './tip.ts'

/** Taken now, as a test may install fake timers. */
const { now } = Date

export const wallSeconds = (): number => Math.floor(now() / 1000)

/** How a block differs from its parent when nothing has been asked of it. */
export interface BlockRules {
  readonly followsWallClock: boolean
  readonly hasFeeMarket: boolean
  readonly variesPrevRandao: boolean
}

/** The values of the block that would be mined now. */
export class NextBlock {
  /** The least time from one block to the next. */
  readonly leastStep: bigint
  private readonly chain: Chain
  private readonly history: History
  private readonly rules: BlockRules
  /** The wall time at which the chain's time was last set, and to what. */
  private anchor = { wall: 0, timestamp: -1n }
  /** The last `prevRandao` that was hashed. The same block is planned many times over. */
  private randao = { parent: -1n, child: 0n }

  constructor(chain: Chain, history: History, rules: BlockRules) {
    this.chain = chain
    this.history = history
    this.rules = rules
    this.leastStep = rules.followsWallClock ? 1n : 0n
    this.follow()
  }

  get plan(): Plan {
    return this.history.tips.current.plan
  }

  /** With the number that contracts read. */
  values(): BlockValues {
    const { block } = this.chain.world
    const { rules, plan } = this
    const elapsed = rules.followsWallClock ? BigInt(wallSeconds() - this.anchor.wall) : 0n
    const step = largest(plan.delay + (plan.interval ?? elapsed), this.leastStep)
    const values = { ...block, number: block.number + 1n, timestamp: block.timestamp + step }
    if (rules.hasFeeMarket && isAtLeast(this.chain.hardfork, 'london')) {
      values.baseFee = baseFeeAfter(block, this.latestGasUsed())
    }
    if (rules.variesPrevRandao) values.prevRandao = this.randaoAfter(block.prevRandao)
    if (plan === NO_PLAN) return values
    // A `warp` may have passed the time that was planned.
    const { timestamp = -1n } = plan.values
    const isAhead = timestamp >= block.timestamp + this.leastStep
    return { ...values, ...plan.values, timestamp: isAhead ? timestamp : values.timestamp }
  }

  /** What a transaction that names no fee offers. `txGasPrice` raises it. */
  prices({ baseFee }: BlockValues = this.values()): Prices {
    const { gasPrice } = this.chain.world.transaction
    const { hasFeeMarket } = this.rules
    const tip = gasPrice > baseFee ? gasPrice - baseFee : hasFeeMarket ? GWEI : 0n
    // The base fee may rise while it waits.
    const hasRoom = hasFeeMarket && isAtLeast(this.chain.hardfork, 'london')
    return { baseFee, tip, maxFee: (hasRoom ? 2n * baseFee : baseFee) + tip }
  }

  set(values: Partial<BlockValues>): void {
    this.change({ values: { ...this.plan.values, ...values } })
  }

  setTimestamp(timestamp: bigint): void {
    const latest = this.chain.world.block.timestamp
    if (timestamp < latest + this.leastStep) {
      const fault = timestamp < latest ? 'lower than' : 'equal to'
      throw new InputError(
        `the timestamp ${timestamp} is ${fault} the previous block's timestamp, ${latest}. Use \`warp\` to turn time back.`,
      )
    }
    this.set({ timestamp })
  }

  delay(seconds: bigint): void {
    const { delay, totalDelay } = this.plan
    this.change({ delay: delay + seconds, totalDelay: totalDelay + seconds })
  }

  change(changes: Partial<Plan>): void {
    this.history.tips.change({ plan: { ...this.plan, ...changes } })
  }

  /** Gives the world these values, and uses up what was planned for them. */
  begin(values: BlockValues): void {
    const { block } = this.chain.world
    Object.assign(block, values, { hashes: block.hashes })
    const { plan } = this
    if (plan === NO_PLAN) return
    const isOver = plan.totalDelay === 0n && plan.interval === undefined
    this.history.tips.change({ plan: isOver ? NO_PLAN : { ...plan, values: {}, delay: 0n } })
  }

  /** The clock goes on from wherever a block, a cheatcode or a snapshot has put it. */
  follow(hasJumped = false): void {
    const { timestamp } = this.chain.world.block
    if (!this.rules.followsWallClock || (!hasJumped && timestamp === this.anchor.timestamp)) return
    this.anchor = { wall: wallSeconds(), timestamp }
  }

  private randaoAfter(parent: bigint): bigint {
    if (this.randao.parent !== parent) {
      this.randao = { parent, child: toBigInt(keccak256(fromHex(toWordHex(parent)))) }
    }
    return this.randao.child
  }

  private latestGasUsed(): bigint {
    const { latestNumber } = this.history
    const stretch = this.history.nearest(latestNumber)
    return stretch?.values.number === latestNumber ? gasUsedBy(stretch) : 0n
  }
}
