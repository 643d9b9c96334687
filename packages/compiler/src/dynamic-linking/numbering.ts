// forge numbers the contracts that it compiles together, and names its helpers by those numbers.

import type { Config } from '../config/settings.ts'
import { isInside } from '../files.ts'
import { type Source, withImports } from '../sources/graph.ts'

/** The number of the first contract of each source, by its name. */
export type Numbering = ReadonlyMap<string, number>

export function testsAmong(config: Config, sources: readonly Source[]): Source[] {
  return sources.filter(({ path }) => isInside(config.test, path) || isInside(config.script, path))
}

/** Imports come before their importers. */
export function importsFirst(roots: readonly Source[], seen = new Set<Source>()): Source[] {
  return roots.flatMap((source) =>
    seen.has(source) ? [] : [...importsFirst(source.imports, seen.add(source)), source],
  )
}

/** Numbers what the tests reach. Those of `before` keep their numbers, and the others follow them. */
export function numberContracts(
  tests: readonly Source[],
  before: readonly Source[] = [],
): Numbering {
  const numbering = new Map<string, number>()
  let count = 0
  for (const { name, file } of [...importsFirst(before), ...importsFirst(tests)]) {
    if (numbering.has(name)) continue
    numbering.set(name, count)
    count += file.contracts.length
  }
  return numbering
}

/**
 * The tests whose gas may depend on the numbers. A `try new` adds a public function, whose name decides
 * what the others pay to be dispatched. And a contract that is not linked ends in a hash of its rewritten
 * sources, whose zero bytes an isolated creation pays less for.
 */
export function dependingOnNumbers(config: Config, sources: readonly Source[]): Set<Source> {
  if (!config.dynamicTestLinking) return new Set()
  // An alias may stand for any contract, or for a file that has it.
  const aliases = sources.flatMap(({ file }) => file.aliases)
  const namesIn = (some: readonly Source[]): Set<string> =>
    new Set([...aliases, ...some.flatMap(({ file }) => file.contracts.map(({ name }) => name))])
  const embedding = (names: ReadonlySet<string>): Source[] =>
    tests.filter(({ file }) => file.embedded.some((name) => names.has(name)))

  const tests = testsAmong(config, sources)
  const attempting = tests.filter(({ file }) => file.hasTryNew)
  if (config.bytecodeHash === 'none') return new Set(attempting)
  const rewritten = new Set(
    embedding(namesIn(sources.filter(({ path }) => isInside(config.src, path)))),
  )
  const hashed = tests.filter((test) => withImports([test]).some((part) => rewritten.has(part)))
  const creating = embedding(namesIn(hashed)).filter((test) => hashed.includes(test))
  return new Set([...attempting, ...creating])
}
