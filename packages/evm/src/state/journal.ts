import { ENTRY_SIZE, KIND, UndoLog } from './undo-log.ts'

/** Added to the kind of an entry that counts as part of the one before it. */
export const JOINED = 8

/** A run of entries, on top of the first `belowEnd` cells of another. */
class Segment extends UndoLog {
  /** A saved position needs the cells before this one. */
  pinned = 0
  readonly below: Segment | undefined
  readonly belowEnd: number

  constructor(below?: Segment) {
    super()
    this.below = below
    this.belowEnd = below?.end ?? 0
  }
}

export interface JournalPosition {
  readonly segment: Segment
  readonly end: number
  readonly length: number
}

/**
 * The changes of the running transaction, which a failed frame takes back. Snapshots and forks
 * each keep the journal as it stood, so it branches instead of overwriting what they need.
 */
export class Journal {
  /**
   * The number of entries, which is what a frame's checkpoint is. They count as revm's do, since a
   * frame that has changed forks or restored a snapshot reverts another journal to that number.
   */
  length = 0
  top = new Segment()

  /** The log that takes the next entry. */
  next(): UndoLog {
    if (this.top.end < this.top.pinned) this.top = new Segment(this.top)
    this.length++
    return this.top
  }

  /** Makes the entries since the journal had that length count as one. */
  joinSince(length: number): void {
    const { cells, end } = this.top
    for (let entry = end - ENTRY_SIZE; this.length > length + 1; entry -= ENTRY_SIZE) {
      if (!(cells[entry + KIND]! & JOINED)) this.length--
      cells[entry + KIND]! |= JOINED
    }
  }

  /** Removes the last entry, and returns its index in `top`. */
  pop(): number {
    while (this.top.end === 0) {
      const { below, belowEnd } = this.top
      this.top = below!
      this.top.end = belowEnd
    }
    const entry = this.top.pop()
    if (!(this.top.cells[entry + KIND]! & JOINED)) this.length--
    return entry
  }

  save(): JournalPosition {
    const { top, length } = this
    top.pinned = Math.max(top.pinned, top.end)
    return { segment: top, end: top.end, length }
  }

  load({ segment, end, length }: JournalPosition): void {
    this.top = segment
    this.top.end = end
    this.length = length
  }

  clear(): void {
    if (this.top.pinned > 0 || this.top.below) this.top = new Segment()
    const { payloads } = this.top
    while (payloads.length > 0) payloads.pop()
    this.top.end = 0
    this.length = 0
  }
}
