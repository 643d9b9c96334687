// A project that is compiled file by file, as its contracts are asked for.

import type { Config } from '../config/settings.ts'
import { listAgain, readText } from '../files.ts'
import { checkImports, graphOf, type Source } from '../sources/graph.ts'
import { buildGraph } from './compile.ts'
import { scanProject } from './scan.ts'
import type { Build } from './types.ts'

export interface ProjectSource {
  /** The source unit name. */
  name: string
  path: string
  contractNames: string[]
  /** Builds this source and what it imports. Faults in other sources do not matter. */
  compile(): Promise<Build>
}

function contractNames({ name, path, file }: Source): string[] {
  if (!name.endsWith('.yul')) return file.contracts.map((contract) => contract.name)
  return /^\s*object\s+"(.*?)"/m.exec(readText(path))?.slice(1) ?? []
}

/** The sources in `src`, `test` and `script`, and all that they import. Nothing is compiled yet. */
export function openSources(config: Config): ProjectSource[] {
  // Each runtime of a test run comes here, and remappings are sought in all of `node_modules`.
  const { request, graph } = scanProject(config, {}, { list: listAgain })
  return graph.sources.map((source) => ({
    name: source.name,
    path: source.path,
    contractNames: contractNames(source),
    async compile() {
      const options = { entries: [source.name] }
      return (await buildGraph({ ...request, options }, checkImports(graphOf([source])))).build
    },
  }))
}

/** Two builds of one project as one. It cannot be sent to a worker, and has no `libraries`. */
export function joinBuilds(first: Build, second: Build): Build {
  const key = ({ id, version, profile }: Build['contracts'][number]): string =>
    `${id} ${version} ${profile}`
  const known = new Set(first.contracts.map(key))
  const added = new Set(second.contracts.filter((contract) => !known.has(key(contract))))
  const sources = new Set(first.sources)
  const union = <Item>(left: readonly Item[], right: readonly Item[]): Item[] => [
    ...new Map([...left, ...right].map((item) => [JSON.stringify(item), item])).values(),
  ]
  return {
    descriptor: first.descriptor,
    contracts: [...first.contracts, ...added],
    libraries: [],
    sources: union(first.sources, second.sources),
    sourceText: (source) => (sources.has(source) ? first : second).sourceText(source),
    errorsAndEvents() {
      const [left, right] = [first.errorsAndEvents(), second.errorsAndEvents()]
      return { errors: union(left.errors, right.errors), events: union(left.events, right.events) }
    },
    details: (contract) => (added.has(contract) ? second : first).details(contract),
  }
}
