import { join } from 'node:path'
import { dependingOnNumbers, type Numbering } from '../dynamic-linking/numbering.ts'
import type { Diagnostic } from '../errors.ts'
import { compareText, digest } from '../files.ts'
import { writeSealed } from '../sealed.ts'
import { type Group, groupEntries } from '../solc/choose.ts'
import { installedCompilers } from '../solc/installed.ts'
import { resolveGraph, type Source, withImports } from '../sources/graph.ts'
import { fullReader } from '../sources/reader.ts'
import { indexName } from './index-name.ts'
import { compileTargets } from './jobs.ts'
import { makeIndex } from './make-index.ts'
import type { Request, Target } from './request.ts'
import { fileOf, type Index, prune, readUnit } from './store.ts'
import { numberGroups } from './whole-project.ts'

/** `rewritten` has the hash of each source that the rewrite changes. Other units are the usual ones. */
function unitName(
  request: Request,
  { compiler, profile }: Group,
  source: Source,
  rewritten: ReadonlyMap<Source, string>,
  numbering: Numbering | undefined,
  numbered: ReadonlySet<Source>,
): string {
  const { config, options, outputs, toleratedWarnings } = request
  const parts = withImports([source])
  const slot = [
    source.name,
    compiler.version,
    compiler.fingerprint,
    profile,
    outputs,
    config.extraOutputFiles,
    toleratedWarnings,
    ...(parts.some((part) => rewritten.has(part)) ? [options.rewrite?.id] : []),
    ...request.linking,
  ]
  const content = parts
    .map((part) => `${part.name} ${rewritten.get(part) ?? part.file.hash}`)
    .sort(compareText)
  // A test that only imports such a source need not be compiled again when its own number moves.
  const numbers = withImports(parts.filter((part) => numbered.has(part))).map(({ name }) =>
    numbering?.get(name),
  )
  return `${digest(slot)}.${digest([...content, ...numbers])}`
}

/** Makes a new index, from the units in the cache and by compiling the others. */
export async function rebuild(
  request: Request,
): Promise<{ name: string; index: Index; compiled: string[]; warnings: Diagnostic[] }> {
  const { config, directory, pinned } = request
  // Everything is read afresh, so that what is stored under a hash is what had that hash.
  const files = new Map<string, string>()
  const graph = resolveGraph(config, request.remappings, fullReader(files), request.options)
  const texts = new Map<string, string>()
  const rewritten = new Map<Source, string>()
  for (const source of graph.sources) {
    const original = files.get(source.path) as string
    const text = request.options.rewrite?.apply(source.name, original) ?? original
    texts.set(source.name, text)
    if (text !== original) rewritten.set(source, digest(text))
  }
  const installed = installedCompilers(config.root)
  const groups = await groupEntries(config, graph.entries, request.profiles, { pinned, installed })

  const name = indexName(request, graph)
  const numberings = await numberGroups(request, groups)
  const numbered = dependingOnNumbers(config, graph.sources)
  const targets = groups.flatMap((group) =>
    withImports(group.entries).map((source): Target => {
      const name = unitName(request, group, source, rewritten, numberings.get(group), numbered)
      return {
        group,
        source,
        name,
        unit: config.force || !config.cache ? undefined : readUnit(directory, name),
      }
    }),
  )
  const missing = targets.filter(({ unit }) => !unit)
  const warnings =
    missing.length > 0 ? await compileTargets(request, missing, texts, numberings) : []

  const index = await makeIndex(graph, targets)
  writeSealed(join(directory, fileOf(name)), index)
  prune(directory, new Set([name, ...targets.map((target) => target.name)]))
  const compiled = [...new Set(missing.map(({ source }) => source.name))].sort()
  return { name, index, compiled, warnings }
}
