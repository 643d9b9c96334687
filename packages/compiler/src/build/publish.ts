import { rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { ProjectError } from '../errors.ts'
import { digest, isFile, readCached, stampOf, stat } from '../files.ts'
import { readSealed, unseal, writeSealed } from '../sealed.ts'
import { isWritableFolder, writeAtomically } from '../write.ts'
import { type Artifact, extraFile } from './artifact.ts'
import type { Request } from './request.ts'
import { artifactFile, type Index } from './store.ts'

/** Where each artifact in `out` came from, with the stamps of it and of its extra files, by path. */
type Ledger = Record<
  string,
  { from: string; stamps: Record<string, string>; source: string; file: string }
>

/** The cache's copy of an artifact is unusable, so its source has to be compiled again. */
export class DamagedArtifact extends ProjectError {}

interface ForgeCache {
  files?: Record<string, { artifacts?: unknown }>
}

/** The metadata holds the compiler, its settings and a hash of every source. */
function isEquivalent(existing: Artifact | undefined, wanted: Artifact): boolean {
  return (
    existing?.bytecode?.object === wanted.bytecode?.object &&
    existing?.deployedBytecode?.object === wanted.deployedBytecode?.object &&
    isDeepStrictEqual(existing?.abi, wanted.abi) &&
    existing?.rawMetadata === wanted.rawMetadata &&
    Object.keys(wanted).every((field) => field in (existing ?? {}))
  )
}

/**
 * forge trusts an artifact as long as its source is unchanged. Were it not made to forget the ones
 * that we replace, it would run our code, from another profile or from an edit since undone.
 */
function evictFromForgeCache(cachePath: string, artifacts: readonly string[]): void {
  const path = join(cachePath, 'solidity-files-cache.json')
  const cache = readCached<ForgeCache>(path)
  const entries = Object.entries(cache?.files ?? {})
  const quoted = artifacts.map((artifact) => JSON.stringify(artifact))
  const kept = entries.filter(([, entry]) => {
    const listed = JSON.stringify(entry.artifacts ?? {}).replaceAll('\\\\', '/')
    return !quoted.some((artifact) => listed.includes(artifact))
  })
  if (kept.length === entries.length) return
  writeAtomically(path, JSON.stringify({ ...cache, files: Object.fromEntries(kept) }))
}

/**
 * Makes `out` hold the artifacts of this build. One that forge wrote stays if it says the same.
 * Returns the folder that has them, which for tests of a read-only project is one in the cache.
 */
export function publishArtifacts(
  request: Request,
  directory: string,
  index: Index,
  out = request.config.out,
): string {
  const { config, options } = request
  const ledgerFile = join(request.directory, `out-${digest(out)}.json`)
  const ledger = readSealed<Ledger>(ledgerFile) ?? {}
  const isAsLeft = ([path, stamp]: [string, string]): boolean => stamp === stampOf(stat(path))
  const outdated = index.contracts.filter((contract) => {
    const entry = ledger[contract.artifact]
    if (config.force || entry?.from !== artifactFile(contract)) return true
    return !Object.entries(entry.stamps).every(isAsLeft)
  })
  const current = new Set(index.contracts.map(({ artifact }) => artifact))
  // A filtered build leaves sources out, so only those that it has, or that are gone, are judged.
  const orphans = Object.entries(ledger).filter(
    ([artifact, { source, file }]) =>
      !current.has(artifact) && (source in index.sources || !isFile(file)),
  )
  if (outdated.length === 0 && orphans.length === 0) return out

  const updates = outdated.map((contract) => {
    const path = resolve(out, contract.artifact)
    const content = unseal(join(directory, artifactFile(contract)))
    if (!content) throw new DamagedArtifact(`The cache in ${directory} is damaged. Run again.`)
    const parse = (): Artifact => JSON.parse(content.toString())
    const isKept = isFile(path) && isEquivalent(readCached(path), parse())
    const extras = config.extraOutputFiles.flatMap((output) => {
      const extra = extraFile(parse(), output)
      return extra ? { path: path.replace(/json$/, extra[0]), content: extra[1] } : []
    })
    return { contract, path, content, isKept, extras }
  })
  const replaced = updates.filter(({ isKept }) => !isKept)
  const isReadOnly = !isWritableFolder(out)
  const isOwn = out === config.out
  if (isOwn && isReadOnly && options.testFiles && replaced.length > 0)
    return publishArtifacts(request, directory, index, join(request.directory, 'out'))

  for (const [artifact, { stamps }] of isReadOnly ? [] : orphans) {
    for (const [path] of Object.entries(stamps).filter(isAsLeft)) rmSync(path, { force: true })
    delete ledger[artifact]
  }
  evictFromForgeCache(
    config.cachePath,
    isOwn ? replaced.map(({ contract }) => contract.artifact) : [],
  )
  for (const { contract, path, content, isKept, extras } of updates) {
    if (!isKept) writeAtomically(path, content)
    for (const extra of extras) writeAtomically(extra.path, extra.content)
    const paths = [path, ...extras.map((extra) => extra.path)]
    ledger[contract.artifact] = {
      from: artifactFile(contract),
      stamps: Object.fromEntries(paths.map((one) => [one, stampOf(stat(one))])),
      source: contract.source,
      file: index.sources[contract.source] ?? '',
    }
  }
  writeSealed(ledgerFile, ledger)
  return out
}
