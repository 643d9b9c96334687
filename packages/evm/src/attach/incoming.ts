import type { EVMRunCallOpts } from '@ethereumjs/evm'
import { toBigInt, ZERO_ADDRESS } from '../bytes.ts'
import type { BlockValues, TransactionValues } from '../environment.ts'

export type HeaderValues = Omit<BlockValues, 'chainId' | 'excessBlobGas' | 'hashes'>

/** What contracts would read of the block that a user passes to `runCall`, or of none. */
export function headerValuesOf({ block }: EVMRunCallOpts): HeaderValues {
  const header = block?.header
  // A header throws when asked for a value that its hardfork does not have.
  const ifPresent = (read: () => bigint | undefined): bigint => {
    try {
      return read() ?? 0n
    } catch {
      return 0n
    }
  }
  return {
    number: header?.number ?? 0n,
    timestamp: header?.timestamp ?? 0n,
    coinbase: header?.coinbase.toString() ?? ZERO_ADDRESS,
    gasLimit: header?.gasLimit ?? 0n,
    difficulty: header?.difficulty ?? 0n,
    baseFee: header?.baseFeePerGas ?? 0n,
    prevRandao: ifPresent(() => header && toBigInt(header.prevRandao)),
    blobBaseFee: ifPresent(() => header?.getBlobGasPrice()),
  }
}

export function transactionValuesOf(options: EVMRunCallOpts): Partial<TransactionValues> {
  return {
    origin: (options.origin ?? options.caller)?.toString() ?? ZERO_ADDRESS,
    gasPrice: options.gasPrice ?? 0n,
    blobHashes: (options.blobVersionedHashes ?? []).map(BigInt),
  }
}
