import { type Address, type Hex, InvalidTransaction } from '#evm'
import { type SealedTransaction, smallest } from '../transaction.ts'
import { Lineage, linkTo } from './lineage.ts'
import type { PoolChange, Tips } from './tip.ts'

/** As on geth and Hardhat, both fees must rise by a tenth. */
function outbids(offer: SealedTransaction, held: SealedTransaction): boolean {
  return (
    offer.maxFeePerGas > held.maxFeePerGas &&
    offer.maxFeePerGas * 10n >= held.maxFeePerGas * 11n &&
    offer.maxPriorityFeePerGas * 10n >= held.maxPriorityFeePerGas * 11n
  )
}

/** The transactions that wait for a block. */
export class Pool {
  private readonly tips: Tips
  private readonly byHash = new Map<Hex, SealedTransaction>()
  private readonly bySender = new Map<Address, Map<bigint, SealedTransaction>>()
  private readonly arrivals = new WeakMap<SealedTransaction, number>()
  /** The nonces of each sender that are known to be taken, which spares counting them again. */
  private readonly taken = new Map<Address, { from: bigint; next: bigint }>()
  private readonly lineage = new Lineage<PoolChange>(
    ({ transaction, isRemoval }) => this.list(transaction, !isRemoval),
    ({ transaction, isRemoval }) => this.list(transaction, isRemoval),
  )

  constructor(tips: Tips) {
    this.tips = tips
  }

  get isEmpty(): boolean {
    return this.tips.current.pool === undefined
  }

  /** In the order of their arrival. */
  all(): SealedTransaction[] {
    this.follow()
    return [...this.byHash.values()].sort((left, right) => this.byArrival(left, right))
  }

  find(hash: Hex): SealedTransaction | undefined {
    this.follow()
    return this.byHash.get(hash)
  }

  at(sender: Address, nonce: bigint): SealedTransaction | undefined {
    this.follow()
    return this.bySender.get(sender)?.get(nonce)
  }

  /** The first nonce from that of the account on which no transaction waits. */
  nextNonce(sender: Address, from: bigint): bigint {
    if (this.isEmpty) return from
    this.follow()
    const known = this.taken.get(sender)
    let next = known?.from === from ? known.next : from
    while (this.at(sender, next)) next++
    this.taken.set(sender, { from, next })
    return next
  }

  /** Puts the best tip last, and among equals the earliest. */
  ranking(baseFee: bigint): (left: SealedTransaction, right: SealedTransaction) => number {
    const tipOf = ({ maxFeePerGas, maxPriorityFeePerGas }: SealedTransaction): bigint =>
      smallest(maxPriorityFeePerGas, maxFeePerGas - baseFee)
    return (left, right) => Number(tipOf(left) - tipOf(right)) || this.byArrival(right, left)
  }

  add(transaction: SealedTransaction): void {
    if (this.find(transaction.hash)) throw new InvalidTransaction('it is already known')
    const held = this.at(transaction.from, transaction.nonce)
    if (held && !outbids(transaction, held)) {
      throw new InvalidTransaction(
        'replacement transaction underpriced: it must raise both fees by at least 10%',
      )
    }
    if (held) this.remove(held)
    this.arrivals.set(transaction, this.append(transaction, false).depth)
  }

  remove(transaction: SealedTransaction): void {
    if (this.find(transaction.hash) !== transaction) return
    if (this.byHash.size === 1) this.clear()
    else this.append(transaction, true)
  }

  clear(): void {
    this.tips.change({ pool: undefined })
  }

  private byArrival(left: SealedTransaction, right: SealedTransaction): number {
    return (this.arrivals.get(left) as number) - (this.arrivals.get(right) as number)
  }

  private append(transaction: SealedTransaction, isRemoval: boolean): PoolChange {
    const pool = { ...linkTo(this.tips.current.pool), transaction, isRemoval }
    this.tips.change({ pool })
    return pool
  }

  private follow(): void {
    this.lineage.moveTo(this.tips.current.pool)
  }

  private list(transaction: SealedTransaction, isWaiting: boolean): void {
    const { hash, from, nonce } = transaction
    const own = this.bySender.get(from) ?? new Map<bigint, SealedTransaction>()
    if (isWaiting) {
      this.byHash.set(hash, transaction)
      this.bySender.set(from, own.set(nonce, transaction))
      return
    }
    this.byHash.delete(hash)
    this.taken.delete(from)
    if (own.delete(nonce) && own.size === 0) this.bySender.delete(from)
  }
}
