// A transaction with JSON-RPC's names for its fields, whether a client, a node or a signer made it.

import { type Address, fromHex } from '../bytes.ts'
import type { Hardfork } from '../hardfork.ts'
import {
  listOf,
  objectOf,
  optional,
  readAddress,
  readData,
  readHash,
  readQuantity,
} from '../input.ts'
import type { World } from '../world.ts'
import { recoverAuthorization } from './authorization.ts'
import type { Fault } from './fault.ts'
import { intrinsicGasOf } from './gas.ts'
import { findFault } from './rules.ts'
import type { Terms, Transaction } from './types.ts'

const SIGNATURE = { yParity: readQuantity, r: readQuantity, s: readQuantity }
const maybeQuantity = optional(readQuantity)

export const readTransactionFields = objectOf({
  type: maybeQuantity,
  chainId: maybeQuantity,
  from: optional(readAddress),
  to: optional(readAddress),
  nonce: maybeQuantity,
  value: maybeQuantity,
  data: optional(readData),
  input: optional(readData),
  gas: maybeQuantity,
  gasPrice: maybeQuantity,
  maxFeePerGas: maybeQuantity,
  maxPriorityFeePerGas: maybeQuantity,
  maxFeePerBlobGas: maybeQuantity,
  blobVersionedHashes: optional(listOf(readHash)),
  accessList: optional(listOf(objectOf({ address: readAddress, storageKeys: listOf(readHash) }))),
  authorizationList: optional(
    listOf(
      objectOf({ chainId: readQuantity, address: readAddress, nonce: readQuantity, ...SIGNATURE }),
    ),
  ),
})

export type TransactionFields = Partial<ReturnType<typeof readTransactionFields>>

/** What must be known before it can run. */
export type CompleteFields = TransactionFields & { readonly from: Address; readonly gas: bigint }

export function toTransaction(fields: CompleteFields): Transaction {
  const { type, chainId, nonce, value, gasPrice, maxFeePerBlobGas } = fields
  return {
    type,
    chainId,
    nonce,
    value,
    caller: fields.from,
    target: fields.to,
    data: fromHex(fields.input ?? fields.data ?? '0x'),
    gasLimit: fields.gas,
    maxFeePerGas: fields.maxFeePerGas ?? gasPrice,
    maxPriorityFeePerGas: fields.maxPriorityFeePerGas ?? gasPrice,
    maxFeePerBlobGas,
    accessList: fields.accessList?.map(({ address, storageKeys }) => ({
      address,
      slots: storageKeys.map(BigInt),
    })),
    blobHashes: fields.blobVersionedHashes?.map(BigInt),
    authorizations: fields.authorizationList?.map(recoverAuthorization),
  }
}

/** Why it would be refused, without running it. It may throw a StateMiss. */
export function findFaultIn(
  fields: CompleteFields,
  terms: Terms,
  world: World,
  hardfork: Hardfork,
): Fault | undefined {
  const transaction = toTransaction(fields)
  return findFault(transaction, intrinsicGasOf(hardfork, transaction), terms, world, hardfork)
}
