import { type Address, fromHex, type Hex } from '../bytes.ts'
import { type Authorization, recoverAuthorization } from '../transaction/authorization.ts'
import type { Transaction } from '../transaction/rules.ts'
import { address, bytes, list, object, quantity, type RpcObject } from './replies.ts'

const WHAT = 'reading a transaction'
/** Ethereum's own types end here. Higher ones are an L2's deposits and bookkeeping. */
const LAST_ETHEREUM_TYPE = 4n

export function hashOf(transaction: RpcObject): Hex {
  return bytes(WHAT, transaction.hash)
}

/** Whether a chain itself made the transaction, by rules that the EVM alone does not have. */
export function isSystemTransaction(transaction: RpcObject): boolean {
  return quantity(WHAT, transaction.type ?? '0x0') > LAST_ETHEREUM_TYPE
}

function authorizationOf(fields: RpcObject): Authorization {
  return recoverAuthorization({
    chainId: quantity(WHAT, fields.chainId),
    address: address(WHAT, fields.address),
    nonce: quantity(WHAT, fields.nonce),
    yParity: quantity(WHAT, fields.yParity),
    r: quantity(WHAT, fields.r),
    s: quantity(WHAT, fields.s),
  })
}

export function transactionOf(fields: RpcObject): Transaction {
  const each = <Item>(field: unknown, read: (item: unknown) => Item): Item[] | undefined =>
    field ? list(WHAT, field).map(read) : undefined
  const readQuantity = (item: unknown): bigint => quantity(WHAT, item)
  const target: Address | undefined = fields.to ? address(WHAT, fields.to) : undefined
  return {
    caller: address(WHAT, fields.from),
    target,
    data: fromHex(bytes(WHAT, fields.input)),
    value: readQuantity(fields.value ?? '0x0'),
    gasLimit: readQuantity(fields.gas),
    maxFeePerGas: readQuantity(fields.maxFeePerGas ?? fields.gasPrice ?? '0x0'),
    maxPriorityFeePerGas: readQuantity(fields.maxPriorityFeePerGas ?? fields.gasPrice ?? '0x0'),
    blobHashes: each(fields.blobVersionedHashes, readQuantity),
    authorizations: each(fields.authorizationList, (item) => authorizationOf(object(WHAT, item))),
    accessList: each(fields.accessList, (item) => ({
      address: address(WHAT, object(WHAT, item).address),
      slots: each(object(WHAT, item).storageKeys, readQuantity) ?? [],
    })),
  }
}
