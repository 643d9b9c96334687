import { readHash, readQuantity, whenLoaded } from '#evm'
import type { Block, MinedTransaction } from '../chain/block.ts'
import type { LocalNode } from '../local-node.ts'
import type { SealedTransaction } from '../transaction.ts'
import { numberOfHash, readBlockTag } from './block-tag.ts'
import { askRemote, findRemote } from './endpoint.ts'
import {
  formatBlock,
  formatReceipt,
  formatSealed,
  formatSettings,
  formatTransaction,
} from './format.ts'
import type { Methods } from './method.ts'

/** The methods that read the chain's blocks and transactions. */
export function blockMethods({ chain, history, miner, executor }: LocalNode): Methods {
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
      [method]: async (tag, ...details) =>
        tag === 'pending'
          ? show(await executor.undoing(async () => (await miner.preview()).unsealed), details[0])
          : answer(await readBlockTag(history, tag), details),
    }
    if (hashMethod) {
      methods[hashMethod] = async (hash, ...details) =>
        answer(await numberOfHash(history, readHash(hash, 'the hash')), details)
    }
    return methods
  }

  const ofTransaction = (
    method: string,
    show: (mined: MinedTransaction) => object,
    showWaiting: (transaction: SealedTransaction) => object | undefined,
  ): Methods => ({
    [method](value) {
      const hash = readHash(value, 'the hash')
      const waiting = miner.pool.find(hash)
      if (waiting) return showWaiting(waiting)
      const mined = history.transaction(hash)
      return mined ? show(mined) : findRemote(history, method, [hash])
    },
  })

  return {
    cheatvm_hasMined: (hash) => history.transaction(readHash(hash, 'the hash')) !== undefined,
    eth_blockNumber: () => history.latestNumber,
    ...ofBlock('eth_getBlockByNumber', 'eth_getBlockByHash', (block, isFull) =>
      formatBlock(block, chain.hardfork, isFull === true),
    ),
    ...ofBlock(
      'eth_getBlockTransactionCountByNumber',
      'eth_getBlockTransactionCountByHash',
      (block) => BigInt(block.transactions.length),
    ),
    ...ofBlock(
      'eth_getTransactionByBlockNumberAndIndex',
      'eth_getTransactionByBlockHashAndIndex',
      (block, index) => {
        const mined = block.transactions[Number(readQuantity(index, 'the index'))]
        return mined && formatTransaction(mined)
      },
    ),
    ...ofBlock('eth_getBlockReceipts', undefined, (block) => block.transactions.map(formatReceipt)),
    ...ofTransaction('eth_getTransactionByHash', formatTransaction, formatSealed),
    ...ofTransaction('eth_getTransactionReceipt', formatReceipt, () => undefined),
  }
}
