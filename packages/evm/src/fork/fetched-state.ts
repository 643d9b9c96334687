import { type Address, fromHex, type Hex, toHex } from '../bytes.ts'
import type { BlockValues } from '../environment.ts'
import { type AccountValues, EMPTY_ACCOUNT } from '../state/account.ts'
import { Code } from '../state/code.ts'
import type { StateSource } from '../state/stored-state.ts'
import { StateMiss } from '../world.ts'
import { fetchBlocking } from './blocking-fetch.ts'
import type { DiskCache } from './disk-cache.ts'
import { type Fetcher, fetchText, type Query } from './queries.ts'

/** Addresses that begin like this are empty on every chain, so a replay can keep code there without waiting. */
export const SCRATCH_ACCOUNTS = `0x7c0e4a9e${'0'.repeat(24)}`

function parseAccount(text: string): AccountValues {
  const [balance = '', nonce = '', code = ''] = text.split(',')
  return {
    balance: BigInt(balance),
    nonce: BigInt(nonce),
    code: Code.of(fromHex(code as Hex)),
    flags: 0,
  }
}

/** A chain's state at one block. A read that has to fetch throws a StateMiss, unless it `blocks`. */
export class FetchedState<Chain extends Fetcher> implements StateSource {
  readonly chain: Chain
  readonly block: Readonly<BlockValues>
  readonly number: bigint
  private readonly disk: DiskCache | undefined
  private readonly known = new Map<string, unknown>()
  private readonly fetching = new Map<string, Promise<void>>()

  constructor(chain: Chain, number: bigint, block: BlockValues, disk: DiskCache | undefined) {
    this.chain = chain
    this.number = number
    this.block = block
    this.disk = disk
  }

  account(address: Address, blocks = false): AccountValues {
    if (address.startsWith(SCRATCH_ACCOUNTS)) return EMPTY_ACCOUNT
    return this.read(address, parseAccount, { kind: 'account', address }, blocks)
  }

  storage(address: Address, slot: bigint, blocks = false): bigint {
    const key = `${address}/${slot.toString(16)}`
    return this.read(key, BigInt, { kind: 'slot', address, slot }, blocks)
  }

  blockHash(number: bigint, blocks = false): bigint {
    return this.read(`block/${number}`, BigInt, { kind: 'blockHash', number }, blocks)
  }

  private read<Value>(
    key: string,
    parse: (text: string) => Value,
    query: Query,
    blocks: boolean,
  ): Value {
    const known = this.known.get(key)
    if (known !== undefined) return known as Value
    const stored = this.disk?.get(key)
    if (stored !== undefined) {
      const value = parse(stored)
      this.known.set(key, value)
      return value
    }
    const keep = (text: string | undefined): Value => {
      // `vm.roll` can go past the chain's head, where forge gives this value.
      const value = parse(text ?? toHex(Code.EMPTY.hash))
      this.known.set(key, value)
      if (text !== undefined) this.disk?.set(key, text)
      return value
    }
    const { chain, number } = this
    if (blocks && !chain.client.isServedByThisThread)
      return keep(fetchBlocking(chain.client.endpoint, number, query))
    const loading =
      this.fetching.get(key) ??
      fetchText(chain, number, query)
        .then((text) => void keep(text))
        .finally(() => this.fetching.delete(key))
    this.fetching.set(key, loading)
    // Whoever waits for it gets its error. Nobody may be waiting.
    loading.catch(() => {})
    throw new StateMiss(key, loading)
  }
}
