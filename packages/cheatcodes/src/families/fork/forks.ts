import type { Hex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import { broadcasts } from '../evm/broadcast.ts'
import { showCheatedFees } from '../evm/cheated-fees.ts'
import { HARDFORK_OF_FORKS, lendHardfork } from '../evm/hardfork.ts'
import { arbSys, watchArbSys } from './arb-sys.ts'
import { forkIdOf, forksOf, remoteChainAt } from './endpoints.ts'
import { missingContracts } from './missing-contracts.ts'
import { rollToTransaction, transact } from './replay.ts'

type Context = CheatContext<undefined>

/** A block's number, a transaction's hash, or nothing for the latest block. */
type Point = bigint | Hex | undefined

async function create(context: Context, urlOrAlias: string, point: Point): Promise<number> {
  const forks = forksOf(context.evm)
  forks.setPersistent(context.call.caller)
  const chain = remoteChainAt(context.settings, urlOrAlias)
  context.stateOf(missingContracts).hasSeveralForks = forks.count > 0
  if (context.settings.rules.answersArbSys) watchArbSys(context.stateOf(arbSys), context.evm)
  if (typeof point === 'string') return rollToTransaction(context, chain, point)
  return forks.create(await context.settings.recorded(() => chain.stateAt(point)))
}

/** The id of a fork that is about to change, or without one that of the active fork. */
function ownFork({ evm }: Context, id: bigint | undefined): number {
  forksOf(evm).own()
  return forkIdOf(forksOf(evm), id)
}

/** In forge, entering a fork replaces the EVM's settings along with the block values. */
function takeUpSettings(context: Context): void {
  context.evm.isStrict = false
  if (!context.settings.rules.keepsHardforkOnForks) lendHardfork(context, HARDFORK_OF_FORKS)
}

async function roll(
  context: Context,
  forkId: bigint | undefined,
  point: bigint | Hex,
): Promise<void> {
  const forks = forksOf(context.evm)
  forks.setPersistent(context.call.caller)
  const id = ownFork(context, forkId)
  if (id === forks.activeId) takeUpSettings(context)
  const { chain } = forks.remoteOf(id)
  const block = { ...context.block }
  try {
    if (typeof point === 'string') await rollToTransaction(context, chain, point, id)
    else await forks.roll(id, await context.settings.recorded(() => chain.stateAt(point)))
  } catch (error) {
    // When a replay fails, forge has moved the fork but not the block values.
    Object.assign(context.block, block)
    throw error
  }
  showCheatedFees(context)
}

function refuseDuringBroadcast({ stateOf }: Context): void {
  if (stateOf(broadcasts).active) throw new CheatError('cannot select forks during a broadcast')
}

/** From TypeScript each cheatcode is a transaction of its own, which has loaded no account. */
async function select(context: Context, id: number): Promise<void> {
  const { evm, call } = context
  if (id !== evm.forks?.activeId) takeUpSettings(context)
  await forksOf(evm).select(id, call.depth === 0)
  showCheatedFees(context)
}

async function createAndSelect(
  context: Context,
  urlOrAlias: string,
  point: Point,
): Promise<bigint> {
  refuseDuringBroadcast(context)
  const id = await create(context, urlOrAlias, point)
  await select(context, id)
  return BigInt(id)
}

const POINTS = [
  { parameter: 'uint256 blockNumber', where: 'a block' },
  { parameter: 'bytes32 txHash', where: 'the moment before a transaction' },
] as const

export const forking = defineCheatcodes({
  name: 'forks',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    cheat(
      'createFork(string urlOrAlias) returns (uint256 forkId)',
      'Forks a chain at its latest block.',
      (context, [url]) => create(context, url, undefined).then(BigInt),
    ),
    cheat(
      'createSelectFork(string urlOrAlias) returns (uint256 forkId)',
      'Forks a chain at its latest block, and selects the fork.',
      (context, [url]) => createAndSelect(context, url, undefined),
    ),
    ...POINTS.flatMap(({ parameter, where }) => [
      cheat(
        `createFork(string urlOrAlias, ${parameter}) returns (uint256 forkId)`,
        `Forks a chain at ${where}.`,
        (context, [url, point]) => create(context, url, point).then(BigInt),
      ),
      cheat(
        `createSelectFork(string urlOrAlias, ${parameter}) returns (uint256 forkId)`,
        `Forks a chain at ${where}, and selects the fork.`,
        (context, [url, point]) => createAndSelect(context, url, point),
      ),
      cheat(`rollFork(${parameter})`, `Moves the active fork to ${where}.`, (context, [point]) =>
        roll(context, undefined, point),
      ),
      cheat(
        `rollFork(uint256 forkId, ${parameter})`,
        `Moves a fork to ${where}.`,
        (context, [id, point]) => roll(context, id, point),
      ),
    ]),
    cheat('selectFork(uint256 forkId)', 'Makes a fork the active one.', (context, [id]) => {
      const forks = forksOf(context.evm)
      forks.setPersistent(context.call.caller)
      refuseDuringBroadcast(context)
      forks.own()
      if (id >= forks.count) throw new CheatError(`No matching fork found for ${id}`)
      return select(context, Number(id))
    }),
    cheat(
      'activeFork() view returns (uint256 forkId)',
      'Reads the id of the active fork.',
      ({ evm }) => {
        const { activeId } = forksOf(evm)
        if (activeId === undefined) throw new CheatError('no active fork')
        return BigInt(activeId)
      },
    ),
    cheat(
      'transact(bytes32 txHash)',
      "Runs one of the chain's transactions on the active fork.",
      (context, [hash]) => transact(context, ownFork(context, undefined), hash),
    ),
    cheat(
      'transact(uint256 forkId, bytes32 txHash)',
      "Runs one of the chain's transactions on a fork.",
      (context, [id, hash]) => transact(context, ownFork(context, id), hash),
    ),
  ],
})
