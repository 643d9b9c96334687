import { type Account, type AccountValues, LOADED } from './account.ts'
import { IS_LISTED, ORIGINAL, STAMP, STATUS, STORED, Tables, VALUE } from './tables.ts'
import { ENTRY_SIZE, KIND, SUBJECT, UndoLog, WORD } from './undo-log.ts'
import { copyWord } from './words.ts'

/**
 * The entries that make up the image of a record. One that is outside the working set needs only
 * its stored value. The kind of a row's entry also holds its status.
 */
const Image = { Account: 0, LoadedAccount: 1, Value: 2, Original: 3, Row: 4 } as const
const STATUS_SHIFT = 3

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
  redo: UndoLog | undefined = undefined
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
export class Timeline extends Tables {
  /** All of the working set, and perhaps records that have left it. */
  protected readonly listedAccounts: Account[] = []
  protected readonly listedRows: number[] = []
  protected serial = 0
  private readonly log = new UndoLog()
  private latest = new Point(undefined, 0)
  private lastEpoch = 0

  /** Must come before any change to an account. */
  editAccount(account: Account): void {
    if (account.stamp < this.latest.epoch) {
      account.stamp = this.latest.epoch
      this.saveAccount(this.log, account)
    }
    this.listAccount(account)
  }

  /** Must come before any change to a storage row. */
  editRow(row: number): void {
    const { cells } = this.slots
    if (cells[row + STAMP]! < this.latest.epoch) {
      cells[row + STAMP] = this.latest.epoch
      this.saveRow(this.log, row)
    }
    this.listRow(row)
  }

  protected hold(): Point {
    if (this.log.end > this.latest.end || !this.latest.parent) {
      this.latest.holders++
      this.arriveAt(new Point(this.latest, ++this.serial))
    }
    this.latest.holders++
    return this.latest
  }

  protected letGo(point: Point): void {
    if (--point.holders > 0 || point !== this.latest) return
    this.latest = point.parent!
    this.latest.holders--
  }

  protected travel(target: Point, { lastNeeded = Infinity, spares }: Travel): void {
    if (target === this.latest && !spares) {
      this.undoTo(target)
      return
    }
    const { log } = this
    const ahead: Point[] = []
    let junction = target
    for (; !junction.leadsToPresent; junction = junction.parent!) {
      if (!junction.redo) throw new Error('this snapshot was taken in a call that has been undone')
      ahead.push(junction)
    }
    const spared = new UndoLog()
    if (spares) {
      for (const { redo } of ahead) this.saveNamed(spared, redo!, 0, redo!.end, spares)
      this.saveNamed(spared, log, junction.end, log.end, spares)
    }
    for (let left = this.latest; left !== junction; left = left.parent!) {
      left.leadsToPresent = false
      if (left.serial > lastNeeded) continue
      this.undoTo(left)
      left.redo = new UndoLog()
      this.saveNamed(left.redo, log, left.parent!.end, left.end)
    }
    this.undoTo(junction)
    for (const point of ahead.reverse()) {
      this.apply(point.redo!)
      this.arriveAt(point)
    }
    this.apply(spared)
  }

  private arriveAt(point: Point): void {
    point.end = this.log.end
    point.epoch = ++this.lastEpoch
    point.leadsToPresent = true
    point.redo = undefined
    this.latest = point
  }

  private undoTo(point: Point): void {
    const { log } = this
    while (log.end > point.end) {
      const entry = log.pop()
      this.write(log, entry)
      if (log.cells[entry + KIND]! <= Image.LoadedAccount) log.payloads.pop()
    }
    this.latest = point
    // Writing an image clears its stamp, so none is higher than this now.
    this.lastEpoch = point.epoch
  }

  /** Writes images as a change that can itself be undone. */
  private apply(images: UndoLog): void {
    this.saveNamed(this.log, images, 0, images.end)
    for (let entry = images.end - ENTRY_SIZE; entry >= 0; entry -= ENTRY_SIZE) {
      this.write(images, entry)
    }
  }

  /** Saves, as they are now, the records that a stretch of `source` names. */
  private saveNamed(
    into: UndoLog,
    source: UndoLog,
    start: number,
    end: number,
    accepts?: (account: Account) => boolean,
  ): void {
    for (let entry = start; entry < end; entry += ENTRY_SIZE) {
      const kind = source.cells[entry + KIND]!
      const subject = source.cells[entry + SUBJECT]!
      if (kind === Image.Account) {
        const account = this.accounts[subject]!
        if (!accepts || accepts(account)) this.saveAccount(into, account)
      } else if (kind >= Image.Row) {
        const owner = this.ownerOf(subject)
        if (!accepts || (owner && accepts(owner))) this.saveRow(into, subject)
      }
    }
  }

  private saveAccount(log: UndoLog, account: Account): void {
    const { index, flags, stored } = account
    if (flags & LOADED) log.pushPayload(Image.LoadedAccount, index, account.values())
    log.pushPayload(Image.Account, index, stored)
  }

  private saveRow(log: UndoLog, row: number): void {
    const { cells } = this.slots
    const status = cells[row + STATUS]!
    if (status & LOADED) {
      log.pushWord(Image.Value, row, cells, row + VALUE)
      log.pushWord(Image.Original, row, cells, row + ORIGINAL)
    }
    log.pushWord(Image.Row | (status << STATUS_SHIFT), row, cells, row + STORED)
  }

  /** The entries of an image are written last to first. */
  private write(log: UndoLog, entry: number): void {
    const { cells } = this.slots
    const kind = log.cells[entry + KIND]!
    const subject = log.cells[entry + SUBJECT]!
    switch (kind) {
      case Image.Account:
        this.accounts[subject]!.reset(log.payloadOf<AccountValues | undefined>(entry))
        this.accounts[subject]!.stamp = 0
        break
      case Image.LoadedAccount:
        this.accounts[subject]!.assign(log.payloadOf<AccountValues>(entry))
        this.listAccount(this.accounts[subject]!)
        break
      case Image.Value:
        copyWord(log.cells, entry + WORD, cells, subject + VALUE)
        this.listRow(subject)
        break
      case Image.Original:
        copyWord(log.cells, entry + WORD, cells, subject + ORIGINAL)
        break
      default:
        copyWord(log.cells, entry + WORD, cells, subject + STORED)
        copyWord(log.cells, entry + WORD, cells, subject + VALUE)
        cells[subject + STATUS] = kind >> STATUS_SHIFT
        cells[subject + STAMP] = 0
    }
  }

  private listAccount(account: Account): void {
    if (account.isListed) return
    account.isListed = true
    this.listedAccounts.push(account)
  }

  private listRow(row: number): void {
    const { cells } = this.slots
    if (cells[row + IS_LISTED] === 1) return
    cells[row + IS_LISTED] = 1
    this.listedRows.push(row)
  }
}
