import {
  type Hex,
  InputError,
  listOf,
  objectOf,
  optional,
  type Reader,
  readAddress,
  readHash,
  readQuantity,
  replies,
} from '#evm'
import type { History, MinedBlock } from '../history.ts'
import { smallest } from '../transaction.ts'
import { isLatest, readBlockTag } from './block-tag.ts'
import { askRemote } from './endpoint.ts'
import { formatLogs, type RpcLog } from './format.ts'
import type { Methods } from './method.ts'

/** One value or several, any of which may match. None, or a null among them, matches everything. */
function choiceOf(read: Reader<Hex>): Reader<(actual: Hex | undefined) => boolean> {
  return (value, name) => {
    const choices = listOf(optional(read))([value].flat(), name)
    const isOpen = choices.length === 0 || choices.includes(undefined)
    return (actual) => actual !== undefined && (isOpen || choices.includes(actual))
  }
}

const readTests = objectOf({
  address: choiceOf(readAddress),
  topics: optional(listOf(choiceOf(readHash))),
})

interface Query {
  /** As it was given, for the endpoint. */
  readonly given: Readonly<Record<string, unknown>>
  /** Undefined stands for whichever block is the latest. */
  readonly from: bigint | undefined
  readonly to: bigint | undefined
  logsIn(block: MinedBlock): RpcLog[]
}

async function readQuery(history: History, value: unknown): Promise<Query> {
  const { address, topics = [] } = readTests(value, 'filter')
  const given = value as Query['given']
  const { blockHash, fromBlock, toBlock } = given
  if (blockHash && (fromBlock ?? toBlock)) {
    throw new InputError('a filter takes either blockHash, or fromBlock and toBlock')
  }
  const bound = async (tag: unknown) => (isLatest(tag) ? undefined : readBlockTag(history, tag))
  const [from, to] = [await bound(blockHash ?? fromBlock), await bound(blockHash ?? toBlock)]
  const matches = (log: RpcLog): boolean =>
    address(log.address) && topics.every((accepts, index) => accepts(log.topics[index]))
  const logsIn = (block: MinedBlock): RpcLog[] => {
    const { number } = block.values
    return number < (from ?? number) || number > (to ?? number)
      ? []
      : formatLogs(block).filter(matches)
  }
  return { given, from, to, logsIn }
}

async function search(history: History, query: Query): Promise<unknown[]> {
  const { given, from = history.latestNumber, to = history.latestNumber } = query
  const toBlock = smallest(to, history.lastRemoteNumber)
  const filter = { address: given.address, topics: given.topics, fromBlock: from, toBlock }
  const remote = from > toBlock ? [] : await askRemote(history, 'eth_getLogs', [filter])
  const blocks = [...history.mined()].filter(({ values }) => values.number >= from)
  return [...replies.list('eth_getLogs', remote), ...blocks.reverse().flatMap(query.logsIn)]
}

interface Filter {
  readonly query: Query | undefined
  readonly listener: (block: MinedBlock) => void
  takeChanges(): unknown[]
}

export function logMethods(history: History): Methods {
  const filters = new Map<bigint, Filter>()
  let lastId = 0n

  function install(
    pick: (block: MinedBlock) => unknown[],
    query?: Query,
    past: unknown[] = [],
  ): bigint {
    const blocks: MinedBlock[] = []
    const listener = (block: MinedBlock): void => void blocks.push(block)
    const takeChanges = (): unknown[] => {
      const standing = new Set(blocks.length > 0 ? history.mined() : [])
      return [
        ...past.splice(0),
        ...blocks
          .splice(0)
          .filter((block) => standing.has(block))
          .flatMap(pick),
      ]
    }
    history.listeners.add(listener)
    filters.set(++lastId, { query, listener, takeChanges })
    return lastId
  }

  function find(id: unknown): Filter {
    const filter = filters.get(readQuantity(id, 'the filter'))
    if (!filter) throw new InputError('filter not found')
    return filter
  }

  return {
    eth_getLogs: async (query) => search(history, await readQuery(history, query)),
    async eth_newFilter(value) {
      const query = await readQuery(history, value)
      // As on anvil, a filter that names its first block starts with the logs since then.
      const past = query.from === undefined ? [] : await search(history, query)
      return install(query.logsIn, query, past)
    },
    eth_newBlockFilter: () => install(({ hash }) => [hash]),
    eth_newPendingTransactionFilter: () => install(({ transaction }) => [transaction.hash]),
    eth_getFilterChanges: (id) => find(id).takeChanges(),
    eth_getFilterLogs(id) {
      const { query } = find(id)
      if (!query) throw new InputError('that filter is not for logs')
      return search(history, query)
    },
    eth_uninstallFilter(id) {
      const key = readQuantity(id, 'the filter')
      const filter = filters.get(key)
      if (filter) history.listeners.delete(filter.listener)
      return filters.delete(key)
    },
  }
}
