import { listOf, mismatch, optional, type Reader, readQuantity, replies, whenLoaded } from '#evm'
import { type Block, gasUsedBy } from '../chain/block.ts'
import { useCheat } from '../cheats.ts'
import type { LocalNode } from '../local-node.ts'
import { smallest } from '../transaction.ts'
import { readBlockTag } from './block-tag.ts'
import { askRemote } from './endpoint.ts'
import { forBothNodes, type Methods } from './method.ts'

const MAX_FEE_HISTORY = 1024n

const readPercentile: Reader<number> = (value, name) => {
  if (typeof value === 'number' && value >= 0 && value <= 100) return value
  throw mismatch(name, 'a number from 0 to 100', value)
}

/** The tips at these shares of the block's gas, from the lowest tip up. */
function rewardsIn(block: Block, percentiles: readonly number[]): bigint[] {
  const results = block.transactions.map(({ result }) => result)
  results.sort((left, right) => Number(left.gasPrice - right.gasPrice))
  return percentiles.map((percentile) => {
    let gasLeft = (Number(gasUsedBy(block)) * percentile) / 100
    for (const { gasUsed, gasPrice } of results) {
      gasLeft -= Number(gasUsed)
      if (gasLeft <= 0) return gasPrice - block.values.baseFee
    }
    return 0n
  })
}

async function feeHistory(
  { history, next }: LocalNode,
  count: bigint,
  newest: bigint,
  percentiles: readonly number[] | undefined,
): Promise<object> {
  const method = 'eth_feeHistory'
  const oldestBlock = newest + 1n - smallest(smallest(count, MAX_FEE_HISTORY), newest + 1n)
  const remoteCount = smallest(newest, history.lastRemoteNumber) + 1n - oldestBlock
  const params = [remoteCount, oldestBlock + remoteCount - 1n, percentiles ?? []]
  const remote =
    remoteCount > 0n ? replies.object(method, await askRemote(history, method, params)) : {}
  const earlier = (field: string): unknown[] =>
    replies.list(method, remote[field] ?? []).slice(0, Number(remoteCount))
  const blocks: Block[] = []
  for (let number = oldestBlock; number <= newest; number++) {
    const block = !history.isRemote(number) && (await whenLoaded(() => history.byNumber(number)))
    if (block) blocks.push(block)
  }
  // The list of fees ends with that of the next block.
  const nextFee = history.isRemote(newest + 1n)
    ? replies.list(method, remote.baseFeePerGas ?? []).at(-1)
    : ((await whenLoaded(() => history.byNumber(newest + 1n)))?.values ?? next.values()).baseFee
  return {
    oldestBlock,
    baseFeePerGas: [
      ...earlier('baseFeePerGas'),
      ...blocks.map(({ values }) => values.baseFee),
      nextFee,
    ],
    gasUsedRatio: [
      ...earlier('gasUsedRatio'),
      ...blocks.map((block) => Number(gasUsedBy(block)) / Number(block.values.gasLimit)),
    ],
    reward: percentiles && [
      ...earlier('reward'),
      ...blocks.map((block) => rewardsIn(block, percentiles)),
    ],
  }
}

export function feeMethods(node: LocalNode): Methods {
  const { history, next } = node
  return {
    eth_gasPrice() {
      const { baseFee, tip } = next.prices()
      return baseFee + tip
    },
    eth_maxPriorityFeePerGas: () => next.prices().tip,
    eth_blobBaseFee: () => next.values().blobBaseFee,
    ...forBothNodes({
      async setMinGasPrice(price) {
        await useCheat(node, 'txGasPrice', [readQuantity(price, 'the price')])
        return true
      },
    }),
    eth_feeHistory: async (count, newest, percentiles) =>
      feeHistory(
        node,
        readQuantity(count, 'the count'),
        history.existing(await readBlockTag(history, newest)),
        optional(listOf(readPercentile))(percentiles, 'the percentiles'),
      ),
  }
}
