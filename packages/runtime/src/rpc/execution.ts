import {
  type Address,
  type Hex,
  InputError,
  readAddress,
  readData,
  readQuantity,
  readTransactionFields,
  type TransactionResult,
  toWordHex,
  whenLoaded,
} from '#evm'
import type { MinedBlock } from '../history.ts'
import type { LocalNode } from '../local-node.ts'
import type { Request } from '../transaction.ts'
import { readBlockTag } from './block-tag.ts'
import { revertError } from './errors.ts'
import type { Methods } from './method.ts'

/** The methods that read accounts and run code. */
export function executionMethods(node: LocalNode): Methods {
  const { chain, history } = node
  const { world } = chain

  async function readAt(
    account: unknown,
    tag: unknown,
    read: (address: Address) => unknown,
  ): Promise<unknown> {
    const address = readAddress(account, 'the account')
    return node.at(await readBlockTag(history, tag), () => whenLoaded(() => read(address)))
  }

  async function tryAt<Result>(
    [value, tag, ...overrides]: unknown[],
    run: (request: Request) => Promise<Result>,
  ): Promise<Result> {
    if (overrides.some((override) => Object.keys(override ?? {}).length > 0)) {
      throw new InputError('overrides are not supported. Use `deal`, `etch`, `store` or `warp`.')
    }
    const request = readTransactionFields(value, 'transaction')
    return node.at(await readBlockTag(history, tag), () => run(request))
  }

  function outputOf(result: TransactionResult): Uint8Array {
    if (result.status !== 'success') throw revertError(node, result)
    return result.output
  }

  /** As on Hardhat, a failed transaction is mined and also rejects, so that no test overlooks it. */
  function hashOf({ transaction, result }: MinedBlock): Hex {
    if (result.status !== 'success') throw revertError(node, result)
    return transaction.hash
  }

  return {
    eth_getBalance: (account, tag) => readAt(account, tag, (address) => world.balance(address)),
    eth_getTransactionCount: (account, tag) =>
      readAt(account, tag, (address) => world.nonce(address)),
    eth_getCode: (account, tag) => readAt(account, tag, (address) => world.code(address)),
    eth_getStorageAt: (account, slot, tag) =>
      readAt(account, tag, (address) =>
        toWordHex(world.storage(address, readQuantity(slot, 'the slot'))),
      ),
    eth_call: async (...params) => outputOf(await tryAt(params, (request) => node.call(request))),
    async eth_estimateGas(...params) {
      const estimate = await tryAt(params, (request) => node.estimateGas(request))
      if (typeof estimate !== 'bigint') throw revertError(node, estimate)
      return estimate
    },
    eth_sendTransaction: async (request) =>
      hashOf(await node.send(readTransactionFields(request, 'transaction'))),
    eth_sendRawTransaction: async (raw) =>
      hashOf(await node.sendSigned(readData(raw, 'the transaction'))),
  }
}
