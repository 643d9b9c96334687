import {
  type Hex,
  InputError,
  type Log,
  listOf,
  objectOf,
  optional,
  type Reader,
  readAddress,
  readHash,
  replies,
  toHex,
} from '#evm'
import type { Block } from '../chain/block.ts'
import type { History } from '../chain/history.ts'
import { smallest } from '../transaction.ts'
import { isLatest, readBlockTag } from './block-tag.ts'
import { askRemote } from './endpoint.ts'
import { formatLog } from './format.ts'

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

export interface Query {
  /** As it was given, for the endpoint. */
  readonly given: Readonly<Record<string, unknown>>
  /** Undefined stands for whichever block is the latest. */
  readonly from: bigint | undefined
  readonly to: bigint | undefined
  logsIn(block: Block): object[]
}

export async function readQuery(history: History, value: unknown): Promise<Query> {
  const { address, topics = [] } = readTests(value, 'filter')
  const given = value as Query['given']
  const { blockHash, fromBlock, toBlock } = given
  if (blockHash && (fromBlock ?? toBlock)) {
    throw new InputError('a filter takes either blockHash, or fromBlock and toBlock')
  }
  const bound = async (tag: unknown) => (isLatest(tag) ? undefined : readBlockTag(history, tag))
  const [from, to] = [await bound(blockHash ?? fromBlock), await bound(blockHash ?? toBlock)]
  const matches = (log: Log): boolean =>
    address(log.address) &&
    topics.every((accepts, index) => accepts(log.topics[index] && toHex(log.topics[index])))
  const logsIn = ({ values: { number }, transactions }: Block): object[] =>
    number < (from ?? number) || number > (to ?? number)
      ? []
      : transactions.flatMap((mined) =>
          mined.result.logs.flatMap((log, index) => (matches(log) ? formatLog(mined, index) : [])),
        )
  return { given, from, to, logsIn }
}

export async function search(history: History, query: Query): Promise<unknown[]> {
  const { given, from = history.latestNumber, to = history.latestNumber } = query
  const toBlock = smallest(to, history.lastRemoteNumber)
  const filter = { address: given.address, topics: given.topics, fromBlock: from, toBlock }
  const remote = from > toBlock ? [] : await askRemote(history, 'eth_getLogs', [filter])
  const local = history.between(from, to).flatMap(query.logsIn)
  return [...replies.list('eth_getLogs', remote), ...local]
}
