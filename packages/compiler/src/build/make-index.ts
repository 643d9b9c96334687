import { bytesToHex, generateAddress, hexToBytes, intToBytes } from '@ethereumjs/util'
import type { AbiError, AbiEvent } from 'abitype'
import type { Hex } from '../config/values.ts'
import { ProjectError } from '../errors.ts'
import { comparePaths, depth } from '../files.ts'
import type { Graph } from '../sources/graph.ts'
import type { Target } from './request.ts'
import type { Index, IndexedContract, UnitContract } from './store.ts'
import { LIBRARY_DEPLOYER } from './types.ts'

interface Compiled {
  target: Target
  position: number
  contract: UnitContract
}

interface Placed extends Compiled {
  id: string
  artifact: string
}

/** The contract's name, with the version and the profile where its source was built with several. */
function artifactName({ target, contract }: Compiled, siblings: readonly Target[]): string {
  const { source, group } = target
  const { version } = group.compiler
  const hasVersions = siblings.some((other) => other.group.compiler.version !== version)
  const hasProfiles = siblings.some((other) => other.group.profile !== group.profile)
  const isPrimary = siblings.some(
    (other) => other.group.profile === group.profile && other.group.entries.includes(source),
  )
  const suffix = `${hasVersions ? `.${version}` : ''}${hasProfiles && !isPrimary ? `.${group.profile.name}` : ''}`
  return contract.name + suffix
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
function placeArtifacts(targets: readonly Target[]): Placed[] {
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
        const source = target.source.name
        const name = artifactName(compiled, siblings)
        const artifact = freePath(`${source.split('/').at(-1)}/${name}.json`, source, taken)
        taken.add(artifact.toLowerCase())
        return { ...compiled, id: `${source}:${name}`, artifact }
      })
    })
    .sort((left, right) => comparePaths(left.artifact, right.artifact))
}

/**
 * forge deploys every library that any contract links to, in the order of their artifacts. Of one
 * that was built several times, it takes the first with the version of a contract that needs it.
 */
async function assignLibraries(placed: readonly Placed[]): Promise<Index['libraries']> {
  const versions = new Map<string, Set<string>>()
  for (const { target, contract } of placed) {
    for (const link of contract.links) {
      versions.set(
        link,
        (versions.get(link) ?? new Set<string>()).add(target.group.compiler.version),
      )
    }
  }
  if (versions.size === 0) return []
  return [...versions]
    .map(([link, wanted]) => {
      const position = placed.findIndex(
        ({ target: { source, group }, contract }) =>
          `${source.name}:${contract.name}` === link && wanted.has(group.compiler.version),
      )
      if (position >= 0) return position
      throw new ProjectError(
        `Cannot link ${link}: no such library. List its address in \`libraries\`.`,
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
  const contracts = placed.map(({ target, contract, position, id, artifact }): IndexedContract => {
    const { source, group } = target
    const { links: _links, errorsAndEvents: _items, ...summary } = contract
    const comments = source.file.contracts.find(({ name }) => name === contract.name)?.inlineConfig
    return {
      ...summary,
      id,
      source: source.name,
      version: group.compiler.version,
      profile: group.profile.name,
      isViaIr: group.profile.viaIr,
      inlineConfig: comments?.length ? comments : undefined,
      linkedPaths: target.unit?.linkedPaths,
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
    libraries: await assignLibraries(placed),
    errors: distinct.filter((item): item is AbiError => item.type === 'error'),
    events: distinct.filter((item): item is AbiEvent => item.type === 'event'),
  }
}
