import type { FileCoverage, HitCount } from '#analysis'
import { printable } from '#project'
import { totalOf } from './totals.ts'

function sums(found: string, hit: string, counts: readonly HitCount[]): string[] {
  const total = totalOf(counts)
  return [`${found}:${total.total}`, `${hit}:${total.hit}`]
}

function record({ source, lines, functions, branches }: FileCoverage): string[] {
  return [
    'TN:',
    `SF:${printable(source)}`,
    ...functions.map(({ line, name }) => `FN:${line},${name}`),
    ...functions.map(({ hits, name }) => `FNDA:${hits ?? 0},${name}`),
    ...sums(
      'FNF',
      'FNH',
      functions.map(({ hits }) => hits),
    ),
    ...branches.flatMap(({ line, ways }, block) => {
      // A dash stands for a branch that was never reached.
      const isReached = ways.some((hits) => hits !== 0)
      return ways.map((hits = 0, way) => `BRDA:${line},${block},${way},${isReached ? hits : '-'}`)
    }),
    ...sums(
      'BRF',
      'BRH',
      branches.flatMap(({ ways }) => ways),
    ),
    ...lines.map(({ line, hits = 0 }) => `DA:${line},${hits}`),
    ...sums(
      'LF',
      'LH',
      lines.map(({ hits }) => hits),
    ),
    'end_of_record',
  ]
}

/** An LCOV tracefile. The format has no word for "undecided", so those items have no hits. */
export function lcov(files: readonly FileCoverage[]): string {
  return files
    .flatMap(record)
    .map((line) => `${line}\n`)
    .join('')
}
