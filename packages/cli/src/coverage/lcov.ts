import type { FileCoverage } from '#analysis'
import { printable } from '#project'
import { type Total, totalsOf } from './totals.ts'

/** How many items were found and hit, as in `LF` and `LH`. */
function sums(kind: string, { total, hit }: Total): string[] {
  return [`${kind}F:${total}`, `${kind}H:${hit}`]
}

function record(file: FileCoverage): string[] {
  const { source, lines, functions, branches } = file
  const [ofLines, , ofBranches, ofFunctions] = totalsOf([file]) as [Total, Total, Total, Total]
  return [
    'TN:',
    `SF:${printable(source)}`,
    ...functions.map(({ line, name }) => `FN:${line},${name}`),
    ...functions.map(({ hits, name }) => `FNDA:${hits ?? 0},${name}`),
    ...sums('FN', ofFunctions),
    ...branches.flatMap(({ line, ways }, block) => {
      // A dash stands for a branch that was never reached.
      const isReached = ways.some((hits) => hits !== 0)
      return ways.map((hits = 0, way) => `BRDA:${line},${block},${way},${isReached ? hits : '-'}`)
    }),
    ...sums('BR', ofBranches),
    ...lines.map(({ line, hits = 0 }) => `DA:${line},${hits}`),
    ...sums('L', ofLines),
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
