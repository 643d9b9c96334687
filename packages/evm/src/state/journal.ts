import { UndoLog } from './undo-log.ts'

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
  /** The number of entries, which is what a frame's checkpoint is. */
  length = 0
  top = new Segment()

  /** The log that takes the next entry. */
  next(): UndoLog {
    if (this.top.end < this.top.pinned) this.top = new Segment(this.top)
    this.length++
    return this.top
  }

  /** Removes the last entry, and returns its index in `top`. */
  pop(): number {
    while (this.top.end === 0) {
      const { below, belowEnd } = this.top
      this.top = below!
      this.top.end = belowEnd
    }
    this.length--
    return this.top.pop()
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
