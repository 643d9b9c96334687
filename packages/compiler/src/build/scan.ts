import type { Config } from '../config/settings.ts'
import { type Graph, scanSources } from '../sources/graph.ts'
import { rememberingReader, type SourceReader } from '../sources/reader.ts'
import { makeRequest, type Request } from './request.ts'
import type { CompileOptions } from './types.ts'

export interface Scan {
  request: Request
  graph: Graph
}

function scanOnce(config: Config, options: CompileOptions, read?: SourceReader): Scan {
  const request = makeRequest(config, options)
  const reader = read ? { read, save() {} } : rememberingReader(request.directory)
  const graph = scanSources(config, request.remappings, reader.read, options)
  reader.save()
  return { request, graph }
}

function countFaults({ graph }: Scan): number {
  return graph.sources.filter(({ fault }) => fault).length
}

/** Finds the sources of a build. Where forge 1.7 would stop at an import, newer remappings get a try. */
export function scanProject(config: Config, options: CompileOptions, read?: SourceReader): Scan {
  const first = scanOnce(config, options, read)
  if (config.scopesRemappings || countFaults(first) === 0) return first
  const second = scanOnce({ ...config, scopesRemappings: true }, options, read)
  return countFaults(second) < countFaults(first) ? second : first
}
