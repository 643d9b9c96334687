import { printable } from '#project'
import {
  countBranches,
  type FunctionCounts,
  hasAlwaysReverted,
  type Measurement,
  splitSuiteId,
  unturnedConditions,
} from '#runner'
import { counted } from '../terminal.ts'

const MAX_CONDITIONS = 20

function nameOf({ contract, name }: FunctionCounts): string {
  return `${splitSuiteId(contract).name}.${name}`
}

/** What an invariant campaign could not get past, which is where a harness needs mending. */
export function searchLines(measurement: Measurement): string[] {
  if (measurement.kind !== 'invariant' || !measurement.search) return []
  const reverting = (measurement.functions ?? []).filter(hasAlwaysReverted)
  const conditions = unturnedConditions(measurement.search)
  const hidden = conditions.splice(MAX_CONDITIONS).length
  const list = (title: string, items: string[]): string[] =>
    items.length > 0 ? [title, ...items.map((item) => `  ${printable(item)}`), ''] : []
  return [
    ...list(
      'Functions that always reverted, with their commonest reason:',
      reverting.map((row) => `${nameOf(row)}: ${row.commonestReason}`),
    ),
    ...list('Conditions that were reached and never turned:', [
      ...conditions,
      ...(hidden > 0 ? [`and ${counted(hidden, 'other')}, which --json lists`] : []),
    ]),
  ]
}

/** The `search` of an invariant test in `--json`. */
export function searchJson(measurement: Measurement): object | undefined {
  if (measurement.kind !== 'invariant' || !measurement.search) return undefined
  const { search, functions = [] } = measurement
  return {
    tests: search.tests,
    branches: countBranches(search),
    corpus_size: search.corpusSize,
    always_reverted: functions
      .filter(hasAlwaysReverted)
      .map((row) => ({ function: nameOf(row), reason: row.commonestReason })),
    never_turned: unturnedConditions(search),
  }
}
