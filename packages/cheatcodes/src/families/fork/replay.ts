// Runs a remote chain's own transactions on a fork of it.

import { type BlockValues, type Hex, type RemoteChain, remoteTransactions, replies } from '#evm'
import { CheatError } from '../../cheat-error.ts'
import type { CheatContext } from '../../define.ts'
import { HARDFORK_OF_FORKS, underHardfork } from '../evm/hardfork.ts'
import { runInside } from '../evm/raw-transactions.ts'
import { forksOf } from './endpoints.ts'

type Context = CheatContext<unknown>

interface Mined {
  readonly transaction: replies.RpcObject
  readonly number: bigint
  readonly block: replies.RpcObject
}

async function findMined(chain: RemoteChain, hash: Hex): Promise<Mined> {
  const transaction = await chain.transaction(hash)
  if (!transaction?.blockNumber)
    throw new CheatError(`the RPC endpoint has no mined transaction ${hash}`)
  const number = replies.quantity('eth_getTransactionByHash', transaction.blockNumber)
  const block = replies.object('eth_getBlockByNumber', await chain.blockWithTransactions(number))
  return { transaction, number, block }
}

/** Runs transactions on a fork, active or not, under the values of their own block. */
async function runOn(
  context: Context,
  id: number,
  block: BlockValues,
  transactions: readonly replies.RpcObject[],
  isNewFork = false,
): Promise<void> {
  const { evm, world } = context
  const outer = { ...world.block }
  const prefix = 'backend: failed committing transaction; '
  const isStrict = !isNewFork && evm.isStrict
  const terms = { isStrict, prefix, ignoresBlockGasLimit: true }
  const runs = transactions
    .map(remoteTransactions.transactionOf)
    .map((transaction) => () => runInside(context, transaction, terms))
  Object.assign(world.block, block, { hashes: outer.hashes })
  try {
    if (runs.length > 0) await forksOf(evm).replay(id, runs, isNewFork)
  } finally {
    Object.assign(world.block, outer)
  }
}

export async function transact(context: Context, id: number, hash: Hex): Promise<void> {
  const { chain, block: forked } = forksOf(context.evm).remoteOf(id)
  const { transaction, block } = await context.settings.recorded(() => findMined(chain, hash))
  await runOn(context, id, replies.blockValuesOf(block, forked.chainId), [transaction])
}

/** Moves a fork to just before a transaction, with the earlier ones of its block replayed. */
export async function rollToTransaction(
  context: Context,
  chain: RemoteChain,
  hash: Hex,
  forkId?: number,
): Promise<number> {
  const { evm } = context
  const forks = forksOf(evm)
  const { number, block } = await context.settings.recorded(() => findMined(chain, hash))
  const remote = await context.settings.recorded(() => chain.stateAt(number - 1n))
  const id = forkId ?? forks.create(remote)
  if (forkId !== undefined) await forks.roll(id, remote)
  const values = replies.blockValuesOf(block, remote.block.chainId)
  forks.setBlock(id, values)
  const { chainId, hashes } = context.block
  // forge does so even for a fork that is not the active one.
  if (forkId !== undefined) Object.assign(context.block, values, { chainId, hashes })

  const all = replies
    .list('eth_getBlockByNumber', block.transactions)
    .map((entry) => replies.object('eth_getBlockByNumber', entry))
  const position = all.findIndex((entry) => remoteTransactions.hashOf(entry) === hash)
  if (position < 0) throw new CheatError(`block ${number} no longer holds transaction ${hash}`)
  const earlier = all
    .slice(0, position)
    .filter((entry) => !remoteTransactions.isSystemTransaction(entry))
  const isNewFork = forkId === undefined
  const replay = (): Promise<void> => runOn(context, id, values, earlier, isNewFork)
  const hardfork = isNewFork ? HARDFORK_OF_FORKS : evm.pricedHardfork
  await evm.unobserved(() => underHardfork(evm, hardfork, replay))
  return id
}
