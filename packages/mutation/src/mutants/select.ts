import { existsSync } from 'node:fs'
import { relative, resolve, sep } from 'node:path'
import { globMatcher, isInside, lineFinder, ProjectError, syntaxTrees } from '#compiler'
import { isDependency, isTestFile, patternMatcher } from '#project'
import type { Project, Shard } from '#runner'
import { changedLines } from './changed-lines.ts'
import { excludedLines } from './exclusions.ts'
import { findMutants } from './find.ts'
import type { Mutant, Texts } from './mutant.ts'

export interface Scope {
  /** Files and folders, from the working folder or else the root. By default, all of `src`. */
  paths?: readonly string[]
  /** A glob for the files. */
  pathPattern?: string
  /** A regular expression for the names of the contracts. */
  contractPattern?: string
  /** A git ref. Only lines that have changed since then are mutated. */
  since?: string
  shard?: Shard
}

export interface Selection {
  texts: Texts
  mutants: Mutant[]
  /** Those of them that a comment excludes. */
  excluded: ReadonlySet<Mutant>
}

function selectSources({ config, build }: Project, { paths = [], pathPattern }: Scope): string[] {
  const { root, src } = config
  const sources = build.sources.filter((source) => source.endsWith('.sol'))
  // Some projects keep their tests and mocks in `src/test`.
  const isProductIn = (folder: string, source: string): boolean =>
    isInside(folder, resolve(root, source)) &&
    !isTestFile(config, source) &&
    !source.endsWith('.s.sol') &&
    (!isDependency(config, source) || isDependency(config, relative(root, folder))) &&
    !relative(folder, resolve(root, source))
      .split(sep)
      .some((name) => name === 'test' || name === 'tests')

  const chosen = (paths.length > 0 ? paths : [src]).flatMap((given) => {
    const path = [resolve(given), resolve(root, given)].find(
      (place) => existsSync(place) && sources.some((one) => isInside(place, resolve(root, one))),
    )
    const found = sources.filter(
      (source) => path && (resolve(root, source) === path || isProductIn(path, source)),
    )
    if (found.length > 0) return found
    throw new ProjectError(
      `there is nothing to mutate in ${given}. Give --mutate a Solidity file of the project, or a ` +
        'folder that has one other than tests.',
    )
  })
  const matches = pathPattern === undefined ? () => true : globMatcher(pathPattern, root)
  const matching = [...new Set(chosen)].filter((one) => matches(one) || matches(resolve(root, one)))
  if (matching.length > 0) return matching.sort()
  throw new ProjectError(`no source to mutate matches --mutate-path ${pathPattern}`)
}

export async function selectMutants(project: Project, scope: Scope): Promise<Selection> {
  const { config } = project
  const { contractPattern, since, shard } = scope
  const isNamed = contractPattern === undefined ? undefined : patternMatcher(contractPattern)
  const sources = selectSources(project, scope)
  const changed = since === undefined ? undefined : changedLines(config.root, since, sources)
  const trees = await syntaxTrees(
    config,
    sources.filter((source) => changed?.has(source) ?? true),
  )

  const excluded = new Set<Mutant>()
  const all = trees.flatMap((tree) => {
    const lineAt = lineFinder(tree.text)
    const skipped = excludedLines(tree.source, tree.text)
    return findMutants(tree).filter((mutant) => {
      const [first, last] = [lineAt(mutant.start), lineAt(mutant.end - 1)]
      const lines = Array.from({ length: last - first + 1 }, (_, index) => first + index)
      if (skipped.has(first)) excluded.add(mutant)
      return lines.some(changed?.get(tree.source) ?? Boolean)
    })
  })
  const named = all.filter(({ contract }) => !isNamed || (contract && isNamed(contract)))
  if (isNamed && !changed && named.length === 0) {
    throw new ProjectError(`no contract with code matches --mutate-contract ${contractPattern}`)
  }
  return {
    texts: new Map(trees.map(({ source, text }) => [source, text])),
    mutants: named.filter((_, place) => !shard || place % shard.count === shard.index - 1),
    excluded,
  }
}
