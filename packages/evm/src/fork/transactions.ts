import { Buffer } from 'node:buffer'
import { RLP } from '@ethereumjs/rlp'
import { type Address, fromHex, type Hex, toWordHex } from '../bytes.ts'
import { publicKeyAddress } from '../crypto/addresses.ts'
import { keccak256 } from '../crypto/keccak.ts'
import { recoverPublicKey, SECP256K1_ORDER } from '../crypto/secp256k1.ts'
import type { Authorization, Transaction } from '../transaction/rules.ts'
import { address, bytes, list, object, quantity, type RpcObject } from './replies.ts'

const WHAT = 'reading a transaction'
const AUTHORIZATION_PREFIX = Uint8Array.of(5)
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
  const signed = {
    chainId: quantity(WHAT, fields.chainId),
    address: address(WHAT, fields.address),
    nonce: quantity(WHAT, fields.nonce),
  }
  const payload = RLP.encode([signed.chainId, fromHex(signed.address), signed.nonce])
  const digest = keccak256(Buffer.concat([AUTHORIZATION_PREFIX, payload]))
  const [yParity, r, s] = [fields.yParity, fields.r, fields.s].map((part) =>
    quantity(WHAT, part),
  ) as [bigint, bigint, bigint]
  const isWellFormed = yParity <= 1n && s <= SECP256K1_ORDER / 2n
  const key = isWellFormed
    ? recoverPublicKey(digest, yParity === 0n ? 0 : 1, fromHex(toWordHex(r)), fromHex(toWordHex(s)))
    : undefined
  return { ...signed, authority: key && publicKeyAddress(key) }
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
