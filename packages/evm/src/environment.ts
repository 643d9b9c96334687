import { type Address, ZERO_ADDRESS } from './bytes.ts'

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
  /** Hashes of earlier blocks that were set by hand. Replace the map to change it. */
  hashes: ReadonlyMap<bigint, bigint>
}

/** What contracts read about their transaction. */
export interface TransactionValues {
  origin: Address
  gasPrice: bigint
  blobHashes: readonly bigint[]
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
    hashes: new Map(),
  }
}

export function defaultTransactionValues(): TransactionValues {
  return { origin: ZERO_ADDRESS, gasPrice: 0n, blobHashes: [] }
}
