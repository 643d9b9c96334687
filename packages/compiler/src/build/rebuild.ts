import { join } from 'node:path'
import type { Diagnostic } from '../errors.ts'
import { compareText, digest } from '../files.ts'
import { writeSealed } from '../sealed.ts'
import { type Group, groupEntries } from '../solc/choose.ts'
import { installedCompilers } from '../solc/installed.ts'
import { resolveGraph, type Source, withImports } from '../sources/graph.ts'
import { fullReader } from '../sources/reader.ts'
import { compileTargets } from './jobs.ts'
import { makeIndex } from './make-index.ts'
import { indexName, type Request, type Target } from './request.ts'
import { fileOf, type Index, prune, readUnit } from './store.ts'

function unitName(request: Request, { compiler, profile }: Group, source: Source): string {
  const { config, outputs, toleratedWarnings } = request
  const slot = [
    source.name,
    compiler.version,
    compiler.fingerprint,
    profile,
    outputs,
    config.extraOutputFiles,
    toleratedWarnings,
    ...request.rewriting,
  ]
  const content = withImports([source])
    .map(({ name, file }) => `${name} ${file.hash}`)
    .sort(compareText)
  return `${digest(slot)}.${digest(content)}`
}

/** Makes a new index, from the units in the cache and by compiling the others. */
export async function rebuild(
  request: Request,
): Promise<{ name: string; index: Index; compiled: string[]; warnings: Diagnostic[] }> {
  const { config, directory, pinned } = request
  // Everything is read afresh, so that what is stored under a hash is what had that hash.
  const texts = new Map<string, string>()
  const graph = resolveGraph(config, request.remappings, fullReader(texts), request.options)
  const installed = installedCompilers(config.root)
  const groups = await groupEntries(config, graph.entries, request.profiles, { pinned, installed })

  const targets = groups.flatMap((group) =>
    withImports(group.entries).map((source): Target => {
      const name = unitName(request, group, source)
      return {
        group,
        source,
        name,
        unit: config.force || !config.cache ? undefined : readUnit(directory, name),
      }
    }),
  )
  const missing = targets.filter(({ unit }) => !unit)
  const warnings = missing.length > 0 ? await compileTargets(request, missing, texts) : []

  const index = await makeIndex(graph, targets)
  const name = indexName(request, graph)
  writeSealed(join(directory, fileOf(name)), index)
  prune(directory, new Set([name, ...targets.map((target) => target.name)]))
  const compiled = [...new Set(missing.map(({ source }) => source.name))].sort()
  return { name, index, compiled, warnings }
}
