import {
  type AddressLike,
  type BaseContract,
  Contract,
  type EventFragment,
  resolveAddress,
  type TransactionReceipt,
} from 'ethers'
import type { ExpectedArguments } from './arguments.ts'
import type { Check } from './pending.ts'
import { receiptOf } from './receipt.ts'
import { asBigInt, show } from './values.ts'

const BALANCE_OF = ['function balanceOf(address) view returns (uint256)']

/** An amount, or a test of one. */
export type Change = bigint | number | ((change: bigint) => boolean)

export function emit(
  contract: BaseContract,
  fragment: EventFragment,
  args: ExpectedArguments,
): Check {
  return async (subject) => {
    const { logs } = await receiptOf(subject)
    const emitter = (await contract.getAddress()).toLowerCase()
    const emitted = logs
      .filter(
        ({ address, topics }) =>
          address.toLowerCase() === emitter && topics[0] === fragment.topicHash,
      )
      .map(({ data, topics }) => contract.interface.decodeEventLog(fragment, data, topics))
    const verdicts = await Promise.all(emitted.map((values) => args.accept(values)))
    const seen = emitted.map((values) => args.describe(values)).join(' and ')
    return {
      holds: verdicts.includes(true),
      expected: `emit ${args.describe()}`,
      actual: seen ? `it emitted ${seen}` : `${emitter} emitted no ${fragment.name}`,
    }
  }
}

type ChangeReader = (receipt: TransactionReceipt, account: string) => Promise<bigint>

export function etherChange(includesFee: boolean): ChangeReader {
  return async ({ provider, blockNumber, from, fee, blobGasUsed, blobGasPrice }, account) => {
    const before = await provider.getBalance(account, blockNumber - 1)
    const after = await provider.getBalance(account, blockNumber)
    const paid = account === from ? fee + (blobGasUsed ?? 0n) * (blobGasPrice ?? 0n) : 0n
    return after - before + (includesFee ? 0n : paid)
  }
}

export function tokenChange(token: AddressLike): ChangeReader {
  return async ({ provider, blockNumber }, account) => {
    const balanceOf = new Contract(await resolveAddress(token), BALANCE_OF, provider).getFunction(
      'balanceOf',
    )
    const before: bigint = await balanceOf(account, { blockTag: blockNumber - 1 })
    const after: bigint = await balanceOf(account, { blockTag: blockNumber })
    return after - before
  }
}

export function changeBalances(
  kind: 'ether' | 'token',
  read: ChangeReader,
  accounts: readonly AddressLike[],
  changes: readonly Change[],
): Check {
  const isChange = (change: unknown): boolean =>
    ['bigint', 'function'].includes(typeof asBigInt(change))
  if (accounts.length === 0 || accounts.length !== changes.length || !changes.every(isChange)) {
    throw new TypeError(`expected a whole amount for each account, but got ${show(changes)}`)
  }
  return async (subject) => {
    const receipt = await receiptOf(subject)
    const addresses = await Promise.all(accounts.map((account) => resolveAddress(account)))
    const actual = await Promise.all(addresses.map((address) => read(receipt, address)))
    const holds = actual.every((amount, index) => {
      const change = changes[index]
      return typeof change === 'function' ? change(amount) === true : amount === asBigInt(change)
    })
    return {
      holds,
      expected: `change the ${kind} balance of ${addresses.join(', ')} by ${changes.join(', ')}`,
      actual: `it changed by ${actual.join(', ')}`,
    }
  }
}
