import { type Hex, ZERO_ADDRESS } from '../bytes.ts'
import { InputError, readAddress, readQuantity } from '../input.ts'
import { readTransactionFields, toTransaction } from '../transaction/fields.ts'
import type { Transaction } from '../transaction/types.ts'
import { ForkError } from './errors.ts'
import { address, bytes, quantity, type RpcObject, toQuantity } from './replies.ts'

const WHAT = 'reading a transaction'
/** Ethereum's own types end here. Higher ones follow rules that the EVM alone does not have. */
const LAST_ETHEREUM_TYPE = 4n
const DEPOSIT_TYPE = 0x7en
/** Those of Arbitrum, Optimism, Monad and MegaETH, and the zero address. */
const SYSTEM_SENDERS = [
  '0x00000000000000000000000000000000000a4b05',
  '0xdeaddeaddeaddeaddeaddeaddeaddeaddead0001',
  '0x6f49a8f621353f12378d0046e7d7e4b9b249dc9e',
  '0xa887dcb9d5f39ef79272801d05abdf707cfbbd1d',
  ZERO_ADDRESS,
]

function typeOf(transaction: RpcObject): bigint {
  return quantity(WHAT, transaction.type ?? '0x0')
}

export function hashOf(transaction: RpcObject): Hex {
  return bytes(WHAT, transaction.hash)
}

/** Whether a chain itself made the transaction. These are the ones that forge's replays skip. */
export function isSystemTransaction(transaction: RpcObject): boolean {
  return (
    typeOf(transaction) === DEPOSIT_TYPE || SYSTEM_SENDERS.includes(address(WHAT, transaction.from))
  )
}

/** A mined transaction, to be run again whatever the fork's chain id is. */
export function transactionOf(mined: RpcObject): Transaction {
  if (typeOf(mined) > LAST_ETHEREUM_TYPE) {
    throw new ForkError(
      `cannot replay transaction ${hashOf(mined)}: its type, ${toQuantity(typeOf(mined))}, is not one of Ethereum's. Fork at a block instead`,
    )
  }
  try {
    const fields = readTransactionFields(mined, 'transaction')
    const from = readAddress(fields.from, 'transaction.from')
    const gas = readQuantity(fields.gas, 'transaction.gas')
    const transaction = toTransaction({ ...fields, from, gas, chainId: undefined })
    const { maxFeePerGas = 0n, maxPriorityFeePerGas = 0n } = transaction
    // Arbitrum mines a priority fee above the maximum fee, which caps the price in any case.
    if (maxPriorityFeePerGas <= maxFeePerGas) return transaction
    return { ...transaction, maxPriorityFeePerGas: maxFeePerGas }
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    throw new ForkError(`${WHAT} failed: in the RPC endpoint's reply, ${error.message}`)
  }
}
