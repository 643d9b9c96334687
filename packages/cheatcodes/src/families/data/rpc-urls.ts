import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError, type CheatErrorOptions } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import type { CheatSettings } from '../../settings.ts'
import type { SolidityValue } from '../../signature-types.ts'
import { findChain } from './chains.ts'
import { interpolate } from './environment.ts'
import { unlessRefused } from './refusal.ts'
import { compareText } from './rust-text.ts'

const CHAIN = 'struct Chain { string name; uint256 chainId; string chainAlias; string rpcUrl; }'

const BUILT_IN_ENDPOINTS = new Map([
  ['tempo', 'https://rpc.mpp.tempo.xyz'],
  ['moderato', 'https://rpc.mpp.moderato.tempo.xyz'],
])

/** The URL behind an alias of `rpc_endpoints`. Any other text stands for itself. */
export function fillRpcUrl(
  settings: CheatSettings,
  urlOrAlias: string,
  options?: CheatErrorOptions,
): string {
  const known = settings.rpcEndpoints.get(urlOrAlias) ?? BUILT_IN_ENDPOINTS.get(urlOrAlias)
  return interpolate(settings, known ?? urlOrAlias, (reason) => new CheatError(reason, options))
}

/** The same, but it reverts for what is neither an alias, a URL nor the path of a socket. */
export function resolveRpcUrl(
  settings: CheatSettings,
  urlOrAlias: string,
  options?: CheatErrorOptions,
): string {
  const isValid =
    settings.rpcEndpoints.has(urlOrAlias) ||
    BUILT_IN_ENDPOINTS.has(urlOrAlias) ||
    /^(?:http|ws)/.test(urlOrAlias) ||
    (urlOrAlias !== '' && existsSync(resolve(settings.root, urlOrAlias)))
  if (!isValid) throw new CheatError(`invalid rpc url: ${urlOrAlias}`, options)
  return fillRpcUrl(settings, urlOrAlias, options)
}

function allEndpoints(settings: CheatSettings): { key: string; url: string }[] {
  const aliases = [...settings.rpcEndpoints.keys()].sort(compareText)
  return aliases.map((key) => ({ key, url: resolveRpcUrl(settings, key) }))
}

function describeChain(
  settings: CheatSettings,
  nameOrId: string,
): SolidityValue<'Chain', typeof CHAIN> {
  const chain = findChain(nameOrId)
  if (!chain) throw new CheatError(`invalid chain alias: ${nameOrId}`)
  const rpcUrl = unlessRefused(() => resolveRpcUrl(settings, chain.name))
  return {
    ...chain,
    chainAlias: rpcUrl === undefined ? nameOrId : chain.name,
    rpcUrl: rpcUrl ?? '',
  }
}

export const rpcUrls = defineCheatcodes({
  name: 'rpcUrls',
  address: VM_ADDRESS,
  isExternal: true,
  types: ['struct Rpc { string key; string url; }', CHAIN],
  cheats: (cheat) => [
    cheat(
      'rpcUrl(string rpcAlias) view returns (string json)',
      'Gives the URL of an alias in `rpc_endpoints`, with environment variables filled in.',
      // forge-std's StdChains compares the whole message, so the cheatcode's name stays out of it.
      ({ settings }, [alias]) => resolveRpcUrl(settings, alias, { isVerbatim: true }),
    ),
    cheat(
      'rpcUrls() view returns (string[2][] urls)',
      'Lists `rpc_endpoints` as pairs of alias and URL.',
      ({ settings }) => allEndpoints(settings).map(({ key, url }) => [key, url]),
    ),
    cheat(
      'rpcUrlStructs() view returns (Rpc[] urls)',
      'Lists `rpc_endpoints` as structs.',
      ({ settings }) => allEndpoints(settings),
    ),
    cheat(
      'getChain(string chainAlias) view returns (Chain chain)',
      'Describes a well-known chain, with its URL if `rpc_endpoints` has one under its name.',
      ({ settings }, [alias]) => describeChain(settings, alias),
    ),
    cheat(
      'getChain(uint256 chainId) view returns (Chain chain)',
      'Describes the well-known chain that has an id.',
      ({ settings }, [id]) => describeChain(settings, String(id)),
    ),
  ],
})
