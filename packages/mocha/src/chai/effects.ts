import {
  type AddressLike,
  type BaseContract,
  Contract,
  type EventFragment,
  ParamType,
  resolveAddress,
  type TransactionReceipt,
} from 'ethers'
import { type ExpectedArguments, matches, readExpected } from './arguments.ts'
import type { Check } from './pending.ts'
import { receiptOf } from './receipt.ts'
import { show } from './values.ts'

const BALANCE_OF = ['function balanceOf(address) view returns (uint256)']
const CHANGES = ParamType.from('int256[] changes')

type Amount = bigint | number | string

/** An amount, or a test of one. */
export type Change = Amount | Promise<Amount> | ((change: bigint) => boolean)
export type Changes = readonly Change[] | ((changes: bigint[]) => boolean)

export function emit(
  contract: BaseContract,
  fragment: EventFragment,
  args: ExpectedArguments,
): Check {
  return async (subject) => {
    const { logs } = await receiptOf(subject, [contract])
    const emitter = (await contract.getAddress()).toLowerCase()
    const emitted = logs
      .filter(
        ({ address, topics }) =>
          address.toLowerCase() === emitter && topics[0] === fragment.topicHash,
      )
      .map(({ data, topics }) => contract.interface.decodeEventLog(fragment, data, topics))
    const seen = emitted.map((values) => args.describe(values)).join(' and ')
    return {
      holds: await args.matchOneOf(emitted),
      expected: `emit ${args.describe()}`,
      actual: seen ? `it emitted ${seen}` : `${emitter} emitted no ${fragment.name}`,
    }
  }
}

type ChangeReader = (receipt: TransactionReceipt, account: string) => Promise<bigint>

function etherChange(includesFee: boolean): ChangeReader {
  return async ({ provider, blockNumber, from, fee, blobGasUsed, blobGasPrice }, account) => {
    const before = await provider.getBalance(account, blockNumber - 1)
    const after = await provider.getBalance(account, blockNumber)
    const paid = account === from ? fee + (blobGasUsed ?? 0n) * (blobGasPrice ?? 0n) : 0n
    return after - before + (includesFee ? 0n : paid)
  }
}

function tokenChange(token: AddressLike): ChangeReader {
  return async ({ provider, blockNumber }, account) => {
    const balanceOf = new Contract(await resolveAddress(token), BALANCE_OF, provider).getFunction(
      'balanceOf',
    )
    const before: bigint = await balanceOf(account, { blockTag: blockNumber - 1 })
    const after: bigint = await balanceOf(account, { blockTag: blockNumber })
    return after - before
  }
}

export interface FeeOptions {
  /** Counts the fee that the sender pays as part of its change. */
  includeFee?: boolean
}

export function changeEther(
  accounts: AddressLike[],
  changes: Changes,
  options?: FeeOptions,
): Check {
  const { includeFee = false, ...unknown } = options ?? {}
  if (Object.keys(unknown).length > 0 || (options && typeof options !== 'object')) {
    throw new TypeError(`the only option is includeFee, but got ${show(options)}`)
  }
  return changeBalances('ether', etherChange(includeFee), accounts, changes)
}

export function changeTokens(token: AddressLike, accounts: AddressLike[], changes: Changes): Check {
  return changeBalances('token', tokenChange(token), accounts, changes, token)
}

function changeBalances(
  kind: 'ether' | 'token',
  read: ChangeReader,
  accounts: readonly AddressLike[],
  changes: Changes,
  token?: AddressLike,
): Check {
  const isPredicate = typeof changes === 'function'
  if (!accounts?.length || (!isPredicate && accounts.length !== changes?.length)) {
    throw new TypeError(`expected an amount for each account, but got ${show(changes)}`)
  }
  return async (subject) => {
    const receipt = await receiptOf(subject, [token, ...accounts])
    // The balances are read before and after the block.
    if ((await receipt.getBlock()).transactions.length > 1) {
      throw new TypeError('cannot measure a transaction that shares its block. Mine it alone.')
    }
    const addresses = await Promise.all(accounts.map((account) => resolveAddress(account)))
    const actual = await Promise.all(addresses.map((address) => read(receipt, address)))
    const expected = await readExpected(CHANGES, changes)
    const amounts = isPredicate ? show(changes) : (expected as unknown[]).join(', ')
    return {
      holds: await matches(CHANGES, expected, actual),
      expected: `change the ${kind} balance of ${addresses.join(', ')} by ${amounts}`,
      actual: `it changed by ${actual.join(', ')}`,
    }
  }
}
