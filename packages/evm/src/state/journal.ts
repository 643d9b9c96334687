import { JOURNAL_LENGTH, JOURNAL_TOP } from './protocol.ts'
import type { Records } from './records.ts'
import { writeWord } from './words.ts'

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

  add(kind: number, subject: number, word: bigint): void {
    const { records } = this
    const at = records.core.addEntry(kind, records.addressOf(subject)) >> 2
    writeWord(records.heap.words, at, word < 0n ? BigInt.asUintN(256, word) : word)
  }

  save(): JournalPosition {
    this.records.core.pinJournal()
    return { top: this.records.cell(JOURNAL_TOP), length: this.length }
  }

  load({ top, length }: JournalPosition): void {
    this.records.core.loadJournal(top, length)
  }
}
