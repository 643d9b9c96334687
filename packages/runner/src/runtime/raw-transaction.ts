import { Transaction } from 'ethers'
import { type Hex, InvalidTransaction } from '../../../evm/src/index.ts'
import { type Request, readRequest, type Seal } from './transaction.ts'

function parse(raw: Hex): { request: Request; seal: Seal } {
  const parsed = Transaction.from(raw)
  if (!parsed.isSigned()) throw new Error('it has no signature')
  const { signature, type, chainId } = parsed
  const seal = {
    hash: parsed.hash as Hex,
    yParity: BigInt(signature.yParity),
    r: BigInt(signature.r),
    s: BigInt(signature.s),
  }
  const fields = {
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
    authorizationList: parsed.authorizationList?.map(({ signature, ...authorization }) => ({
      ...authorization,
      yParity: signature.yParity,
      r: signature.r,
      s: signature._s,
    })),
  }
  return { request: readRequest(fields, 'transaction'), seal }
}

/** Reads a signed transaction of any type, with or without its blobs. */
export function decodeSigned(raw: Hex): { request: Request; seal: Seal } {
  try {
    return parse(raw)
  } catch (cause) {
    const { shortMessage, message } = cause as Error & { shortMessage?: string }
    throw new InvalidTransaction(`invalid transaction: ${shortMessage ?? message}`, { cause })
  }
}
