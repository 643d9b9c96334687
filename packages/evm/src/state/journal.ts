import { JOURNAL_LENGTH, JOURNAL_TOP } from './protocol.ts'
import type { Records } from './records.ts'

export interface JournalPosition {
  readonly top: number
  readonly length: number
}

/** The host's view of the changes of the running transaction: see assembly/state/journal.ts. */
export class Journal {
  private readonly records: Records

  constructor(records: Records) {
    this.records = records
  }

  get length(): number {
    return this.records.cell(JOURNAL_LENGTH)
  }

  save(): JournalPosition {
    this.records.core.pinJournal()
    return { top: this.records.cell(JOURNAL_TOP), length: this.length }
  }

  load({ top, length }: JournalPosition): void {
    this.records.core.loadJournal(top, length)
  }
}
