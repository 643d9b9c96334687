import { join } from 'node:path'
import {
  type CheatSettings,
  DEFAULT_CREATE2_DEPLOYER,
  DEFAULT_SENDER,
  remoteChainAt,
} from '../../cheatcodes/src/index.ts'
import { type Config, LIBRARY_DEPLOYER, userCacheDirectory } from '../../compiler/src/index.ts'
import { type Chain, Heads, RemoteChains } from '../../evm/src/index.ts'
import { CREATE2_DEPLOYER_CREATOR } from './suite/deploy.ts'

/** `heads` is the memory in which the threads of a run agree on the latest blocks. */
export function forkSettings(config: Config, heads?: SharedArrayBuffer): Partial<CheatSettings> {
  const { rpcEndpoints, ethRpcUrl, ethRpcHeaders, ethRpcTimeout, noStorageCaching, chainId } =
    config
  const cacheDirectory = noStorageCaching ? undefined : join(userCacheDirectory(), 'rpc')
  return {
    remoteChains: new RemoteChains({ cacheDirectory, heads: new Heads(heads), chainId }),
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

/** Makes persistent what forge does, and selects the fork of `--fork-url` if there is one. */
export async function prepareForks(
  chain: Chain,
  config: Config,
  settings: CheatSettings,
): Promise<void> {
  const { forks, world } = chain
  for (const account of [DEFAULT_SENDER, DEFAULT_CREATE2_DEPLOYER, config.sender])
    forks.persist(account, 'local')
  if (config.ethRpcUrl === undefined) return
  for (const account of [LIBRARY_DEPLOYER, CREATE2_DEPLOYER_CREATOR] as const)
    forks.persist(account, 'local')
  const remote = remoteChainAt(settings, config.ethRpcUrl)
  const [state, gasPrice] = await Promise.all([
    remote.stateAt(config.forkBlockNumber),
    config.gasPrice ?? remote.gasPrice(),
  ])
  await forks.select(forks.create(state))
  world.transaction.gasPrice = gasPrice
}
