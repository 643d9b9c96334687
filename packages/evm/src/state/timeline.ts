import type { Account } from './account.ts'
import { EPOCH, OPERANDS, UNDO_LOG } from './protocol.ts'
import { IMAGE_CELLS } from './records.ts'
import { Tables } from './tables.ts'

/** A version of all records. */
export class Point {
  readonly parent: Point | undefined
  /** Later points have higher ones. */
  readonly serial: number
  /** The length of the log at this version, while it leads to the present one. */
  end = 0
  /** A record whose stamp is lower has not been saved since. */
  epoch = 0
  leadsToPresent = true
  /** Otherwise, the images that lead to it from its parent. */
  redo: Int32Array | undefined = undefined
  /** Marks, and the points that come from it. */
  holders = 0

  constructor(parent: Point | undefined, serial: number) {
    this.parent = parent
    this.serial = serial
  }
}

export interface Travel {
  /** Points with a higher serial will not be visited again. */
  readonly lastNeeded?: number
  /** The accounts that stay as they are, with their slots. */
  readonly spares?: (account: Account) => boolean
}

/**
 * Records that can go back to an earlier version, and forward again. One undo log holds what each
 * record was before its first change after a point, so a point costs only what changes after it.
 */
export abstract class Timeline extends Tables {
  protected serial = 0
  private latest = new Point(undefined, 0)
  private lastEpoch = 0

  /** Must come before any change to a record. */
  edit(record: number): void {
    this.core.edit(record)
  }

  protected hold(): Point {
    if (this.sizeOf(UNDO_LOG) > this.latest.end || !this.latest.parent) {
      this.latest.holders++
      this.arriveAt(new Point(this.latest, ++this.serial))
    }
    this.latest.holders++
    return this.latest
  }

  protected letGo(point: Point): void {
    if (--point.holders > 0 || point !== this.latest) return
    this.setLatest(point.parent!)
    this.latest.holders--
  }

  protected travel(target: Point, { lastNeeded = Infinity, spares }: Travel): void {
    if (target === this.latest && !spares) {
      this.undoTo(target)
      return
    }
    const ahead: Point[] = []
    let junction = target
    for (; !junction.leadsToPresent; junction = junction.parent!) {
      if (!junction.redo) throw new Error('this snapshot was taken in a call that has been undone')
      ahead.push(junction)
    }
    const spared = spares && this.imagesOfSpared(junction, ahead, spares)
    for (let left = this.latest; left !== junction; left = left.parent!) {
      left.leadsToPresent = false
      if (left.serial > lastNeeded) continue
      this.undoTo(left)
      left.redo = this.imagesOf(this.changedSince(left.parent!))
    }
    this.undoTo(junction)
    for (let point = ahead.pop(); point; point = ahead.pop()) {
      this.apply(point.redo!)
      this.arriveAt(point)
    }
    if (spared) this.apply(spared)
  }

  private imagesOfSpared(
    junction: Point,
    ahead: readonly Point[],
    spares: (account: Account) => boolean,
  ): Int32Array {
    const changed = [...ahead.flatMap(({ redo }) => namedBy(redo!)), ...this.changedSince(junction)]
    return this.imagesOf(
      changed.filter((record) => {
        const owner = this.ownerOf(record)
        return owner && spares(owner)
      }),
    )
  }

  private changedSince({ end }: Point): number[] {
    const start = this.cell(UNDO_LOG)
    return namedBy(this.heap.words, (start + end) >> 2, (start + this.sizeOf(UNDO_LOG)) >> 2)
  }

  private setLatest(point: Point): void {
    this.latest = point
    this.setCell(EPOCH, point.epoch)
  }

  private arriveAt(point: Point): void {
    point.end = this.sizeOf(UNDO_LOG)
    point.epoch = ++this.lastEpoch
    point.leadsToPresent = true
    point.redo = undefined
    this.setLatest(point)
  }

  private undoTo(point: Point): void {
    if (this.sizeOf(UNDO_LOG) > point.end) this.core.undoTo(point.end)
    this.setLatest(point)
    // Writing an image clears its stamp, so none is higher than this now.
    this.lastEpoch = point.epoch
  }

  private apply(images: Int32Array): void {
    for (let end = images.length; end > 0; end -= IMAGE_CELLS) {
      this.heap.words.set(images.subarray(end - IMAGE_CELLS, end), OPERANDS >> 2)
      this.core.overwrite(OPERANDS)
    }
  }
}

function namedBy(images: Int32Array, start = 0, end = images.length): number[] {
  const records: number[] = []
  for (let at = start; at < end; at += IMAGE_CELLS) records.push(images[at]!)
  return records
}
