import { listOf, optional, readHash, readQuantity, replies, whenLoaded } from '#evm'
import type { Block, History, MinedBlock } from '../history.ts'
import type { LocalNode } from '../local-node.ts'
import { smallest, usualGasPrice } from '../transaction.ts'
import { numberOfHash, readBlockTag } from './block-tag.ts'
import { askRemote, findRemote } from './endpoint.ts'
import { formatBlock, formatReceipt, formatSettings, formatTransaction } from './format.ts'
import type { Methods } from './method.ts'

const MAX_FEE_HISTORY = 1024n

function contentsOf(block: Block | MinedBlock): MinedBlock[] {
  return 'transaction' in block ? [block] : []
}

async function feeHistory(
  history: History,
  count: bigint,
  newest: bigint,
  percentiles: readonly unknown[] | undefined,
): Promise<object> {
  const method = 'eth_feeHistory'
  const oldestBlock = newest + 1n - smallest(smallest(count, MAX_FEE_HISTORY), newest + 1n)
  const remoteCount = smallest(newest, history.lastRemoteNumber) + 1n - oldestBlock
  const params = [remoteCount, oldestBlock + remoteCount - 1n, percentiles ?? []]
  const remote =
    remoteCount > 0n ? replies.object(method, await askRemote(history, method, params)) : {}
  const earlier = (field: string): unknown[] =>
    replies.list(method, remote[field] ?? []).slice(0, Number(remoteCount))
  const results = []
  for (let number = oldestBlock; number <= newest; number++) {
    const block = !history.isRemote(number) && (await whenLoaded(() => history.byNumber(number)))
    if (block) results.push({ ...block.values, ...contentsOf(block)[0]?.result })
  }
  // The list of fees ends with that of the next block.
  const nextNumber = smallest(newest + 1n, history.latestNumber)
  const nextFee = history.isRemote(newest + 1n)
    ? replies.list(method, remote.baseFeePerGas ?? []).at(-1)
    : (await whenLoaded(() => history.byNumber(nextNumber)))?.values.baseFee
  return {
    oldestBlock,
    baseFeePerGas: [...earlier('baseFeePerGas'), ...results.map(({ baseFee }) => baseFee), nextFee],
    gasUsedRatio: [
      ...earlier('gasUsedRatio'),
      ...results.map(({ gasUsed = 0n, gasLimit }) => Number(gasUsed) / Number(gasLimit)),
    ],
    reward: percentiles && [
      ...earlier('reward'),
      ...results.map(({ baseFee, gasPrice = baseFee }) =>
        percentiles.map(() => gasPrice - baseFee),
      ),
    ],
  }
}

/** The methods that read the chain's blocks, transactions and fees. */
export function blockMethods({ chain, history }: LocalNode): Methods {
  const { world } = chain

  /** A method that takes a block's number, and the one that takes its hash. */
  function ofBlock(
    method: string,
    hashMethod: string | undefined,
    show: (block: Block, detail: unknown) => unknown,
  ): Methods {
    const answer = async (number: bigint | undefined, details: unknown[]): Promise<unknown> => {
      if (number === undefined) return undefined
      if (!history.isRemote(number)) {
        const block = await whenLoaded(() => history.byNumber(number))
        return block && show(block, details[0])
      }
      const remote = await askRemote(history, method, [number, ...details])
      const isLatestBlock = method === 'eth_getBlockByNumber' && number === history.latestNumber
      return remote && isLatestBlock
        ? { ...remote, ...formatSettings(world.block, chain.hardfork) }
        : remote
    }
    const methods: Methods = {
      [method]: async (tag, ...details) => answer(await readBlockTag(history, tag), details),
    }
    if (hashMethod) {
      methods[hashMethod] = async (hash, ...details) =>
        answer(await numberOfHash(history, readHash(hash, 'the hash')), details)
    }
    return methods
  }

  const ofTransaction = (method: string, format: (block: MinedBlock) => object): Methods => ({
    [method](value) {
      const hash = readHash(value, 'the hash')
      const block = history.find(({ transaction }) => transaction.hash === hash)
      return block ? format(block) : findRemote(history, method, [hash])
    },
  })

  return {
    eth_chainId: () => world.block.chainId,
    net_version: () => String(world.block.chainId),
    web3_clientVersion: () => 'cheatvm',
    eth_syncing: () => false,
    eth_blockNumber: () => history.latestNumber,
    ...ofBlock('eth_getBlockByNumber', 'eth_getBlockByHash', (block, isFull) =>
      formatBlock(block, chain.hardfork, isFull === true),
    ),
    ...ofBlock(
      'eth_getBlockTransactionCountByNumber',
      'eth_getBlockTransactionCountByHash',
      (block) => BigInt(contentsOf(block).length),
    ),
    ...ofBlock(
      'eth_getTransactionByBlockNumberAndIndex',
      'eth_getTransactionByBlockHashAndIndex',
      (block, index) =>
        contentsOf(block).map(formatTransaction)[Number(readQuantity(index, 'the index'))],
    ),
    ...ofBlock('eth_getBlockReceipts', undefined, (block) => contentsOf(block).map(formatReceipt)),
    ...ofTransaction('eth_getTransactionByHash', formatTransaction),
    ...ofTransaction('eth_getTransactionReceipt', formatReceipt),
    eth_gasPrice: () => usualGasPrice(world),
    eth_maxPriorityFeePerGas: () => usualGasPrice(world) - world.block.baseFee,
    eth_blobBaseFee: () => world.block.blobBaseFee,
    eth_feeHistory: async (count, newest, percentiles) =>
      feeHistory(
        history,
        readQuantity(count, 'the count'),
        history.existing(await readBlockTag(history, newest)),
        optional(listOf((value) => value))(percentiles, 'the percentiles'),
      ),
  }
}
