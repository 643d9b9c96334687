// The whole state as anvil's gzipped JSON. Blocks and transactions are no part of ours.

import { gunzipSync, gzipSync } from 'node:zlib'
import {
  fromHex,
  InputError,
  objectOf,
  optional,
  readAddress,
  readData,
  readQuantity,
  toWordHex,
} from '#evm'
import type { LocalNode } from '../local-node.ts'
import { largest } from '../transaction.ts'
import { toJson } from './format.ts'
import { forBothNodes, type Methods } from './method.ts'
import { entriesOf, readSlots, readUint64, writeAccounts } from './overrides.ts'

const readBlock = optional(objectOf({ number: readQuantity, timestamp: readQuantity }))
const readDump = objectOf({
  block: readBlock,
  latest: readBlock,
  accounts: entriesOf(
    readAddress,
    objectOf({ balance: readQuantity, nonce: readUint64, code: readData, storage: readSlots }),
  ),
})

function unpack(value: unknown): unknown {
  const bytes = fromHex(readData(value, 'the state'))
  try {
    return JSON.parse(gunzipSync(bytes).toString())
  } catch (error) {
    throw new InputError(`the state must come from dumpState: ${(error as Error).message}`)
  }
}

export function dumpMethods({ chain, executor, dispatcher }: LocalNode): Methods {
  const { block } = chain.world

  function dumpState(): Uint8Array {
    const accounts = chain.forks.state
      .accounts()
      .filter(({ address }) => !dispatcher.addresses.some((cheats) => cheats.address === address))
      .map(({ address, nonce, storage, balance, code }) => {
        const slots = Object.fromEntries(storage.map((entry) => entry.map(toWordHex)))
        return [address, { nonce: Number(nonce), balance, code, storage: slots }]
      })
    const dump = {
      // anvil would look for the block that these name.
      block: null,
      best_block_number: null,
      latest: { number: block.number, timestamp: block.timestamp },
      accounts: Object.fromEntries(accounts),
    }
    return gzipSync(JSON.stringify(toJson(dump)))
  }

  /** As on anvil, it writes over the accounts and slots that it has, and leaves the others. */
  async function loadState(value: unknown): Promise<true> {
    const dump = readDump(unpack(value), 'state')
    const accounts = dump.accounts.map(
      ([address, fields]) => [address, { ...fields, stateDiff: fields.storage }] as const,
    )
    await executor.atomically(() => writeAccounts(chain, accounts))
    const { number, timestamp } = dump.block ?? dump.latest ?? block
    block.number = largest(number, block.number)
    block.timestamp = largest(timestamp, block.timestamp)
    return true
  }

  return forBothNodes({ dumpState, loadState })
}
