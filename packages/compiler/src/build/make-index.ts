import type { AbiError, AbiEvent } from 'abitype'
import type { Hex } from '../config/values.ts'
import { ProjectError } from '../errors.ts'
import { comparePaths, depth } from '../files.ts'
import type { Graph } from '../sources/graph.ts'
import type { Target } from './jobs.ts'
import type { Index, IndexedContract, UnitContract } from './store.ts'
import { LIBRARY_DEPLOYER } from './types.ts'

interface Compiled {
  target: Target
  position: number
  contract: UnitContract
}

/** `File.sol/Name.json`, with the version and the profile where a source was built with several. */
function preferredPath({ target, contract }: Compiled, siblings: readonly Target[]): string {
  const { source, group } = target
  const { version } = group.compiler
  const hasVersions = siblings.some((other) => other.group.compiler.version !== version)
  const hasProfiles = siblings.some((other) => other.group.profile !== group.profile)
  const isPrimary = siblings.some(
    (other) => other.group.profile === group.profile && other.group.entries.includes(source),
  )
  const suffix = `${hasVersions ? `.${version}` : ''}${hasProfiles && !isPrimary ? `.${group.profile.name}` : ''}`
  return `${source.name.split('/').at(-1)}/${contract.name}${suffix}.json`
}

/** Puts more and more of the source's folders in front of a path that is taken. */
function freePath(preferred: string, source: string, taken: ReadonlySet<string>): string {
  const folders = source.split('/').filter((part) => !['', '.', '..'].includes(part))
  folders.pop()
  let path = preferred
  for (let attempt = 1; taken.has(path.toLowerCase()); attempt++) {
    const folder = folders.pop()
    path = folder === undefined ? preferred.replace('/', `_${attempt}/`) : `${folder}/${path}`
  }
  return path
}

/** Gives each contract its artifact path, shallow sources first, and orders them by that path. */
function placeArtifacts(targets: readonly Target[]): (Compiled & { artifact: string })[] {
  const taken = new Set<string>()
  const bySource = new Map(targets.map(({ source }) => [source, [] as Target[]]))
  for (const target of targets) bySource.get(target.source)?.push(target)
  return targets
    .toSorted(
      ({ source: left }, { source: right }) =>
        depth(left.name) - depth(right.name) || comparePaths(left.name, right.name),
    )
    .flatMap((target) => {
      const siblings = bySource.get(target.source) ?? []
      return (target.unit?.contracts ?? []).map((contract, position) => {
        const compiled = { target, position, contract }
        const artifact = freePath(preferredPath(compiled, siblings), target.source.name, taken)
        taken.add(artifact.toLowerCase())
        return { ...compiled, artifact }
      })
    })
    .sort((left, right) => comparePaths(left.artifact, right.artifact))
}

/** forge deploys every library that any contract links to, in the order of their artifacts. */
async function assignLibraries(
  contracts: readonly IndexedContract[],
  linked: ReadonlySet<string>,
): Promise<Index['libraries']> {
  if (linked.size === 0) return []
  const { bytesToHex, generateAddress, hexToBytes, intToBytes } = await import('@ethereumjs/util')
  return [...linked]
    .map((id) => {
      const position = contracts.findIndex((contract) => contract.id === id)
      if (position >= 0) return position
      throw new ProjectError(
        `Cannot link ${id}: no such library. List its address in \`libraries\`.`,
      )
    })
    .sort((left, right) => left - right)
    .map((contract, nonce) => ({
      contract,
      address: bytesToHex(generateAddress(hexToBytes(LIBRARY_DEPLOYER), intToBytes(nonce))) as Hex,
    }))
}

/** Gathers the units of a build. */
export async function makeIndex(graph: Graph, targets: readonly Target[]): Promise<Index> {
  const placed = placeArtifacts(targets)
  const contracts = placed.map(({ target, contract, position, artifact }): IndexedContract => {
    const { source, group } = target
    const { links: _links, errorsAndEvents: _items, ...summary } = contract
    const comments = source.file.contracts.find(({ name }) => name === contract.name)?.inlineConfig
    return {
      ...summary,
      id: `${source.name}:${contract.name}`,
      source: source.name,
      version: group.compiler.version,
      profile: group.profile.name,
      isViaIr: group.profile.viaIr,
      inlineConfig: comments?.length ? comments : undefined,
      unit: target.name,
      position,
      artifact,
    }
  })
  const items = placed.flatMap(({ contract }) => contract.errorsAndEvents)
  const distinct = [...new Map(items.map((item) => [JSON.stringify(item), item])).values()]
  return {
    sources: Object.fromEntries(graph.sources.map(({ name, path }) => [name, path])),
    contracts,
    libraries: await assignLibraries(
      contracts,
      new Set(placed.flatMap((one) => one.contract.links)),
    ),
    errors: distinct.filter((item): item is AbiError => item.type === 'error'),
    events: distinct.filter((item): item is AbiEvent => item.type === 'event'),
  }
}
