import type { Config } from '../config/settings.ts'
import { CompileError } from '../errors.ts'
import { groupEntries } from '../solc/choose.ts'
import { reportable } from '../solc/diagnostics.ts'
import { installedCompilers } from '../solc/installed.ts'
import { runSolc } from '../solc/run.ts'
import { checkImports, withImports } from '../sources/graph.ts'
import { fullReader } from '../sources/reader.ts'
import { findProgram, solcInput } from './jobs.ts'
import { scanProject } from './scan.ts'

export interface SyntaxTree {
  source: string
  /** What the tree's ranges count bytes in. */
  text: string
  /** solc's AST, with types. */
  root: unknown
  /** Those of all that was analysed with it, which its references may lead to. */
  neighbours: readonly unknown[]
}

/** Runs solc as far as the ASTs of these source units, which is quick, and makes no code. */
export async function syntaxTrees(config: Config, entries: string[]): Promise<SyntaxTree[]> {
  const files = new Map<string, string>()
  const { request, graph } = scanProject(config, { entries }, { read: fullReader(files) })
  const { profiles, pinned } = request
  checkImports(graph)
  const installed = installedCompilers(config.root)
  const trees = new Map<string, SyntaxTree>()
  for (const group of await groupEntries(config, graph.entries, profiles, { pinned, installed })) {
    const texts = new Map(
      withImports(group.entries).map(({ name, path }) => [name, files.get(path) as string]),
    )
    const { errors = [], sources = {} } = await runSolc(
      group.compiler.version,
      await findProgram(group.compiler, request),
      solcInput(group, texts, [...texts.keys()], { '': ['ast'] }),
      config.extraArgs,
    )
    const faults = reportable(errors, config).filter(({ severity }) => severity === 'error')
    if (faults.length > 0) throw new CompileError(faults)
    const neighbours = Object.values(sources).map(({ ast }) => ast)
    for (const { name } of group.entries) {
      const text = texts.get(name) as string
      trees.set(name, { source: name, text, root: sources[name]?.ast, neighbours })
    }
  }
  return entries.flatMap((source) => trees.get(source) ?? [])
}
