import { copyWord } from './words.ts'

export const KIND = 0
export const SUBJECT = 1
export const WORD = 2
export const ENTRY_SIZE = 10

/** A stack of entries, in one typed array so that a storage write allocates nothing. */
export class UndoLog {
  cells = new Int32Array(ENTRY_SIZE)
  /** The index of the cell after the last entry. */
  end = 0
  /** What entries hold other than a word, in their order. */
  readonly payloads: unknown[] = []

  /** Returns the index of the new entry. */
  push(kind: number, subject: number): number {
    if (this.end === this.cells.length) {
      const cells = new Int32Array(Math.max(this.end * 2, 16 * ENTRY_SIZE))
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

  pushNumber(kind: number, subject: number, number: number): void {
    const entry = this.push(kind, subject)
    this.cells[entry + WORD] = number
  }

  pushPayload(kind: number, subject: number, payload: unknown): void {
    this.pushNumber(kind, subject, this.payloads.push(payload) - 1)
  }

  payloadOf<Payload>(entry: number): Payload {
    return this.payloads[this.cells[entry + WORD]!] as Payload
  }

  /** Removes the last entry and returns its index. Its cells stay until the next push. */
  pop(): number {
    this.end -= ENTRY_SIZE
    return this.end
  }
}
