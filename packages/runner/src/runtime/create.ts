import { fileURLToPath } from 'node:url'
import {
  DEFAULT_HANDLER_TIMEOUT_SECONDS,
  installCheatcodes,
  mismatch,
} from '../../../cheatcodes/src/index.ts'
import { loadConfig } from '../../../compiler/src/index.ts'
import {
  type Address,
  Chain,
  ForkError,
  HARDFORKS,
  NO_BYTES,
  type World,
  whenLoaded,
} from '../../../evm/src/index.ts'
import { projectSettings, testSettings } from '../cheat-settings.ts'
import { installCreate2Deployer } from '../create2-deployer.ts'
import { applyEnvironment, hardforkOf } from '../environment.ts'
import type { CheatvmConfig } from '../extensions/define-config.ts'
import { checkSettings, loadExtensions } from '../extensions/load.ts'
import { forkSettings, prepareForks } from '../forking.ts'
import { applyNetwork } from '../network.ts'
import { KEYS, STARTING_BALANCE } from './accounts.ts'
import { ChainLimits } from './chain-limits.ts'
import { Contracts } from './contracts.ts'
import { LocalNode } from './local-node.ts'
import { toRuntime } from './runtime.ts'
import type { Runtime, RuntimeOptions } from './types.ts'

async function withProjectDefaults(given: CheatvmConfig, root: string): Promise<CheatvmConfig> {
  checkSettings('createRuntime', given)
  const defined = Object.entries(given).filter(([, value]) => value !== undefined)
  return { ...(await loadExtensions(root)), ...Object.fromEntries(defined) }
}

function fund(world: World, account: Address): void {
  world.setBalance(account, STARTING_BALANCE)
  // Their keys are public, so on live chains they delegate to contracts that take what they get.
  if (world.code(account).length > 0) world.setCode(account, NO_BYTES)
}

function forkOverrides(fork: RuntimeOptions['fork']): object {
  if (fork === undefined) return {}
  const {
    url,
    blockNumber,
    headers = {},
    caches = true,
  } = typeof fork === 'string' ? { url: fork } : fork
  if (typeof url !== 'string')
    throw mismatch('fork', 'a URL, or an object with a `url`', typeof url)
  return {
    ethRpcUrl: url,
    ethRpcHeaders: Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
    forkBlockNumber: blockNumber === undefined ? undefined : BigInt(blockNumber),
    noStorageCaching: caches ? undefined : true,
  }
}

export async function startRuntime({
  root,
  hardfork,
  fork,
  chainLimits = true,
  ...given
}: RuntimeOptions): Promise<Runtime> {
  if (hardfork !== undefined && !HARDFORKS.includes(hardfork)) {
    throw mismatch('hardfork', `one of ${HARDFORKS.join(', ')}`, hardfork)
  }
  if (typeof chainLimits !== 'boolean') throw mismatch('chainLimits', 'true or false', chainLimits)
  const config = loadConfig({
    root: root instanceof URL ? fileURLToPath(root) : root,
    overrides: { evmVersion: hardfork, ...forkOverrides(fork) },
  })
  const settings = await withProjectDefaults(given, config.root)
  const { cheatcodes = [], precompiles, timeout = DEFAULT_HANDLER_TIMEOUT_SECONDS } = settings

  const limits = new ChainLimits(config, chainLimits)
  const chain = new Chain({
    engine: settings.engine,
    backend: settings.backend,
    hardfork: hardfork ?? hardforkOf(config),
    memoryLimit: Number(config.memoryLimit),
    codeSizeLimit: limits.codeSize,
  })
  const dispatcher = await installCheatcodes(chain, {
    cheatcodes,
    precompiles,
    settings: {
      ...projectSettings(config),
      ...testSettings(config),
      ...forkSettings(config),
      handlerTimeoutSeconds: timeout,
      seed: config.fuzz.seed ?? 0n,
      // Nothing is compiled yet, so `getCode` reads the output folder.
      knowsArtifacts: false,
    },
  })
  const { world } = chain
  applyEnvironment(world, config)
  try {
    await prepareForks(chain, config, dispatcher.settings)
    await applyNetwork(chain, config, dispatcher.settings)
    await whenLoaded(() => installCreate2Deployer(world))
    await Promise.all([...KEYS.keys()].map((account) => whenLoaded(() => fund(world, account))))
  } catch (error) {
    // The new error leads to the caller, and not into the RPC client.
    throw error instanceof ForkError
      ? new ForkError(`cannot start the fork: ${error.message}`)
      : error
  }

  if (!limits.isOn || chain.forks.activeId === undefined) world.block.gasLimit = limits.blockGas

  const node = new LocalNode(chain, dispatcher, limits, timeout)
  node.runsUsersCode = cheatcodes.length > 0 || Boolean(precompiles?.length)
  return toRuntime(node, new Contracts(node, config), cheatcodes)
}
