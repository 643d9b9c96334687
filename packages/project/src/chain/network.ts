import type { CheatSettings } from '#cheatcodes'
import { type Config, ProjectError } from '#compiler'
import { launchChainAt } from './forking.ts'

/** The chains whose rules forge takes up when `--fork-url` leads to one. */
const OP_STACK_CHAINS = [
  10, 69, 130, 204, 216, 252, 420, 424, 480, 919, 1135, 1301, 1868, 1946, 2522, 4801, 5611, 8453,
  34_443, 42_220, 57_073, 58_008, 84_531, 84_532, 747_474, 763_373, 911_867, 7_777_777, 11_155_420,
  168_587_773, 999_999_999,
]
const TEMPO_CHAINS = [4217, 31_318, 42_429, 42_431]

/** The network that the settings name, or else that of the chain which they fork. */
export async function networkOf(
  config: Config,
  settings: CheatSettings,
): Promise<Config['network']> {
  const named = config.network ?? (config.optimism ? 'optimism' : undefined)
  if (named || config.ethRpcUrl === undefined) return named
  const id = Number(await launchChainAt(settings, config.ethRpcUrl).chainId())
  if (!TEMPO_CHAINS.includes(id)) return OP_STACK_CHAINS.includes(id) ? 'optimism' : undefined
  throw new ProjectError(
    `chain ${id} has Tempo's rules, which are not supported. To run under Ethereum's, set \`network = "ethereum"\`.`,
  )
}
