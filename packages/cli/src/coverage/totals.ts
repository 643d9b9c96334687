import type { FileCoverage, HitCount } from '#analysis'

export const MEASURES = ['Lines', 'Statements', 'Branches', 'Funcs'] as const

/** What cannot be decided is in the total, and does not count as hit. */
export interface Total {
  hit: number
  total: number
  undecided: number
}

function totalOf(counts: readonly HitCount[]): Total {
  const undecided = counts.filter((count) => count === undefined).length
  return { hit: counts.filter(Boolean).length, total: counts.length, undecided }
}

/** One total for each of the MEASURES. */
export function totalsOf(files: readonly FileCoverage[]): Total[] {
  const hitsOf = (items: readonly { hits: HitCount }[]): HitCount[] => items.map(({ hits }) => hits)
  return [
    files.flatMap(({ lines }) => hitsOf(lines)),
    files.flatMap(({ statements }) => hitsOf(statements)),
    files.flatMap(({ branches }) => branches.flatMap(({ ways }) => ways)),
    files.flatMap(({ functions }) => hitsOf(functions)),
  ].map(totalOf)
}

/** Rounded down, so that only full coverage reads 100%. */
export function describeTotal({ hit, total }: Total): string {
  const percentage = total === 0 ? 100 : Math.floor((hit * 10_000) / total) / 100
  return `${percentage.toFixed(2)}% (${hit}/${total})`
}

export function gradeOf({ hit, total }: Total): 'none' | 'low' | 'medium' | 'high' {
  if (total === 0) return 'none'
  return hit / total < 0.5 ? 'low' : hit / total < 0.75 ? 'medium' : 'high'
}

export const UNDECIDED_REASON =
  'a test that entered their function ran out of gas, or took another course when replayed without the optimizer'
