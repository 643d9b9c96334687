// The methods of Hardhat and anvil that take the chain back.

import { InputError, listOf, mismatch, optional, readQuantity } from '#evm'
import { useCheat } from '../cheats.ts'
import type { LocalNode } from '../local-node.ts'
import { readSignedOrNot } from '../transaction.ts'
import { forBothNodes, type Methods } from './method.ts'

const readPlaced = listOf((value, name) => {
  if (!Array.isArray(value)) throw mismatch(name, 'a transaction and the index of a block', value)
  return { given: value[0] as unknown, index: readQuantity(value[1], `${name}[1]`) }
})

export function rewindMethods(node: LocalNode): Methods {
  const { chain, history, miner, executor, snapshots } = node
  const restart = node.save()
  const snapshot = (): bigint => BigInt(snapshots.take())
  const revert = (id: unknown): boolean =>
    snapshots.revert(Number(readQuantity(id, 'the snapshot')))

  async function reset(options: unknown): Promise<true> {
    const { jsonRpcUrl, blockNumber } = Object(Object(options).forking)
    // viem sends NaN for no number.
    const number = optional(readQuantity)(
      Number.isNaN(blockNumber) ? null : blockNumber,
      'the block',
    )
    const at = number === undefined ? [] : [number]
    await executor.atomically(async () => {
      restart()
      if (!jsonRpcUrl && at.length === 0) return
      await (jsonRpcUrl
        ? useCheat(node, 'createSelectFork', [jsonRpcUrl, ...at])
        : useCheat(node, 'rollFork', at))
      await node.genesis.furnish(chain)
    })
    snapshots.clear()
    return true
  }

  async function rollBack(depth: bigint): Promise<void> {
    const number = history.latestNumber - depth
    if (number < 0n || number < history.lastRemoteNumber) {
      throw new InputError(`cannot undo ${depth} blocks: that is more than this runtime has mined`)
    }
    await node.goBackTo(number)
    history.tips.change({ head: history.nearest(number) })
  }

  /** Replaces the last blocks by as many others, which hold the given transactions. */
  async function reorganize(value: unknown, transactions: unknown): Promise<void> {
    const depth = readQuantity(value, 'the depth')
    const placed = readPlaced(transactions ?? [], 'the transactions')
    const late = placed.find(({ index }) => index >= depth)
    if (late) throw mismatch("the index of a transaction's block", `below ${depth}`, late.index)
    await rollBack(depth)
    let mined = 0n
    for (const { given, index } of placed.sort((left, right) => Number(left.index - right.index))) {
      await miner.mine(index - mined)
      mined = index
      const { fields, seal } = await readSignedOrNot(given, 'transaction')
      await miner.enqueue(fields, seal)
    }
    await miner.mine(depth - mined)
  }

  return {
    evm_snapshot: snapshot,
    evm_revert: revert,
    ...forBothNodes({
      snapshot,
      revert,
      reset,
      rollback: (depth) => rollBack(readQuantity(depth ?? 1, 'the depth')),
      reorg: (depth, transactions) => executor.atomically(() => reorganize(depth, transactions)),
    }),
  }
}
