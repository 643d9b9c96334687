import { type Action, outlineOf } from '#fuzz'
import type { FunctionCounts } from '../../results/results.ts'
import { hasAlwaysReverted } from '../../results/search.ts'

/** Decoding a reason costs more than a call, and so many tell which is the commonest. */
const SAMPLED_REVERTS = 200

/** The table of calls. As in forge, overloads and instances of one contract share a row. */
export class CallCounts {
  private readonly rows = new Map<string, FunctionCounts>()
  private readonly rowsByAction = new WeakMap<Action, FunctionCounts>()
  private readonly reasons = new Map<FunctionCounts, Map<string, string[]>>()

  of(action: Action): FunctionCounts {
    let row = this.rowsByAction.get(action)
    if (!row) {
      row = this.row(action.target.contract.id, action.target.method.abi.name)
      this.rowsByAction.set(action, row)
    }
    return row
  }

  /** The call itself must have been counted. */
  addRevert(row: FunctionCounts, describe: () => string | undefined): void {
    if (++row.reverts > SAMPLED_REVERTS || !hasAlwaysReverted(row)) return
    const reason = describe()
    if (reason === undefined) return
    const byOutline = this.reasons.get(row) ?? new Map<string, string[]>()
    const alike = [...(byOutline.get(outlineOf(reason)) ?? []), reason]
    this.reasons.set(row, byOutline.set(outlineOf(reason), alike))
    if ([...byOutline.values()].every(({ length }) => length <= alike.length))
      row.commonestReason = alike[0]
  }

  addAll(rows: readonly FunctionCounts[]): void {
    for (const added of rows) {
      const row = this.row(added.contract, added.name)
      for (const column of ['calls', 'reverts', 'discards'] as const) row[column] += added[column]
      row.commonestReason ??= added.commonestReason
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
    return [...this.rows].sort(([left], [right]) => (left < right ? -1 : 1)).map(([, row]) => row)
  }

  private row(contract: string, name: string): FunctionCounts {
    const key = `${contract}.${name}`
    const row = this.rows.get(key) ?? { contract, name, calls: 0, reverts: 0, discards: 0 }
    this.rows.set(key, row)
    return row
  }
}
