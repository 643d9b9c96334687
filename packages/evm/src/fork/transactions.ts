import type { Hex } from '../bytes.ts'
import { InputError, readAddress, readQuantity } from '../input.ts'
import { readTransactionFields, toTransaction } from '../transaction/fields.ts'
import type { Transaction } from '../transaction/types.ts'
import { ForkError } from './errors.ts'
import { bytes, quantity, type RpcObject } from './replies.ts'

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

/** A mined transaction, to be run again whatever the fork's nonce and chain id are. */
export function transactionOf(mined: RpcObject): Transaction {
  try {
    const fields = readTransactionFields(mined, 'transaction')
    const from = readAddress(fields.from, 'transaction.from')
    const gas = readQuantity(fields.gas, 'transaction.gas')
    return toTransaction({ ...fields, from, gas, nonce: undefined, chainId: undefined })
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    throw new ForkError(`${WHAT} failed: in the RPC endpoint's reply, ${error.message}`)
  }
}
