import {
  type AddressLike,
  type BaseContract,
  type EventFragment,
  Interface,
  ParamType,
  resolveAddress,
  type TransactionReceipt,
} from 'ethers'
import { type ExpectedArguments, matches, readExpected } from './arguments.ts'
import type { Check } from './pending.ts'
import { receiptOf } from './receipt.ts'
import { type Side, type Sides, sidesOf } from './sides.ts'
import { show } from './values.ts'

const TOKEN = new Interface(['function balanceOf(address) view returns (uint256)'])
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
    const { logs } = await receiptOf(subject, contract)
    const emitter = (await contract.getAddress()).toLowerCase()
    const emitted = logs
      .filter(
        ({ address, topics }) =>
          address.toLowerCase() === emitter && topics[0] === fragment.topicHash,
      )
      .map(({ data, topics }) => contract.interface.decodeEventLog(fragment, data, topics))
    return {
      holds: await args.matchOneOf(emitted),
      describe() {
        const seen = emitted.map((values) => args.describe(values)).join(' and ')
        const actual = seen ? `it emitted ${seen}` : `${emitter} emitted no ${fragment.name}`
        return [`emit ${args.describe()}`, actual]
      },
    }
  }
}

type ChangeReader = (receipt: TransactionReceipt, account: string, sides: Sides) => Promise<bigint>

function etherChange(includesFee: boolean): ChangeReader {
  return async ({ from, fee, blobGasUsed, blobGasPrice }, account, { before, after }) => {
    const paid = account === from ? fee + (blobGasUsed ?? 0n) * (blobGasPrice ?? 0n) : 0n
    return (
      (await after.balance(account)) - (await before.balance(account)) + (includesFee ? 0n : paid)
    )
  }
}

function tokenChange(token: AddressLike): ChangeReader {
  return async (_, account, { before, after }) => {
    const call = {
      to: await resolveAddress(token),
      data: TOKEN.encodeFunctionData('balanceOf', [account]),
    }
    const balanceAt = async (side: Side): Promise<bigint> =>
      TOKEN.decodeFunctionResult('balanceOf', await side.call(call))[0]
    return (await balanceAt(after)) - (await balanceAt(before))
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
    const receipt = await receiptOf(subject, token, accounts)
    const sides = await sidesOf(receipt)
    const addresses = await Promise.all(accounts.map((account) => resolveAddress(account)))
    const actual = await Promise.all(addresses.map((address) => read(receipt, address, sides)))
    const expected = await readExpected(CHANGES, changes)
    const amounts = isPredicate ? show(changes) : (expected as unknown[]).join(', ')
    return {
      holds: await matches(CHANGES, expected, actual),
      describe: () => [
        `change the ${kind} balance of ${addresses.join(', ')} by ${amounts}`,
        `it changed by ${actual.join(', ')}`,
      ],
    }
  }
}
