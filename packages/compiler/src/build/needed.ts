import type { Config } from '../config/settings.ts'
import { groupEntries } from '../solc/choose.ts'
import { type Compiler, installedCompilers } from '../solc/installed.ts'
import { checkImports } from '../sources/graph.ts'
import { fullReader } from '../sources/reader.ts'
import { scanProject } from './scan.ts'

/** The compilers that a build of the whole project would use. */
export async function neededCompilers(config: Config): Promise<Compiler[]> {
  const { request, graph } = scanProject(config, {}, { read: fullReader(new Map()) })
  const { pinned, profiles } = request
  if (pinned) return [pinned]
  const { entries } = checkImports(graph)
  const installed = installedCompilers(config.root)
  const groups = await groupEntries(config, entries, profiles, { pinned, installed })
  return [...new Set(groups.map(({ compiler }) => compiler))]
}
