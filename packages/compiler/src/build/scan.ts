import type { Config } from '../config/settings.ts'
import type { Lister } from '../sources/dependencies.ts'
import { type Graph, scanSources } from '../sources/graph.ts'
import { rememberingReader, type SourceReader } from '../sources/reader.ts'
import { makeRequest, type Request } from './request.ts'
import type { CompileOptions } from './types.ts'

export interface Scan {
  request: Request
  graph: Graph
}

/** Other ways to read sources and to list folders than the usual ones. */
interface Disk {
  read?: SourceReader
  list?: Lister
}

function scanOnce(config: Config, options: CompileOptions, { read, list }: Disk): Scan {
  const request = makeRequest(config, options, list)
  const reader = read ? { read, save() {} } : rememberingReader(request.directory)
  const graph = scanSources(config, request.remappings, reader.read, options)
  reader.save()
  return { request, graph }
}

function countFaults({ graph }: Scan): number {
  return graph.sources.filter(({ fault }) => fault).length
}

/** Finds the sources of a build. Where forge 1.7 would stop at an import, newer remappings get a try. */
export function scanProject(config: Config, options: CompileOptions, disk: Disk = {}): Scan {
  const first = scanOnce(config, options, disk)
  if (config.scopesRemappings || countFaults(first) === 0) return first
  const second = scanOnce({ ...config, scopesRemappings: true }, options, disk)
  return countFaults(second) < countFaults(first) ? second : first
}
