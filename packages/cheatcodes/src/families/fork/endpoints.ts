import type { Forks, Machine, RemoteChain } from '#evm'
import { CheatError } from '../../cheat-error.ts'
import type { CheatSettings } from '../../settings.ts'
import { interpolate } from '../data/environment.ts'
import { fillRpcUrl, resolveRpcUrl } from '../data/rpc-urls.ts'

/** The chain behind a URL, or behind an alias of `rpc_endpoints`. */
export function remoteChainAt(
  settings: CheatSettings,
  urlOrAlias: string,
  { takesBareHost = false } = {},
): RemoteChain {
  const url = (takesBareHost ? fillRpcUrl : resolveRpcUrl)(settings, urlOrAlias)
  const { environmentVariables, remoteChains } = settings
  const { headers = [], ...options } = settings.endpointOptions(urlOrAlias)
  const fill = (header: string): string =>
    interpolate(settings, header, (reason) => new CheatError(reason))
  return remoteChains.at({ ...options, url, headers: headers.map(fill), environmentVariables })
}

export function forksOf({ forks }: Machine): Forks {
  if (forks) return forks
  throw new CheatError('an attached VM keeps its own state and cannot fork: use createRuntime()')
}

/** The id of the fork that a cheatcode names, or else of the active one. */
export function forkIdOf(forks: Forks, id: bigint | undefined): number {
  if (id === undefined) {
    if (forks.activeId === undefined) throw new CheatError('No fork active')
    return forks.activeId
  }
  if (id >= forks.count) throw new CheatError(`Requested fork \`${id}\` does not exist`)
  return Number(id)
}
