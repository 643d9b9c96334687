import { listOf, optional, readHash, readQuantity } from '../../../../cheatcodes/src/index.ts'
import type { Block, MinedBlock } from '../history.ts'
import type { LocalNode } from '../local-node.ts'
import { smallest, usualGasPrice } from '../transaction.ts'
import { readBlockTag } from './block-tag.ts'
import { formatBlock, formatReceipt, formatTransaction } from './format.ts'
import type { Methods } from './method.ts'

const MAX_FEE_HISTORY = 1024n

function contentsOf(block: Block | MinedBlock | undefined): MinedBlock[] | undefined {
  return block && ('transaction' in block ? [block] : [])
}

function countOf(block: Block | undefined): bigint | undefined {
  const contents = contentsOf(block)
  return contents && BigInt(contents.length)
}

function transactionAt(block: Block | undefined, index: unknown): object | undefined {
  const mined = contentsOf(block)?.[Number(readQuantity(index, 'the index'))]
  return mined && formatTransaction(mined)
}

function feeHistory(blocks: readonly Block[], percentiles: readonly unknown[] | undefined): object {
  const baseFees = blocks.map(({ values }) => values.baseFee)
  const results = blocks.map((block) => ({ ...block.values, ...contentsOf(block)?.[0]?.result }))
  return {
    oldestBlock: blocks[0]?.values.number ?? 0n,
    // The list ends with the next block's fee, and only `fee` changes it.
    baseFeePerGas: [...baseFees, ...baseFees.slice(-1)],
    gasUsedRatio: results.map(({ gasUsed = 0n, gasLimit }) => Number(gasUsed) / Number(gasLimit)),
    reward:
      percentiles &&
      results.map(({ baseFee, gasPrice = baseFee }) => percentiles.map(() => gasPrice - baseFee)),
  }
}

/** The methods that read the chain's blocks, transactions and fees. */
export function blockMethods({ chain, history }: LocalNode): Methods {
  const { world } = chain
  const tagged = (tag: unknown): Block | undefined => history.byNumber(readBlockTag(history, tag))
  const hashed = (hash: unknown): Block | undefined => history.byHash(readHash(hash, 'the hash'))
  const show = (block: Block | undefined, isFull: unknown): object | undefined =>
    block && formatBlock(block, chain.hardfork, isFull === true)
  const showHolding = (
    value: unknown,
    format: (block: MinedBlock) => object,
  ): object | undefined => {
    const hash = readHash(value, 'the hash')
    const block = history.find(({ transaction }) => transaction.hash === hash)
    return block && format(block)
  }

  return {
    eth_chainId: () => world.block.chainId,
    net_version: () => String(world.block.chainId),
    web3_clientVersion: () => 'cheatvm',
    eth_syncing: () => false,
    eth_blockNumber: () => history.latestNumber,
    eth_getBlockByNumber: (tag, isFull) => show(tagged(tag), isFull),
    eth_getBlockByHash: (hash, isFull) => show(hashed(hash), isFull),
    eth_getBlockTransactionCountByNumber: (tag) => countOf(tagged(tag)),
    eth_getBlockTransactionCountByHash: (hash) => countOf(hashed(hash)),
    eth_getBlockReceipts: (tag) => contentsOf(tagged(tag))?.map(formatReceipt),
    eth_getTransactionByBlockNumberAndIndex: (tag, index) => transactionAt(tagged(tag), index),
    eth_getTransactionByBlockHashAndIndex: (hash, index) => transactionAt(hashed(hash), index),
    eth_getTransactionByHash: (hash) => showHolding(hash, formatTransaction),
    eth_getTransactionReceipt: (hash) => showHolding(hash, formatReceipt),
    eth_gasPrice: () => usualGasPrice(world),
    eth_maxPriorityFeePerGas: () => usualGasPrice(world) - world.block.baseFee,
    eth_blobBaseFee: () => world.block.blobBaseFee,
    eth_feeHistory(count, newest, percentiles) {
      const end = readBlockTag(history, newest) + 1n
      const length = smallest(smallest(readQuantity(count, 'the count'), MAX_FEE_HISTORY), end)
      const blocks = Array.from({ length: Number(length) }, (_, index) =>
        history.byNumber(end - length + BigInt(index)),
      )
      return feeHistory(
        blocks.filter((block) => block !== undefined),
        optional(listOf((value) => value))(percentiles, 'the percentiles'),
      )
    },
  }
}
