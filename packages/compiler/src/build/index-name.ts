import { dependingOnNumbers } from '../dynamic-linking/numbering.ts'
import { digest } from '../files.ts'
import { installedStamp } from '../solc/installed.ts'
import type { Graph } from '../sources/graph.ts'
import type { Request } from './request.ts'
import { wholeProject } from './whole-project.ts'

/** All that decides the numbers of dynamic linking, in files that a filter leaves out as well. */
function layoutOf({ sources }: Graph): unknown[] {
  return sources.map(({ name, file, imports }) => [
    name,
    file.contracts.length,
    file.pragmas,
    imports.map((imported) => imported.name),
  ])
}

/** The name under which the index of this build is stored. */
export function indexName(request: Request, { entries, sources }: Graph): string {
  const { config, options, pinned } = request
  const compilers = pinned ?? installedStamp(config.root)
  const { rewrite } = options
  // Builds of different entries or rewrites do not supersede each other.
  const slot = [...(options.entries ?? []), ...(rewrite ? [rewrite.id] : [])]
  return `index${slot.length > 0 ? digest(slot) : ''}.${digest([
    compilers,
    request.profiles,
    request.outputs,
    request.toleratedWarnings,
    [...(rewrite ? [rewrite.version] : []), ...request.linking],
    config.compilationRestrictions,
    config.extraOutputFiles,
    entries.map(({ name }) => name),
    sources.map(({ name, path, file }) => [name, path, file.hash]),
    ...(dependingOnNumbers(config, sources).size > 0 ? layoutOf(wholeProject(request)) : []),
  ])}`
}
