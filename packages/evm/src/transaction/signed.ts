import type * as Ethers from 'ethers'
import type { Hex } from '../bytes.ts'
import { InvalidTransaction } from './fault.ts'
import { type CompleteFields, readTransactionFields } from './fields.ts'

/** What signing gives a transaction. */
export interface Seal {
  readonly hash: Hex
  readonly yParity: bigint
  readonly r: bigint
  readonly s: bigint
}

/** Bytes that are no signed transaction. */
export class UndecodableTransaction extends InvalidTransaction {
  readonly reason: string
  /** Whether only its signature is at fault. */
  readonly isWellFormed: boolean

  constructor(cause: unknown, isWellFormed: boolean) {
    const { shortMessage, message } = cause as Ethers.EthersError
    super(shortMessage ?? message, { cause })
    this.reason = shortMessage ?? message
    this.isWellFormed = isWellFormed
  }
}

// `s` would throw for a high value, which only makes that one authorization void.
function partsOf({ yParity, r, _s }: Ethers.Signature): Omit<Seal, 'hash'> {
  return { yParity: BigInt(yParity), r: BigInt(r), s: BigInt(_s) }
}

/** Decodes a transaction of any type, with or without its blobs, and recovers who signed it. */
export async function decodeSigned(raw: Hex): Promise<{ fields: CompleteFields; seal: Seal }> {
  const { Transaction } = await import('ethers')
  let parsed: Ethers.Transaction | undefined
  try {
    parsed = Transaction.from(raw)
    if (!parsed.isSigned()) throw new Error('it has no signature')
    const { type, chainId } = parsed
    const given = {
      ...parsed.toJSON(),
      from: parsed.from,
      // A legacy signature may be for any chain.
      chainId: type === 0 && chainId === 0n ? undefined : chainId,
      value: parsed.value,
      gas: parsed.gasLimit,
      gasPrice: parsed.gasPrice,
      maxFeePerGas: parsed.maxFeePerGas,
      maxPriorityFeePerGas: parsed.maxPriorityFeePerGas,
      maxFeePerBlobGas: parsed.maxFeePerBlobGas,
      blobVersionedHashes: parsed.blobVersionedHashes,
      authorizationList: parsed.authorizationList?.map((one) => ({
        ...one,
        ...partsOf(one.signature),
      })),
    }
    const fields = readTransactionFields(given, 'transaction') as CompleteFields
    return { fields, seal: { hash: parsed.hash as Hex, ...partsOf(parsed.signature) } }
  } catch (cause) {
    throw new UndecodableTransaction(cause, parsed !== undefined)
  }
}
