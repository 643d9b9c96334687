import { fileURLToPath } from 'node:url'
import { Inspection } from '#analysis'
import { DEFAULT_HANDLER_TIMEOUT_SECONDS, type Family, serveBlockHistory } from '#cheatcodes'
import { loadConfig } from '#compiler'
import { ForkError, HARDFORKS, mismatch } from '#evm'
import {
  type CheatvmConfig,
  checkSettings,
  chooseForge,
  hardforkOf,
  loadExtensions,
  openChain,
  withForgeRules,
} from '#project'
import { installBeaconRoots } from './chain/beacon-roots.ts'
import { Genesis } from './chain/genesis.ts'
import { ChainLimits } from './chain-limits.ts'
import { type Artifact, Contracts } from './contracts.ts'
import type { Dialect } from './dialect.ts'
import { measureRuns } from './explain/measure.ts'
import { RuntimeInspectors } from './inspectors.ts'
import { LocalNode } from './local-node.ts'
import { toRuntime } from './runtime.ts'
import type { Runtime, RuntimeOptions } from './types.ts'
import { untimed } from './untimed.ts'

async function withProjectDefaults(given: CheatvmConfig, root: string): Promise<CheatvmConfig> {
  checkSettings('createRuntime', given)
  const defined = Object.entries(given).filter(([, value]) => value !== undefined)
  return { ...(await loadExtensions(root)), ...Object.fromEntries(defined) }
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

/** A runtime, and what the packages that build on one need besides. */
export interface Started<Families = never> {
  readonly runtime: Runtime<Families>
  /** Takes a name such as `Token` or `src/Token.sol:Token`, and compiles what it needs. */
  findArtifact(name: string): Promise<Artifact>
  /** As `evm_revert`, but it keeps the snapshot. */
  restore(id: number): Promise<boolean>
}

async function startRuntime(
  {
    root,
    hardfork,
    fork,
    chainLimits = true,
    accounts,
    clock,
    fees,
    prevRandao,
    firstBlock,
    ...given
  }: RuntimeOptions,
  dialect: Dialect,
): Promise<Started> {
  if (hardfork !== undefined && !HARDFORKS.includes(hardfork)) {
    throw mismatch('hardfork', `one of ${HARDFORKS.join(', ')}`, hardfork)
  }
  if (typeof chainLimits !== 'boolean') throw mismatch('chainLimits', 'true or false', chainLimits)
  const genesis = new Genesis({ accounts, clock, fees, prevRandao, firstBlock })
  const loaded = loadConfig({
    root: root instanceof URL ? fileURLToPath(root) : root,
    overrides: { evmVersion: hardfork, ...forkOverrides(fork) },
  })
  const settings = await withProjectDefaults(given, loaded.root)
  const { version } = chooseForge(loaded, settings)
  const config = withForgeRules(dialect.adjust?.(loaded) ?? loaded, version)
  const { cheatcodes = [], inspectors = [], precompiles } = settings
  const { timeout = DEFAULT_HANDLER_TIMEOUT_SECONDS } = settings
  const inspection = inspectors.length > 0 ? new Inspection(inspectors) : undefined

  const limits = new ChainLimits(config, chainLimits, dialect.limitsRemedy)
  const start = async (): ReturnType<typeof openChain> => {
    const opened = await openChain(config, {
      engine: settings.engine,
      backend: settings.backend,
      hardfork: hardfork ?? hardforkOf(config),
      codeSizeLimit: limits.codeSize,
      cheatcodes: [...(inspection?.families ?? []), ...cheatcodes],
      precompiles,
      // Nothing is compiled yet, so `getCode` reads the output folder.
      settings: {
        handlerTimeoutSeconds: timeout,
        seed: config.fuzz.seed ?? 0n,
        knowsArtifacts: false,
      },
    })
    await genesis.furnish(opened.chain)
    if (opened.chain.backend === 'interceptor') serveBlockHistory(opened.chain, opened.cheats)
    if (dialect.hasBeaconRoots) installBeaconRoots(opened.chain)
    return opened
  }
  const { chain, cheats: dispatcher } = await start().catch((error) => {
    // The new error leads to the caller, and not into the RPC client.
    throw error instanceof ForkError
      ? new ForkError(`cannot start the fork: ${error.message}`)
      : error
  })
  if (!limits.isOn || chain.forks.activeId === undefined)
    chain.world.block.gasLimit = limits.blockGas
  genesis.setBlock(chain)

  const node = new LocalNode(chain, dispatcher, {
    config,
    limits,
    timeoutSeconds: timeout,
    genesis,
    dialect,
  })
  node.runsUsersCode = cheatcodes.length + inspectors.length > 0 || Boolean(precompiles?.length)
  const contracts = new Contracts(node, config)
  measureRuns(node, config)
  inspection?.open({ chain, cheats: dispatcher, config, build: () => node.explainer.build })
  node.inspectors = inspection && new RuntimeInspectors(inspection, inspectors)
  return {
    runtime: toRuntime(node, contracts, cheatcodes),
    findArtifact: (name) => node.run(() => contracts.find(name)),
    restore: (id) => node.run(() => node.snapshots.revert(id, true)),
  }
}

export function startInDialect<Families extends Family = never>(
  options: RuntimeOptions<Families>,
  dialect: Dialect,
): Promise<Started<Families>> {
  return untimed(() => startRuntime(options, dialect)) as Promise<Started<Families>>
}

/**
 * Starts a chain with funded accounts and the cheatcodes installed.
 *
 * @example
 * const runtime = await createRuntime()
 * const counter = await runtime.deploy('Counter')
 * await runtime.cheats.warp(1_700_000_000n)
 */
export async function createRuntime<Families extends Family = never>(
  options: RuntimeOptions<Families> = {},
): Promise<Runtime<Families>> {
  return (await startInDialect(options, {})).runtime
}
