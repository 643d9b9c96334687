import { type Account, type AccountValues, EMPTY_ACCOUNT } from './account.ts'
import type { Store } from './store.ts'
import { KNOWN, STATUS, STORED } from './tables.ts'
import { NO_ROW } from './word-table.ts'
import { clearWord, copyWord, equalWords, isZeroWord } from './words.ts'

// The cells of a slot: its key, its value, and its owner's place in the list of accounts.
const VALUE_AT = 8
const OWNER_AT = 16
const SLOT_SIZE = 17

/**
 * The accounts and slots that a transaction has used, reverted frames included. It compares what
 * they hold, so it stays right across rollbacks and whatever writes to them.
 */
export class Footprint {
  /** Whether it ran TIMESTAMP, NUMBER or BLOCKHASH. */
  readonly readsClock: boolean
  private readonly store: Store
  private readonly space: number
  private readonly accounts: Account[]
  private readonly values: (Readonly<AccountValues> | undefined)[] = []
  private readonly slots: Int32Array
  /** On a fork, whether each slot had been fetched or written. */
  private readonly areKnown: boolean[] = []

  /** Make it as the transaction ends, while its working set is there. */
  constructor(store: Store, readsClock: boolean) {
    const { cells } = store.slots
    const rows = store.loadedRows().filter((row) => store.ownerOf(row))
    this.store = store
    this.space = store.view.space
    this.readsClock = readsClock
    this.accounts = store.loadedAccounts()
    this.slots = new Int32Array(rows.length * SLOT_SIZE)
    for (const [index, row] of rows.entries()) {
      const owner = store.ownerOf(row)!
      const place = this.accounts.indexOf(owner)
      copyWord(cells, row, this.slots, index * SLOT_SIZE)
      this.slots[index * SLOT_SIZE + OWNER_AT] = place < 0 ? this.accounts.push(owner) - 1 : place
    }
  }

  /** Takes note of what they hold now. Call it between transactions. */
  remember(): void {
    const { slots } = this
    for (const index of this.accounts.keys()) this.values[index] = this.account(index).stored
    for (let at = 0; at < slots.length; at += SLOT_SIZE) {
      const row = this.rowOf(at)
      this.areKnown[at / SLOT_SIZE] = this.isKnown(row)
      if (row === NO_ROW) clearWord(slots, at + VALUE_AT)
      else copyWord(this.store.slots.cells, row + STORED, slots, at + VALUE_AT)
    }
  }

  /** Whether they all hold what they did at `remember`. */
  isUnchanged(): boolean {
    const { store, slots, values } = this
    if (store.view.space !== this.space) return false
    for (let index = 0; index < values.length; index++) {
      const { stored } = this.account(index)
      if (stored !== values[index] && !this.isSame(stored, values[index])) return false
    }
    for (let at = 0; at < slots.length; at += SLOT_SIZE) {
      const row = this.rowOf(at)
      const isSame =
        row === NO_ROW
          ? isZeroWord(slots, at + VALUE_AT)
          : equalWords(store.slots.cells, row + STORED, slots, at + VALUE_AT)
      if (!isSame || this.isKnown(row) !== this.areKnown[at / SLOT_SIZE]) return false
    }
    return true
  }

  /** A rollback may have freed its record. */
  private account(index: number): Account {
    const { store, accounts } = this
    const account = accounts[index]!
    if (store.accounts[account.index] === account) return account
    accounts[index] = store.accountIn(this.space, store.localAccount(account.hex))
    return accounts[index]
  }

  private rowOf(at: number): number {
    return this.store.slots.find(this.accounts[this.slots[at + OWNER_AT]!]!.index, this.slots, at)
  }

  private isKnown(row: number): boolean {
    const { view, slots } = this.store
    return !view.source || (row !== NO_ROW && (slots.cells[row + STATUS]! & KNOWN) !== 0)
  }

  /** What is missing is empty on the local chain, and unknown on a fork. */
  private isSame(left?: Readonly<AccountValues>, right?: Readonly<AccountValues>): boolean {
    if (this.store.view.source && !(left && right)) return false
    const [one, other] = [left ?? EMPTY_ACCOUNT, right ?? EMPTY_ACCOUNT]
    return (
      one.balance === other.balance &&
      one.nonce === other.nonce &&
      one.code === other.code &&
      one.flags === other.flags
    )
  }
}
