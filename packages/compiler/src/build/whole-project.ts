// The numbers of dynamic linking are those of a clean `forge test`, whatever is filtered out or cached.

import { type Numbering, numberContracts, testsAmong } from '../dynamic-linking/numbering.ts'
import { ProjectError } from '../errors.ts'
import { isInside } from '../files.ts'
import { type Group, groupEntries } from '../solc/choose.ts'
import { installedCompilers } from '../solc/installed.ts'
import { type Graph, graphOf, type Source, scanSources } from '../sources/graph.ts'
import { rememberingReader } from '../sources/reader.ts'
import type { Request } from './request.ts'

/** What forge compiles for a run without filters, which leaves scripts out. */
export function wholeProject({ config, remappings, directory }: Request): Graph {
  const { entries } = scanSources(config, remappings, rememberingReader(directory).read, {})
  return graphOf(
    entries.filter(({ path }) => isInside(config.src, path) || isInside(config.test, path)),
  )
}

/** forge counts anew for each compiler and profile. */
export async function numberGroups(
  request: Request,
  groups: readonly Group[],
): Promise<Map<Group, Numbering>> {
  const { config, profiles, pinned } = request
  const testsOf = (group?: Group): Source[] =>
    testsAmong(config, graphOf(group?.entries ?? []).sources)
  if (!config.dynamicTestLinking || groups.every((group) => testsOf(group).length === 0)) {
    return new Map()
  }
  const compilers = { pinned, installed: installedCompilers(config.root) }
  const whole = await groupEntries(
    config,
    wholeProject(request).entries,
    profiles,
    compilers,
  ).catch((error) => {
    // A file that no compiler suits must not stop a run that leaves it out.
    if (error instanceof ProjectError) return []
    throw error
  })
  return new Map(
    groups.map((group) => {
      const counterpart = whole.find(
        ({ compiler, profile, language }) =>
          compiler.version === group.compiler.version &&
          profile === group.profile &&
          language === group.language,
      )
      return [group, numberContracts(testsOf(group), testsOf(counterpart))]
    }),
  )
}
