import { CheatError } from '#cheatcodes'
import { type Answer, type Call, fromHex, type Outcome, toHex } from '#evm'
import type { Recording, SavedCall } from '#fuzz'
import { gasLimitOf } from '#project'
import { allTestsOf } from '../../selection/discovery.ts'
import type { TestContext } from '../../suite/context.ts'
import type { Allowance } from '../parts.ts'
import type { Player } from './player.ts'

const MAX_GAS_PER_TEST = 100_000_000n
const MAX_GAS = 2_000_000_000n
const MAX_CALLS_PER_TEST = 1024
const OUT_OF_TIME: Answer = { status: 'revert', output: new Uint8Array() }

/** An expected revert looks like a success once its outcome has been replaced. */
function hasSucceeded({ status, replacedBy }: Outcome): boolean {
  return status === 'success' && replacedBy === undefined
}

/**
 * The calls that each of a suite's unit tests makes, whatever the filter. The tests run as replays
 * of nothing, in which `ffi`, files and users' handlers are out of reach. They make no forks either.
 * Calls that revert are left out.
 */
export async function unitTestCalls(
  { executor, contract }: TestContext,
  player: Player,
  allowance: Allowance,
): Promise<Recording[]> {
  const { chain, cheats, config, target, pacer } = executor
  const { block } = chain.world
  const recordings: Recording[] = []
  let calls: SavedCall[] = []
  let last = { ...block }
  const since = (now: bigint, earlier: bigint): string => String(now > earlier ? now - earlier : 0n)
  const stopping = chain.inspectors.watch({
    enter: (): Answer | undefined => (allowance.hasTimeFor('unitTests') ? undefined : OUT_OF_TIME),
  })
  // By its end, a call has the sender that a prank has given it.
  const watching = chain.inspectors.watch({
    exit(call: Call, outcome: Outcome): undefined {
      const { depth, kind, isCheat, isStatic, caller, target, data, value } = call
      if (!hasSucceeded(outcome)) return
      if (depth !== 1 || kind !== 'call' || isCheat || isStatic || data.length < 4) return
      if (calls.length === MAX_CALLS_PER_TEST) return
      const [warp, roll] = [
        since(block.timestamp, last.timestamp),
        since(block.number, last.number),
      ]
      calls.push({
        sender: caller,
        target,
        calldata: toHex(data),
        value: String(value),
        warp,
        roll,
      })
      last = { ...block }
    },
  })
  const gasLimit = gasLimitOf(config) < MAX_GAS_PER_TEST ? gasLimitOf(config) : MAX_GAS_PER_TEST
  let gasLeft = MAX_GAS
  const { endpointOptions } = cheats.settings
  cheats.settings.endpointOptions = () => {
    throw new CheatError('a test that seeds a campaign cannot fork')
  }
  try {
    for (const { kind, selector } of allTestsOf(contract)) {
      if (kind !== 'unit' || gasLeft <= 0n || !allowance.hasTimeFor('unitTests')) continue
      await pacer.beat()
      player.restart(executor.seed)
      calls = []
      last = { ...block }
      const request = { caller: config.sender, target, data: fromHex(selector), gasLimit }
      cheats.tape.startRecording()
      gasLeft -= (await cheats.tape.play(() => chain.transact(request))).gasUsed
      if (calls.length > 0) recordings.push({ cheatSeed: String(executor.seed), calls })
    }
  } finally {
    stopping.remove()
    watching.remove()
    cheats.settings.endpointOptions = endpointOptions
  }
  player.restart(executor.seed)
  return recordings
}
