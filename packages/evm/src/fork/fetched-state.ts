import { type Address, fromHex, type Hex, toBigInt, toWordHex } from '../bytes.ts'
import type { BlockValues } from '../environment.ts'
import { type AccountValues, EMPTY_ACCOUNT } from '../state/account.ts'
import { Code } from '../state/code.ts'
import type { StateSource } from '../state/stored-state.ts'
import { StateMiss } from '../world.ts'
import type { DiskCache } from './disk-cache.ts'
import { ForkError } from './errors.ts'
import { quantity, type RpcObject, toQuantity } from './replies.ts'
import type { RpcClient } from './rpc-client.ts'

/** Addresses that begin like this are empty on every chain, so a replay can keep code there without waiting. */
export const SCRATCH_ACCOUNTS = `0x7c0e4a9e${'0'.repeat(24)}`

export interface RemoteAccount {
  balance: bigint
  nonce: bigint
  code: Hex
}

interface Fetcher {
  readonly client: RpcClient
  account(address: Address, number: bigint): Promise<RemoteAccount>
  header(number: bigint): Promise<RpcObject | undefined>
}

function parseAccount(text: string): AccountValues {
  const [balance = '', nonce = '', code = ''] = text.split(',')
  return {
    balance: BigInt(balance),
    nonce: BigInt(nonce),
    code: Code.of(fromHex(code as Hex)),
    flags: 0,
  }
}

/** A chain's state at one block. A read is synchronous, or throws a StateMiss and starts to fetch. */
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

  account(address: Address): AccountValues {
    if (address.startsWith(SCRATCH_ACCOUNTS)) return EMPTY_ACCOUNT
    return this.read(address, parseAccount, async () => {
      const { balance, nonce, code } = await this.chain.account(address, this.number)
      return [balance, nonce, code].join()
    })
  }

  storage(address: Address, slot: bigint): bigint {
    return this.read(`${address}/${slot.toString(16)}`, BigInt, async () => {
      const params = [address, toWordHex(slot), toQuantity(this.number)]
      const value = await this.chain.client.request('eth_getStorageAt', params)
      // Some nodes trim the leading zeros of an empty slot down to nothing.
      return toQuantity(value === '0x' ? 0n : quantity('eth_getStorageAt', value))
    })
  }

  blockHash(number: bigint): bigint {
    return this.read(`block/${number}`, BigInt, async () => {
      const header = await this.chain.header(number)
      if (header) return toQuantity(quantity('eth_getBlockByNumber', header.hash))
      if (number <= this.number)
        throw new ForkError(`eth_getBlockByNumber failed: the RPC endpoint has no block ${number}`)
      // `vm.roll` can go past the chain's head, where forge gives this value.
      this.known.set(`block/${number}`, toBigInt(Code.EMPTY.hash))
      return undefined
    })
  }

  /** `fetch` gives the text that the disk keeps, or nothing for a value that may still change. */
  private read<Value>(
    key: string,
    parse: (text: string) => Value,
    fetch: () => Promise<string | undefined>,
  ): Value {
    const known = this.known.get(key)
    if (known !== undefined) return known as Value
    const stored = this.disk?.get(key)
    if (stored !== undefined) {
      const value = parse(stored)
      this.known.set(key, value)
      return value
    }
    const keep = (text: string | undefined): void => {
      if (text === undefined) return
      this.known.set(key, parse(text))
      this.disk?.set(key, text)
    }
    const loading =
      this.fetching.get(key) ??
      fetch()
        .then(keep)
        .finally(() => this.fetching.delete(key))
    this.fetching.set(key, loading)
    // Whoever waits for it gets its error. Nobody may be waiting.
    loading.catch(() => {})
    throw new StateMiss(key, loading)
  }
}
