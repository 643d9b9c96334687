import { readFileSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { Config } from '../config/settings.ts'
import { digest, isFile, readCached, stat, writeAtomically } from '../files.ts'
import { type Artifact, extraFile } from './artifact.ts'
import { artifactFile, type Index } from './store.ts'

/** What each path in `out` held when we last looked. */
type Ledger = Record<string, { from: string; stamp: string; source: string; file: string }>

interface ForgeCache {
  files?: Record<string, { artifacts?: unknown }>
}

function stampOf(path: string): string {
  const stats = stat(path)
  return stats ? `${stats.size} ${stats.mtimeMs} ${stats.ino}` : ''
}

/** The metadata holds the compiler, its settings and a hash of every source. */
function isEquivalent(existing: Artifact | undefined, wanted: Artifact): boolean {
  return (
    existing?.bytecode?.object === wanted.bytecode?.object &&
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

/** Makes `out` hold the artifacts of this build. One that forge wrote stays if it says the same. */
export function publishArtifacts(config: Config, directory: string, index: Index): void {
  const ledgerFile = join(directory, `out-${digest(config.out)}.json`)
  const ledger = readCached<Ledger>(ledgerFile) ?? {}
  const pathOf = (artifact: string): string => resolve(config.out, artifact)
  const outdated = index.contracts.filter((contract) => {
    const entry = ledger[contract.artifact]
    return (
      entry?.from !== artifactFile(contract) || entry.stamp !== stampOf(pathOf(contract.artifact))
    )
  })
  const current = new Set(index.contracts.map(({ artifact }) => artifact))
  // A filtered build leaves sources out, so only those that it has, or that are gone, are judged.
  const orphans = Object.entries(ledger).filter(
    ([artifact, { source, file }]) =>
      !current.has(artifact) && (source in index.sources || !isFile(file)),
  )
  if (outdated.length === 0 && orphans.length === 0) return

  for (const [artifact, { stamp }] of orphans) {
    if (stamp === stampOf(pathOf(artifact))) rmSync(pathOf(artifact), { force: true })
    delete ledger[artifact]
  }
  const replacements = new Map<string, Buffer>()
  for (const contract of outdated) {
    const path = pathOf(contract.artifact)
    const content = readFileSync(join(directory, artifactFile(contract)))
    const parse = (): Artifact => JSON.parse(content.toString())
    if (!isFile(path) || !isEquivalent(readCached(path), parse())) {
      replacements.set(contract.artifact, content)
    }
    for (const output of config.extraOutputFiles) {
      const extra = extraFile(parse(), output)
      if (extra) writeAtomically(path.replace(/json$/, extra[0]), extra[1])
    }
  }
  evictFromForgeCache(config.cachePath, [...replacements.keys()])
  for (const [artifact, content] of replacements) writeAtomically(pathOf(artifact), content)
  for (const contract of outdated) {
    const { artifact, source } = contract
    const file = index.sources[source] ?? ''
    ledger[artifact] = {
      from: artifactFile(contract),
      stamp: stampOf(pathOf(artifact)),
      source,
      file,
    }
  }
  writeAtomically(ledgerFile, JSON.stringify(ledger))
}
