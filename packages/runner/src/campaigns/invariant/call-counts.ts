import type { FunctionCounts } from '../../results/results.ts'

/** The table of calls. As in forge, overloads and instances of one contract share a row. */
export class CallCounts {
  private readonly rows = new Map<string, FunctionCounts>()

  row(contract: string, name: string): FunctionCounts {
    const key = `${contract}.${name}`
    const row = this.rows.get(key) ?? { contract, name, calls: 0, reverts: 0, discards: 0 }
    this.rows.set(key, row)
    return row
  }

  addAll(rows: readonly FunctionCounts[]): void {
    for (const added of rows) {
      const row = this.row(added.contract, added.name)
      for (const column of ['calls', 'reverts', 'discards'] as const) row[column] += added[column]
    }
  }

  /** Whether there were calls, and all reverted or were discarded. */
  get haveAllFailed(): boolean {
    const rows = this.list()
    return (
      rows.length > 0 && rows.every(({ calls, reverts, discards }) => calls === reverts + discards)
    )
  }

  list(): FunctionCounts[] {
    const sorted = [...this.rows].sort(([left], [right]) => (left < right ? -1 : 1))
    return sorted.map(([, row]) => row).filter(({ calls }) => calls > 0)
  }
}
