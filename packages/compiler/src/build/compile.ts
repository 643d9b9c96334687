import { applyInlineConfig } from '../config/inline.ts'
import type { Config } from '../config/settings.ts'
import type { Diagnostic } from '../errors.ts'
import { checkImports, type Graph } from '../sources/graph.ts'
import { indexName } from './index-name.ts'
import { buildFromIndex } from './open.ts'
import { DamagedArtifact, publishArtifacts } from './publish.ts'
import { rebuild } from './rebuild.ts'
import type { Request } from './request.ts'
import { scanProject } from './scan.ts'
import { type Index, readIndex, storeDirectory } from './store.ts'
import {
  type Build,
  type CompileOptions,
  type CompileResult,
  type Contract,
  qualifiedName,
} from './types.ts'

/** Throws for a faulty `forge-config:` comment before any test runs, as forge does. */
function checkInlineConfig(config: Config, contracts: readonly Contract[]): Diagnostic[] {
  const messages = contracts.flatMap((contract) =>
    (contract.inlineConfig ?? []).flatMap(({ functionName }) =>
      applyInlineConfig(config, contract, functionName).warnings.slice(config.warnings.length),
    ),
  )
  return [...new Set(messages)].map((text) => ({ severity: 'warning', text }))
}

function publish(request: Request, directory: string, name: string, index: Index): CompileResult {
  const { root, out, scopesRemappings } = request.config
  const folder =
    request.options.publishes === false ? out : publishArtifacts(request, directory, index)
  const standInForOut = folder === out ? undefined : folder
  const text = `${out} cannot be written to, so this run's artifacts are in ${folder}.`
  return {
    build: buildFromIndex(
      { root, out, standInForOut, directory, index: name, scopesRemappings },
      index,
    ),
    compiled: [],
    warnings: standInForOut ? [{ severity: 'warning', text }] : [],
  }
}

/** A project that has been made read-only still has the use of its own cache. */
function cachedBuild(request: Request, name: string): CompileResult | undefined {
  const { force, cache, cachePath } = request.config
  if (force || !cache) return undefined
  for (const directory of new Set([storeDirectory(cachePath), request.directory])) {
    const index = readIndex(directory, name)
    try {
      if (index) return publish(request, directory, name, index)
    } catch (error) {
      if (!(error instanceof DamagedArtifact)) throw error
    }
  }
  return undefined
}

async function freshBuild(request: Request): Promise<CompileResult> {
  const { name, index, compiled, warnings } = await rebuild(request)
  const published = publish(request, request.directory, name, index)
  return { ...published, compiled, warnings: [...warnings, ...published.warnings] }
}

export async function buildGraph(request: Request, graph: Graph): Promise<CompileResult> {
  return cachedBuild(request, indexName(request, graph)) ?? freshBuild(request)
}

/** Whether leaving a test file out of the build could change what the other tests see. */
function dependsOnSelection({ libraries, contracts }: Build): boolean {
  return libraries.length > 0 || contracts.some((one) => one.id !== qualifiedName(one))
}

/** Compiles what the cache lacks, and brings the artifacts in `out` up to date. */
export async function compile(
  config: Config,
  options: CompileOptions = {},
): Promise<CompileResult> {
  const { request, graph } = scanProject(config, options)
  checkImports(graph)

  const result = await buildGraph(request, graph)
  const { isSelected, ...others } = options
  if (isSelected && dependsOnSelection(result.build)) {
    const selected = new Set(result.build.contracts.filter(isSelected).map(({ source }) => source))
    const exact = await compile(
      { ...request.config, force: false },
      { ...others, testFiles: (source) => selected.has(source) },
    )
    result.build = exact.build
  }
  const warnings: Diagnostic[] = [
    ...result.warnings,
    ...graph.foreign.map((source) => ({
      severity: 'warning' as const,
      source,
      text: `${source} is not compiled: Vyper is not supported.`,
    })),
    ...(options.testFiles ? checkInlineConfig(config, result.build.contracts) : []),
  ]
  return { ...result, warnings }
}
