import { copyWord } from './words.ts'

/** What an entry is about, and so what undoing it does. */
export const Change = {
  /** Puts the entry's word back in storage row `subject`. */
  Slot: 0,
  /** Makes storage row `subject` cold. */
  SlotWarmed: 1,
  /** Puts the entry's word back in row `subject` of the transient table in its payload. */
  TransientSlot: 2,
  /** Puts back the flags of account `subject`, from the word's first limb. */
  Flags: 3,
  /** Takes its payload off the balance, so that a `deal` made since is kept, as in forge. */
  BalanceRaised: 4,
  /** Takes its payload off the nonce, likewise. */
  NonceRaised: 5,
  /** Puts back the code in its payload. */
  Code: 6,
  /** Puts back all the account's values, from its payload. */
  Account: 7,
} as const

export const KIND = 0
export const SUBJECT = 1
export const WORD = 2
const ENTRY_SIZE = 10

/** A stack of changes, in one typed array so that a storage write allocates nothing. */
export class UndoLog {
  cells = new Int32Array(256 * ENTRY_SIZE)
  /** The index of the cell after the last entry. */
  end = 0
  /** One for each entry of a kind that has a payload, in the same order. */
  payloads: unknown[] = []

  /** Returns the index of the new entry. */
  push(kind: number, subject: number): number {
    if (this.end === this.cells.length) {
      const cells = new Int32Array(this.cells.length * 2 + ENTRY_SIZE)
      cells.set(this.cells)
      this.cells = cells
    }
    const entry = this.end
    this.end += ENTRY_SIZE
    this.cells[entry + KIND] = kind
    this.cells[entry + SUBJECT] = subject
    return entry
  }

  pushWord(kind: number, subject: number, limbs: Int32Array, at: number): void {
    const entry = this.push(kind, subject)
    copyWord(limbs, at, this.cells, entry + WORD)
  }

  pushPayload(kind: number, subject: number, payload: unknown): void {
    this.push(kind, subject)
    this.payloads.push(payload)
  }

  /** Removes the last entry and returns its index. Its cells stay until the next push. */
  pop(): number {
    this.end -= ENTRY_SIZE
    return this.end
  }

  clear(): void {
    this.end = 0
    if (this.payloads.length > 0) this.payloads = []
  }

  copy(): UndoLog {
    const log = new UndoLog()
    log.cells = this.cells.slice(0, this.end)
    log.end = this.end
    log.payloads = this.payloads.slice()
    return log
  }
}
