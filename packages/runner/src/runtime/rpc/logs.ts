import {
  InputError,
  listOf,
  objectOf,
  optional,
  type Reader,
  readAddress,
  readHash,
  readQuantity,
} from '../../../../cheatcodes/src/index.ts'
import type { Hex } from '../../../../evm/src/index.ts'
import type { History, MinedBlock } from '../history.ts'
import { readBlockTag } from './block-tag.ts'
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

const asGiven: Reader<unknown> = (value) => value

const readQuery = objectOf({
  address: choiceOf(readAddress),
  topics: optional(listOf(choiceOf(readHash))),
  fromBlock: asGiven,
  toBlock: asGiven,
  blockHash: asGiven,
})

type Query = ReturnType<typeof readQuery>

function logsIn(block: MinedBlock, query: Query, history: History): RpcLog[] {
  const { address, topics = [], fromBlock, toBlock, blockHash } = query
  const { number } = block.values
  if (number < readBlockTag(history, blockHash ?? fromBlock)) return []
  if (number > readBlockTag(history, blockHash ?? toBlock)) return []
  return formatLogs(block).filter(
    (log) => address(log.address) && topics.every((accepts, index) => accepts(log.topics[index])),
  )
}

interface Filter {
  readonly query: Query | undefined
  readonly changes: unknown[]
  readonly listener: (block: MinedBlock) => void
}

export function logMethods(history: History): Methods {
  const filters = new Map<bigint, Filter>()
  let lastId = 0n

  function search(query: Query): RpcLog[] {
    return [...history.mined()].reverse().flatMap((block) => logsIn(block, query, history))
  }

  function install(pick: (block: MinedBlock) => unknown[], query?: Query): bigint {
    const changes: unknown[] = []
    const listener = (block: MinedBlock): void => void changes.push(...pick(block))
    history.listeners.add(listener)
    filters.set(++lastId, { query, changes, listener })
    return lastId
  }

  function find(id: unknown): Filter {
    const filter = filters.get(readQuantity(id, 'the filter'))
    if (!filter) throw new InputError('filter not found')
    return filter
  }

  function checked(value: unknown): Query {
    const query = readQuery(value, 'filter')
    for (const tag of [query.fromBlock, query.toBlock, query.blockHash]) readBlockTag(history, tag)
    return query
  }

  return {
    eth_getLogs: (query) => search(checked(query)),
    eth_newFilter(value) {
      const query = checked(value)
      return install((block) => logsIn(block, query, history), query)
    },
    eth_newBlockFilter: () => install(({ hash }) => [hash]),
    eth_newPendingTransactionFilter: () => install(({ transaction }) => [transaction.hash]),
    eth_getFilterChanges: (id) => find(id).changes.splice(0),
    eth_getFilterLogs(id) {
      const { query } = find(id)
      if (!query) throw new InputError('that filter is not for logs')
      return search(query)
    },
    eth_uninstallFilter(id) {
      const key = readQuantity(id, 'the filter')
      const filter = filters.get(key)
      if (filter) history.listeners.delete(filter.listener)
      return filters.delete(key)
    },
  }
}
