import {
  arbSys,
  type CheatSettings,
  type Dispatcher,
  installCheatcodes,
  watchArbSys,
} from '#cheatcodes'
import type { Build, Config } from '#compiler'
import { Chain, type ChainOptions, isArbitrum } from '#evm'
import type { CheatvmConfig } from '../extensions/define-config.ts'
import { projectSettings, testSettings } from './cheat-settings.ts'
import { applyEnvironment } from './environment.ts'
import { forkSettings, prepareForks } from './forking.ts'
import { networkOf } from './network.ts'

/** What the threads of one run share. */
export interface SharedMemory {
  /** Where they agree on the block of a `--fork-url` that names none. */
  forkHead: BigInt64Array
  /** Where they keep what `setEnv` has set. */
  variables: SharedArrayBuffer
}

export interface OpenChainOptions
  extends ChainOptions,
    Pick<CheatvmConfig, 'cheatcodes' | 'precompiles'> {
  build?: Build
  shared?: SharedMemory
  /** These beat what follows from the config. */
  settings: Partial<CheatSettings>
}

/** A chain with the cheatcodes installed, and with the project's block values, fork and network. */
export async function openChain(
  config: Config,
  { build, shared, cheatcodes, precompiles, settings, ...options }: OpenChainOptions,
): Promise<{ chain: Chain; cheats: Dispatcher }> {
  const chain = new Chain({ memoryLimit: Number(config.memoryLimit), ...options })
  const cheats = await installCheatcodes(chain, {
    cheatcodes,
    precompiles,
    settings: {
      ...projectSettings(config, build, shared?.variables),
      ...testSettings(config),
      ...forkSettings(config),
      ...settings,
    },
  })
  applyEnvironment(chain.world, config)
  await prepareForks(chain, config, cheats.settings, shared?.forkHead)
  if (cheats.settings.rules.answersArbSys && isArbitrum(chain.world.block.chainId)) {
    cheats.update(arbSys, (state) => watchArbSys(state, chain))
  }
  const { runsKarst, hasBscP256 } = cheats.settings.rules
  const network = await networkOf(config, cheats.settings)
  if (network === 'optimism') chain.followOpStack(runsKarst ? 'karst' : 'jovian')
  else if (hasBscP256) chain.followBsc()
  return { chain, cheats }
}
