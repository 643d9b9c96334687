import { join } from 'node:path'
import {
  CheatError,
  type CheatSettings,
  DEFAULT_CREATE2_DEPLOYER,
  DEFAULT_SENDER,
  HARDFORK_OF_FORKS,
  remoteChainAt,
} from '#cheatcodes'
import { type Config, userCacheDirectory } from '#compiler'
import { type Chain, ForkError, type RemoteChain, RemoteChains } from '#evm'
import { patternMatcher } from '../rust-regex.ts'

/** The first number that any thread offers is the one that all get. `head` holds it plus one, or 0. */
async function agreeOn(head: BigInt64Array, remote: RemoteChain): Promise<bigint> {
  if (Atomics.load(head, 0) === 0n)
    Atomics.compareExchange(head, 0, 0n, (await remote.latestNumber()) + 1n)
  return Atomics.load(head, 0) - 1n
}

function isCached(config: Config, url: string, chainId: bigint): boolean {
  const { chains, endpoints } = config.rpcStorageCaching
  if (config.noStorageCaching || (chains !== 'all' && !chains.includes(chainId))) return false
  if (endpoints === 'remote') return !/(localhost|127\.0\.0\.1):/.test(url)
  return endpoints === 'all' || patternMatcher(endpoints)(url)
}

export function forkSettings(config: Config): Partial<CheatSettings> {
  const { rpcEndpoints, ethRpcUrl, ethRpcHeaders, ethRpcTimeout, chainId } = config
  const cacheDirectory = (url: string, id: bigint): string | undefined =>
    isCached(config, url, id) ? join(userCacheDirectory(), 'rpc') : undefined
  return {
    remoteChains: new RemoteChains({ cacheDirectory, chainId }),
    endpointOptions(urlOrAlias) {
      const { auth, retries, retryBackoff } = rpcEndpoints[urlOrAlias] ?? {}
      const headers = urlOrAlias === ethRpcUrl ? [...ethRpcHeaders] : []
      return {
        headers: auth === undefined ? headers : [...headers, `Authorization: ${auth}`],
        retries: retries ?? config.forkRetries,
        backoffMilliseconds: retryBackoff ?? config.forkRetryBackoff,
        timeoutMilliseconds: ethRpcTimeout && ethRpcTimeout * 1000,
      }
    },
  }
}

/** Unlike a cheatcode, `--fork-url` may lack a scheme, and has no call to revert. */
export function launchChainAt(settings: CheatSettings, urlOrAlias: string): RemoteChain {
  try {
    return remoteChainAt(settings, urlOrAlias, { takesBareHost: true })
  } catch (error) {
    throw error instanceof CheatError ? new ForkError(`cannot fork: ${error.message}`) : error
  }
}

/** Makes persistent what forge does, and selects the fork of `--fork-url` if there is one. */
export async function prepareForks(
  chain: Chain,
  config: Config,
  settings: CheatSettings,
  head?: BigInt64Array,
): Promise<void> {
  const { forks, world } = chain
  for (const account of [DEFAULT_SENDER, DEFAULT_CREATE2_DEPLOYER]) forks.setPersistent(account)
  forks.trust(DEFAULT_SENDER)
  if (config.ethRpcUrl === undefined) return
  const remote = launchChainAt(settings, config.ethRpcUrl)
  const pinned = config.forkBlockNumber
  const number = pinned ?? (head && (await agreeOn(head, remote)))
  const [state, gasPrice] = await Promise.all([
    remote.stateAt(number, pinned !== undefined),
    config.gasPrice ?? remote.gasPrice(),
  ])
  await forks.select(forks.create(state))
  // With no local chain to start from, forge falls back on a blank state that knows no `evm_version`.
  if (!settings.rules.keepsHardforkOnForks) forks.startForksUnder(HARDFORK_OF_FORKS)
  world.transaction.gasPrice = gasPrice
}
