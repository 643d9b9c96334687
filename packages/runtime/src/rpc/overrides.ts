// What a call or an estimate may change for its own duration, in geth's format.

import {
  type Address,
  type Chain,
  fromHex,
  InputError,
  mismatch,
  objectOf,
  onlyFields,
  optional,
  type Reader,
  readAddress,
  readData,
  readQuantity,
  whenLoaded,
} from '#evm'
import type { LocalNode } from '../local-node.ts'

const maybeQuantity = optional(readQuantity)

export const readUint64: Reader<bigint> = (value, name) => {
  const number = readQuantity(value, name)
  if (number >> 64n === 0n) return number
  throw mismatch(name, 'less than 2^64', value)
}

export function entriesOf<Key, Value>(
  readKey: Reader<Key>,
  readValue: Reader<Value>,
): Reader<[Key, Value][]> {
  return (value, name) => {
    if (typeof value !== 'object' || value === null) throw mismatch(name, 'an object', value)
    return Object.entries(value).map(([key, field]) => [
      readKey(key, `a key of ${name}`),
      readValue(field, `${name}.${key}`),
    ])
  }
}

export const readSlots = optional(entriesOf(readQuantity, readQuantity))
const readAccounts = entriesOf(
  readAddress,
  onlyFields(
    objectOf({
      balance: maybeQuantity,
      nonce: optional(readUint64),
      code: optional(readData),
      state: readSlots,
      stateDiff: readSlots,
    }),
  ),
)

/** geth has renamed some of these, and clients send either name. */
const BLOCK_FIELDS = {
  number: 'number',
  time: 'timestamp',
  timestamp: 'timestamp',
  gasLimit: 'gasLimit',
  feeRecipient: 'coinbase',
  coinbase: 'coinbase',
  prevRandao: 'prevRandao',
  random: 'prevRandao',
  difficulty: 'difficulty',
  baseFeePerGas: 'baseFee',
  baseFee: 'baseFee',
  blobBaseFee: 'blobBaseFee',
} as const

const readBlock = onlyFields(
  objectOf<Record<string, unknown>>(
    Object.fromEntries(
      Object.entries(BLOCK_FIELDS).map(([key, field]) => [
        key,
        field === 'coinbase' ? optional(readAddress) : maybeQuantity,
      ]),
    ),
  ),
)

type AccountFields = Partial<ReturnType<typeof readAccounts>[number][1]>

export async function writeAccounts(
  { world, forks }: Chain,
  accounts: readonly (readonly [Address, AccountFields])[],
): Promise<void> {
  for (const [address, { balance, nonce, code, state, stateDiff }] of accounts) {
    if (state && stateDiff) throw new InputError(`${address} has both state and stateDiff`)
    await whenLoaded(() => {
      if (state) forks.state.clearStorage(address)
      if (balance !== undefined) world.setBalance(address, balance)
      if (nonce !== undefined) world.setNonce(address, nonce)
      if (code !== undefined) world.setCode(address, fromHex(code))
      world.touch(address)
    })
    for (const [slot, value] of state ?? stateDiff ?? []) {
      await whenLoaded(() => world.setStorage(address, slot, value))
    }
  }
}

/** Runs `work` under overrides, which the caller must undo. */
export async function overriding<Result>(
  { chain, trials }: LocalNode,
  accounts: unknown,
  block: unknown,
  work: () => Promise<Result>,
): Promise<Result> {
  await writeAccounts(chain, readAccounts(accounts ?? {}, 'stateOverrides'))
  const values = readBlock(block ?? {}, 'blockOverrides')
  for (const [key, field] of Object.entries(BLOCK_FIELDS)) {
    if (values[key] !== undefined) Reflect.set(chain.world.block, field, values[key])
  }
  const setsBaseFee = (values.baseFee ?? values.baseFeePerGas) !== undefined
  return setsBaseFee ? trials.showingBaseFee(work) : work()
}
