// forge numbers the contracts that it compiles together, and names its helpers by those numbers.

import type { Config } from '../config/settings.ts'
import { isInside } from '../files.ts'
import type { Source } from '../sources/graph.ts'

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

export function numberContracts(tests: readonly Source[]): Numbering {
  let count = 0
  return new Map(
    importsFirst(tests).map(({ name, file }) => {
      const first = count
      count += file.contracts.length
      return [name, first]
    }),
  )
}

/** A `try new` adds a public function, whose name decides what the others pay to be dispatched. */
export function mayDependOnNumber(text: string): boolean {
  return /\btry\s+new\b/.test(text)
}
