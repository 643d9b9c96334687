import { applyInlineConfig } from '../config/inline.ts'
import type { Config } from '../config/settings.ts'
import type { Diagnostic } from '../errors.ts'
import { resolveGraph } from '../sources/graph.ts'
import { rememberingReader } from '../sources/reader.ts'
import { buildFromIndex } from './open.ts'
import { publishArtifacts } from './publish.ts'
import { rebuild } from './rebuild.ts'
import { indexName, makeRequest } from './request.ts'
import { storeReader } from './store.ts'
import type { CompileOptions, CompileResult, Contract } from './types.ts'

/** Throws for a faulty `forge-config:` comment before any test runs, as forge does. */
function checkInlineConfig(config: Config, contracts: readonly Contract[]): Diagnostic[] {
  const messages = contracts.flatMap((contract) =>
    (contract.inlineConfig ?? []).flatMap(({ functionName }) =>
      applyInlineConfig(config, contract, functionName).warnings.slice(config.warnings.length),
    ),
  )
  return [...new Set(messages)].map((text) => ({ severity: 'warning', text }))
}

/** Compiles what the cache lacks, and brings the artifacts in `out` up to date. */
export async function compile(
  config: Config,
  options: CompileOptions = {},
): Promise<CompileResult> {
  const request = makeRequest(config, options)
  const { directory } = request
  const reader = rememberingReader(directory)
  const graph = resolveGraph(config, request.remappings, reader.read, options)
  reader.save()

  const name = indexName(request, graph)
  const cached = config.force || !config.cache ? undefined : storeReader(directory).index(name)
  const result = cached
    ? { name, index: cached, compiled: [], warnings: [] }
    : await rebuild(request)
  if (options.publishes !== false) publishArtifacts(config, directory, result.index)

  const descriptor = { root: config.root, out: config.out, directory, index: result.name }
  const build = buildFromIndex(descriptor, result.index)
  const warnings: Diagnostic[] = [
    ...result.warnings,
    ...graph.foreign.map((source) => ({
      severity: 'warning' as const,
      source,
      text: `${source} is not compiled: Vyper is not supported.`,
    })),
    ...(options.testFiles ? checkInlineConfig(config, build.contracts) : []),
  ]
  return { build, compiled: result.compiled, warnings }
}
