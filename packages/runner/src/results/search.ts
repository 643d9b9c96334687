// What an invariant campaign tells about its harness.

import type { FunctionCounts, SearchReport } from './results.ts'

const BOTH_WAYS = 3

export function hasAlwaysReverted({ calls, reverts, discards }: FunctionCounts): boolean {
  return reverts > 0 && calls === reverts + discards
}

export function countBranches({ branches }: SearchReport): number {
  return [...branches.values()].reduce((count, ways) => count + (ways === BOTH_WAYS ? 2 : 1), 0)
}

/** The `path:line` of each condition that was reached and always went the same way, in order. */
export function unturnedConditions({ conditions }: SearchReport): string[] {
  const places = [...conditions].flatMap(([key, ways]) =>
    ways === BOTH_WAYS ? [] : key.replace(/( \d+){2}$/, ''),
  )
  const padded = (place: string): string => place.replace(/\d+$/, (line) => line.padStart(9, '0'))
  return [...new Set(places)].sort((left, right) => (padded(left) < padded(right) ? -1 : 1))
}

function mergeWays(maps: readonly ReadonlyMap<string, number>[]): Map<string, number> {
  const merged = new Map<string, number>()
  for (const [key, ways] of maps.flatMap((map) => [...map]))
    merged.set(key, ways | (merged.get(key) ?? 0))
  return merged
}

/** The report on a campaign from those on its parts. */
export function mergeSearches(reports: readonly SearchReport[]): SearchReport | undefined {
  return (
    reports[0] && {
      tests: reports[0].tests,
      corpusSize: Math.max(...reports.map(({ corpusSize }) => corpusSize)),
      branches: mergeWays(reports.map(({ branches }) => branches)),
      conditions: mergeWays(reports.map(({ conditions }) => conditions)),
    }
  )
}
