import { copyWord, equalWords } from './words.ts'

const INITIAL_ROWS = 64

// The first columns of a row. Those from FIRST_FREE_COLUMN on belong to the table's user.
const KEY = 0
export const OWNER = 8
const NEXT_IN_BUCKET = 9
export const FIRST_FREE_COLUMN = 10

export const NO_ROW = -1

/**
 * A hash table from an owner's number and a 256-bit key to a row of 32-bit cells. A row is known
 * by the index of its first cell, which never changes. Only the newest rows can be removed.
 */
export class WordTable {
  /** Replaced when the table grows. */
  cells: Int32Array
  /** The index that the next row gets. */
  end = 0
  readonly rowSize: number
  private buckets = new Int32Array(INITIAL_ROWS).fill(NO_ROW)

  constructor(rowSize: number) {
    this.rowSize = rowSize
    this.cells = new Int32Array(INITIAL_ROWS * rowSize)
  }

  find(owner: number, key: Int32Array, keyAt: number): number {
    const { cells } = this
    let row = this.buckets[this.bucketOf(owner, key, keyAt)]!
    while (row !== NO_ROW) {
      if (cells[row + OWNER] === owner && equalWords(cells, row + KEY, key, keyAt)) break
      row = cells[row + NEXT_IN_BUCKET]!
    }
    return row
  }

  /** Adds a row of zeros for a key that is not in the table. */
  add(owner: number, key: Int32Array, keyAt: number): number {
    if (this.end === this.cells.length) this.grow()
    const { cells, end: row } = this
    this.end += this.rowSize
    copyWord(key, keyAt, cells, row + KEY)
    cells[row + OWNER] = owner
    for (let cell = row + FIRST_FREE_COLUMN; cell < this.end; cell++) cells[cell] = 0
    this.link(row)
    return row
  }

  /** Removes the rows from `end` on. */
  truncate(end: number): void {
    while (this.end > end) {
      this.end -= this.rowSize
      // The newest row is always first in its bucket.
      this.buckets[this.bucketOfRow(this.end)] = this.cells[this.end + NEXT_IN_BUCKET]!
    }
  }

  private link(row: number): void {
    const bucket = this.bucketOfRow(row)
    this.cells[row + NEXT_IN_BUCKET] = this.buckets[bucket]!
    this.buckets[bucket] = row
  }

  private grow(): void {
    const cells = new Int32Array(this.cells.length * 2)
    cells.set(this.cells)
    this.cells = cells
    this.buckets = new Int32Array(this.buckets.length * 2).fill(NO_ROW)
    for (let row = 0; row < this.end; row += this.rowSize) this.link(row)
  }

  private bucketOfRow(row: number): number {
    return this.bucketOf(this.cells[row + OWNER]!, this.cells, row + KEY)
  }

  private bucketOf(owner: number, key: Int32Array, keyAt: number): number {
    const low = Math.imul(key[keyAt]! ^ key[keyAt + 5]!, 0x9e3779b1)
    const mixed =
      low +
      Math.imul(key[keyAt + 1]! ^ key[keyAt + 6]!, 0x85ebca6b) +
      Math.imul(key[keyAt + 2]! ^ key[keyAt + 7]!, 0xc2b2ae35) +
      Math.imul(key[keyAt + 3]!, 0x27d4eb2f) +
      Math.imul(key[keyAt + 4]! + Math.imul(owner, 0x2545f491), 0x165667b1)
    // The high bits of a product are the well mixed ones.
    return Math.imul(mixed ^ (mixed >>> 16), 0x7feb352d) >>> Math.clz32(this.buckets.length - 1)
  }
}
