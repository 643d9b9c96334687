import { RLP } from '@ethereumjs/rlp'
import type * as Ethers from 'ethers'
import {
  type Address,
  type Authorization,
  fromHex,
  type Hex,
  recoverAuthorization,
  type Transaction,
  toHex,
} from '../../../../evm/src/index.ts'
import { CheatError } from '../../cheat-error.ts'

export interface SignedTransaction extends Transaction {
  readonly nonce: bigint
  readonly value: bigint
  /** Undefined for a legacy transaction that holds on every chain. */
  readonly chainId: bigint | undefined
}

const LEGACY_FIELD_COUNT = 9
const LAST_TYPE = 4
const FIRST_STRING_PREFIX = 0x80

function undecodable(reason: string): CheatError {
  return new CheatError(`failed to decode RLP-encoded transaction: ${reason}`)
}

function splitFirstItem(bytes: Uint8Array): { data: unknown; remainder: Uint8Array } {
  if (bytes.length === 0) throw undecodable('input too short')
  try {
    return RLP.decode(bytes, true)
  } catch {
    throw undecodable('input too short')
  }
}

/** Checks the outer shape in forge's words, and drops what follows it, as forge does. */
function envelopeOf(bytes: Uint8Array): Hex {
  const [type = 0] = bytes
  const isTyped = type < FIRST_STRING_PREFIX
  if (isTyped && type > LAST_TYPE) throw undecodable('unexpected tx type')
  const { data, remainder } = splitFirstItem(bytes.subarray(isTyped ? 1 : 0))
  if (!Array.isArray(data)) throw undecodable('unexpected string')
  if (!isTyped && data.length !== LEGACY_FIELD_COUNT) throw undecodable('Unexpected type flag')
  return toHex(bytes.subarray(0, bytes.length - remainder.length))
}

function lowerCase(address: string): Address {
  return address.toLowerCase() as Address
}

function senderOf(transaction: Ethers.Transaction): Address {
  try {
    if (transaction.from) return lowerCase(transaction.from)
  } catch {
    // ethers throws for a signature that is off the curve or not canonical.
  }
  throw new CheatError('failed to recover signer: Failed to recover the signer')
}

function authorizationOf({ address, signature, ...rest }: Ethers.Authorization): Authorization {
  // `s` would throw for a high value, which only makes this one authorization void.
  const [yParity, r, s] = [BigInt(signature.yParity), BigInt(signature.r), BigInt(signature._s)]
  return recoverAuthorization({ ...rest, address: lowerCase(address), yParity, r, s })
}

async function parse(envelope: Hex): Promise<Ethers.Transaction> {
  const { Transaction } = await import('ethers')
  try {
    return Transaction.from(envelope)
  } catch (error) {
    throw undecodable((error as Ethers.EthersError).shortMessage)
  }
}

/** Decodes a transaction of any type from 0 to 4, and recovers who signed it. */
export async function decodeTransaction(raw: Hex): Promise<SignedTransaction> {
  const decoded = await parse(envelopeOf(fromHex(raw)))
  const { type, chainId, to, gasPrice } = decoded
  return {
    caller: senderOf(decoded),
    target: to === null ? undefined : lowerCase(to),
    data: fromHex(decoded.data as Hex),
    value: decoded.value,
    gasLimit: decoded.gasLimit,
    nonce: BigInt(decoded.nonce),
    chainId: type === 0 && chainId === 0n ? undefined : chainId,
    maxFeePerGas: decoded.maxFeePerGas ?? gasPrice ?? 0n,
    maxPriorityFeePerGas: decoded.maxPriorityFeePerGas ?? gasPrice ?? 0n,
    maxFeePerBlobGas: decoded.maxFeePerBlobGas ?? undefined,
    blobHashes: decoded.blobVersionedHashes?.map(BigInt),
    accessList: decoded.accessList?.map(({ address, storageKeys }) => ({
      address: lowerCase(address),
      slots: storageKeys.map(BigInt),
    })),
    authorizations: decoded.authorizationList?.map(authorizationOf),
  }
}
