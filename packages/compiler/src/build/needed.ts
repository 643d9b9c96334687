import type { Config } from '../config/settings.ts'
import { groupEntries } from '../solc/choose.ts'
import { type Compiler, installedCompilers } from '../solc/installed.ts'
import { resolveGraph } from '../sources/graph.ts'
import { fullReader } from '../sources/reader.ts'
import { makeRequest } from './request.ts'

/** The compilers that a build of the whole project would use. */
export async function neededCompilers(config: Config): Promise<Compiler[]> {
  const { pinned, remappings, profiles } = makeRequest(config, {})
  if (pinned) return [pinned]
  const { entries } = resolveGraph(config, remappings, fullReader(new Map()), {})
  const installed = installedCompilers(config.root)
  const groups = await groupEntries(config, entries, profiles, { pinned, installed })
  return [...new Set(groups.map(({ compiler }) => compiler))]
}
