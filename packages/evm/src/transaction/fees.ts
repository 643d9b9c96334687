import type { Address } from '../bytes.ts'
import type { World, WriteOptions } from '../world.ts'
import { blobGasOf, type Transaction } from './rules.ts'

/** What a unit of gas costs a transaction in the current block (EIP-1559). */
export function gasPriceOf({ block }: World, transaction: Transaction): bigint {
  const offered = block.baseFee + transaction.maxPriorityFeePerGas
  return offered < transaction.maxFeePerGas ? offered : transaction.maxFeePerGas
}

/**
 * Makes a transaction the one that contracts read about, and takes the most that it can cost from
 * its sender. The function that it returns gives back what was not used, and pays the tip.
 */
export function chargeFees(
  world: World,
  transaction: Transaction,
  options?: WriteOptions,
): (gasUsed: bigint) => void {
  const { caller, gasLimit, blobHashes = [], accessList = [] } = transaction
  const { baseFee, blobBaseFee, coinbase } = world.block
  const gasPrice = gasPriceOf(world, transaction)
  const credit = (address: Address, amount: bigint): void =>
    world.setBalance(address, world.balance(address) + amount, options)
  Object.assign(world.transaction, { origin: caller, gasPrice, blobHashes, accessList })
  credit(caller, -(gasLimit * gasPrice + blobGasOf(transaction) * blobBaseFee))
  return (gasUsed) => {
    credit(caller, (gasLimit - gasUsed) * gasPrice)
    credit(coinbase, gasUsed * (gasPrice - baseFee))
  }
}
