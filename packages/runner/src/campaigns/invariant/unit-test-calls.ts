import { CheatError } from '#cheatcodes'
import { type Call, fromHex, toHex } from '#evm'
import type { Recording, SavedCall } from '#fuzz'
import { gasLimitOf } from '#project'
import { allTestsOf } from '../../selection/discovery.ts'
import type { TestContext } from '../../suite/context.ts'
import type { Player } from './player.ts'

const MAX_GAS_PER_TEST = 100_000_000n
const MAX_GAS = 2_000_000_000n
const MAX_CALLS_PER_TEST = 1024

/**
 * The calls that each of a suite's unit tests makes, whatever the filter. The tests run as replays
 * of nothing, in which `ffi`, files and users' handlers are out of reach. They make no forks either.
 */
export async function unitTestCalls(
  { executor, contract }: TestContext,
  player: Player,
): Promise<Recording[]> {
  const { chain, cheats, config, target, pacer } = executor
  const { block } = chain.world
  const recordings: Recording[] = []
  let calls: SavedCall[] = []
  let last = { ...block }
  const since = (now: bigint, earlier: bigint): string => String(now > earlier ? now - earlier : 0n)
  // By its end, a call has the sender that a prank has given it.
  const watching = chain.inspectors.watch({
    exit({ depth, kind, isCheat, isStatic, caller, target, data, value }: Call): undefined {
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
      if (kind !== 'unit' || gasLeft <= 0n) continue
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
    watching.remove()
    cheats.settings.endpointOptions = endpointOptions
  }
  player.restart(executor.seed)
  return recordings
}
