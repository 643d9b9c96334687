import { type Address, ZERO_ADDRESS } from './bytes.ts'
import type { AccessListItem } from './transaction/types.ts'

/** Knows the hashes of blocks that have been mined locally. */
interface HashSource {
  hashOf(number: bigint): bigint | undefined
}

/** What BLOCKHASH gives ahead of a fork's endpoint. It is never changed, only replaced. */
export class BlockHashes {
  static readonly NONE = new BlockHashes(new Map(), undefined)
  /** Those that were set by hand. */
  readonly given: ReadonlyMap<bigint, bigint>
  readonly source: HashSource | undefined

  private constructor(given: BlockHashes['given'], source: BlockHashes['source']) {
    this.given = given
    this.source = source
  }

  get(number: bigint): bigint | undefined {
    return this.given.get(number) ?? this.source?.hashOf(number)
  }

  with(number: bigint, hash: bigint): BlockHashes {
    return new BlockHashes(new Map(this.given).set(number, hash), this.source)
  }

  /** Forgets those that were set by hand for blocks from `first` on. */
  without(first: bigint): BlockHashes {
    if (this.given.size === 0) return this
    return new BlockHashes(new Map([...this.given].filter(([at]) => at < first)), this.source)
  }

  withSource(source: HashSource): BlockHashes {
    return new BlockHashes(this.given, source)
  }
}

/** What contracts read about their block. A change shows at once and outlasts a revert. */
export interface BlockValues {
  chainId: bigint
  number: bigint
  timestamp: bigint
  coinbase: Address
  gasLimit: bigint
  baseFee: bigint
  blobBaseFee: bigint
  excessBlobGas: bigint
  /** Read before the Paris hardfork. */
  difficulty: bigint
  /** Read from the Paris hardfork on. */
  prevRandao: bigint
  hashes: BlockHashes
}

/** What contracts read about their transaction. */
export interface TransactionValues {
  origin: Address
  /** Undefined for a creation, and on an attached VM. */
  target?: Address
  gasPrice: bigint
  blobHashes: readonly bigint[]
  /** Calls that run as transactions of their own pay for it too, and are warmed by it. */
  accessList: readonly AccessListItem[]
}

/** What cheatcodes have put in place of a block's and a transaction's own values. */
export type CheatedFees = Readonly<
  Partial<Pick<BlockValues, 'baseFee'> & Pick<TransactionValues, 'gasPrice' | 'blobHashes'>>
>

/** Makes contracts read those that are given. */
export function showFees(
  { block, transaction }: { block: BlockValues; transaction: TransactionValues },
  { baseFee, gasPrice, blobHashes }: CheatedFees,
): void {
  if (baseFee !== undefined) block.baseFee = baseFee
  if (gasPrice !== undefined) transaction.gasPrice = gasPrice
  if (blobHashes !== undefined) transaction.blobHashes = blobHashes
}

/** The block that forge runs tests in. */
export function defaultBlockValues(): BlockValues {
  return {
    chainId: 31337n,
    number: 1n,
    timestamp: 1n,
    coinbase: ZERO_ADDRESS,
    gasLimit: 1n << 30n,
    baseFee: 0n,
    blobBaseFee: 1n,
    excessBlobGas: 0n,
    difficulty: 0n,
    prevRandao: 0n,
    hashes: BlockHashes.NONE,
  }
}

export function defaultTransactionValues(): TransactionValues {
  return { origin: ZERO_ADDRESS, target: undefined, gasPrice: 0n, blobHashes: [], accessList: [] }
}

// Every fuzz run restores these, and `Object.assign` takes ten times as long.
export function assignBlockValues(to: BlockValues, from: BlockValues): void {
  to.chainId = from.chainId
  to.number = from.number
  to.timestamp = from.timestamp
  to.coinbase = from.coinbase
  to.gasLimit = from.gasLimit
  to.baseFee = from.baseFee
  to.blobBaseFee = from.blobBaseFee
  to.excessBlobGas = from.excessBlobGas
  to.difficulty = from.difficulty
  to.prevRandao = from.prevRandao
  to.hashes = from.hashes
}

export function assignTransactionValues(to: TransactionValues, from: TransactionValues): void {
  to.origin = from.origin
  to.target = from.target
  to.gasPrice = from.gasPrice
  to.blobHashes = from.blobHashes
  to.accessList = from.accessList
}

/** Whether BLOCKHASH can see a block from this one. */
export function isRecentBlock(block: BlockValues, number: bigint): boolean {
  return number < block.number && block.number - number <= 256n
}
