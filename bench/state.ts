// What a provider transaction, a fixture restore and a snapshot cost as the state and the chain grow.

import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { median } from './measure.ts'

const OPERATIONS = ['transaction', 'restore', 'snapshot'] as const
type Figures = Record<(typeof OPERATIONS)[number] | 'megabytes', number>

const CASES = {
  '2,000 to 200,000 slots': [
    [2000, 20_000],
    [200_000, 20_000],
  ],
  '2,000 to 20,000 of each': [
    [2000, 2000],
    [2000, 20_000],
  ],
} as const

function probe(size: readonly number[]): Figures {
  const args = ['--import=tsx', join(import.meta.dirname, 'state-probe.ts'), ...size.map(String)]
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }))
}

export function stateRows(pairs: number): Record<string, object> {
  const rows: Record<string, object> = {}
  for (const [name, [small, large]] of Object.entries(CASES)) {
    const runs = Array.from({ length: pairs }, () => [probe(small), probe(large)] as const)
    const range = (key: keyof Figures): string =>
      [0, 1].map((side) => median(runs.map((run) => run[side]?.[key] ?? 0)).toFixed(0)).join(' to ')
    for (const operation of OPERATIONS) {
      const ratio = median(runs.map(([before, after]) => after[operation] / before[operation]))
      rows[`${operation}, ${name}`] = { 'µs each': range(operation), ratio: ratio.toFixed(2) }
    }
    rows[`200 transactions, ${name}`] = { MB: range('megabytes') }
  }
  return rows
}
