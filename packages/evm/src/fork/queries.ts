import { type Address, type Hex, toWordHex } from '../bytes.ts'
import { ForkError } from './errors.ts'
import { quantity, type RpcObject, toQuantity } from './replies.ts'
import type { RpcClient } from './rpc-client.ts'

/** One value of a chain's state, as plain data that another thread can be sent. */
export type Query =
  | { kind: 'account'; address: Address }
  | { kind: 'slot'; address: Address; slot: bigint }
  | { kind: 'blockHash'; number: bigint }

export interface RemoteAccount {
  balance: bigint
  nonce: bigint
  code: Hex
}

export interface Fetcher {
  readonly client: RpcClient
  account(address: Address, number: bigint): Promise<RemoteAccount>
  header(number: bigint): Promise<RpcObject | undefined>
}

/** Gives the text that the disk keeps, or nothing for the hash of a block that is yet to come. */
export async function fetchText(
  chain: Fetcher,
  block: bigint,
  query: Query,
): Promise<string | undefined> {
  switch (query.kind) {
    case 'account': {
      const { balance, nonce, code } = await chain.account(query.address, block)
      return [balance, nonce, code].join()
    }
    case 'slot': {
      const params = [query.address, toWordHex(query.slot), toQuantity(block)]
      const value = await chain.client.request('eth_getStorageAt', params)
      // Some nodes trim the leading zeros of an empty slot down to nothing.
      return toQuantity(value === '0x' ? 0n : quantity('eth_getStorageAt', value))
    }
    case 'blockHash': {
      const header = await chain.header(query.number)
      if (header) return toQuantity(quantity('eth_getBlockByNumber', header.hash))
      if (query.number > block) return undefined
      throw new ForkError(
        `eth_getBlockByNumber failed: the RPC endpoint has no block ${query.number}`,
      )
    }
  }
}
