import { type FunctionCounts, type Measurement, splitSuiteId } from '#runner'
import { renderTable } from '../table.ts'

/** How often an invariant campaign called each function, and what came of it. */
export function callTableLines(measurement: Measurement): string[] {
  if (measurement.kind !== 'invariant' || !measurement.functions?.length) return []
  const rows = measurement.functions.map(({ contract, name, calls, reverts, discards }) =>
    [splitSuiteId(contract).name, name, calls, reverts, discards].map(String),
  )
  return ['', renderTable(['Contract', 'Selector', 'Calls', 'Reverts', 'Discards'], rows), '']
}

/** The `metrics` of `forge test --json`. */
export function callTableJson(functions: readonly FunctionCounts[] = []): object {
  return Object.fromEntries(
    functions.map(({ contract, name, calls, reverts, discards }) => [
      `${contract}.${name}`,
      { calls, reverts, discards },
    ]),
  )
}
