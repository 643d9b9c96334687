// Filters, which a client polls, and subscriptions, which tell it.

import { InputError, oneOf, readQuantity } from '#evm'
import { type Block, hashWithin, NO_TRANSACTIONS, type Stretch } from '../chain/block.ts'
import type { MiningListener } from '../chain/miner.ts'
import type { LocalNode } from '../local-node.ts'
import { largest } from '../transaction.ts'
import { formatHeader, formatSealed } from './format.ts'
import { type Query, readQuery, search } from './logs.ts'
import type { Methods } from './method.ts'

/** Of the empty blocks that one request mines, so that it takes the same time for any number. */
const MOST_REPORTED_BLOCKS = 1024n

const readTopic = oneOf('newHeads', 'logs', 'newPendingTransactions')

interface Watcher extends MiningListener {
  readonly query?: Query
  /** A subscription has none. */
  takeChanges?(): unknown[]
}

export function filterMethods(
  { chain, history, miner }: LocalNode,
  announce: (subscription: bigint, result: unknown) => void,
): Methods {
  const watchers = new Map<bigint, Watcher>()
  let lastId = 0n

  function install(watcher: Watcher): bigint {
    miner.listeners.add(watcher)
    watchers.set(++lastId, watcher)
    return lastId
  }

  function uninstall(id: unknown): boolean {
    const key = readQuantity(id, 'the id')
    miner.listeners.delete(watchers.get(key) as Watcher)
    return watchers.delete(key)
  }

  function find(id: unknown): Watcher {
    const filter = watchers.get(readQuantity(id, 'the filter'))
    if (!filter?.takeChanges) throw new InputError('filter not found')
    return filter
  }

  function blocksOf(stretch: Stretch): Block[] {
    const { values, lastNumber } = stretch
    const first = largest(values.number, lastNumber - MOST_REPORTED_BLOCKS + 1n)
    const blockAt = (number: bigint): Block => ({
      values: history.valuesWithin(stretch, number),
      hash: hashWithin(stretch, number),
      parentHash: hashWithin(stretch, number - 1n),
      transactions: NO_TRANSACTIONS,
    })
    return Array.from({ length: Number(lastNumber - first) + 1 }, (_, index) =>
      first + BigInt(index) === values.number ? stretch : blockAt(first + BigInt(index)),
    )
  }

  /** It leaves out the blocks that a snapshot has undone. */
  function blockFilter(pick: (stretch: Stretch) => unknown[], past: unknown[] = []): Watcher {
    const mined: Stretch[] = []
    const isStanding = (stretch: Stretch): boolean =>
      stretch.values.number <= history.latestNumber &&
      history.nearest(stretch.values.number) === stretch
    return {
      onBlocks: (stretch) => void mined.push(stretch),
      takeChanges: () => [...past.splice(0), ...mined.splice(0).filter(isStanding).flatMap(pick)],
    }
  }

  return {
    eth_getLogs: async (query) => search(history, await readQuery(history, query)),
    async eth_newFilter(value) {
      const query = await readQuery(history, value)
      // As on anvil, a filter that names its first block starts with the logs since then.
      const past = query.from === undefined ? [] : await search(history, query)
      return install({ ...blockFilter(query.logsIn, past), query })
    },
    eth_newBlockFilter: () =>
      install(blockFilter((stretch) => blocksOf(stretch).map(({ hash }) => hash))),
    eth_newPendingTransactionFilter() {
      const hashes: unknown[] = []
      return install({
        onTransaction: ({ hash }) => void hashes.push(hash),
        takeChanges: () => hashes.splice(0),
      })
    },
    eth_getFilterChanges: (id) => find(id).takeChanges?.(),
    eth_getFilterLogs(id) {
      const { query } = find(id)
      if (!query) throw new InputError('that filter is not for logs')
      return search(history, query)
    },
    eth_uninstallFilter: uninstall,
    async eth_subscribe(name, detail) {
      const topic = readTopic(name, 'the subscription')
      const query = topic === 'logs' ? await readQuery(history, detail ?? {}) : undefined
      const pick =
        query?.logsIn ??
        ((stretch: Stretch) => blocksOf(stretch).map((one) => formatHeader(one, chain.hardfork)))
      const id: bigint = install(
        topic === 'newPendingTransactions'
          ? { onTransaction: (one) => announce(id, detail === true ? formatSealed(one) : one.hash) }
          : {
              onBlocks(stretch) {
                for (const result of pick(stretch)) announce(id, result)
              },
            },
      )
      return id
    },
    eth_unsubscribe: uninstall,
  }
}
