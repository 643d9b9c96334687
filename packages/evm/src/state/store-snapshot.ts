import type { AccountValues } from './account.ts'
import type { Store } from './store.ts'
import { IS_WARM, VALUE, type View } from './tables.ts'
import type { UndoLog } from './undo-log.ts'
import { OWNER } from './word-table.ts'
import { copyWord, equalWords, writeWord } from './words.ts'

/** A copy of the whole Store in mid-transaction, warmth and journal included, as forge takes it. */
export class StoreSnapshot {
  private readonly store: Store
  /** Forks other than the active one are left as they are. */
  private readonly view: View
  private readonly accounts: AccountValues[]
  private readonly slotCells: Int32Array
  private readonly transientCells: Int32Array
  private readonly journal: UndoLog
  private readonly transactionNumber: number

  constructor(store: Store) {
    this.store = store
    this.view = store.view
    this.accounts = store.accounts.map((account) => account.values())
    this.slotCells = store.slots.cells.slice(0, store.slots.end)
    this.transientCells = store.transient.cells.slice(0, store.transient.end)
    this.journal = store.journal.copy()
    this.transactionNumber = store.transactionNumber
  }

  /** Frames that are open keep their checkpoints, which then count in the restored journal. */
  restore(): void {
    const { store } = this
    this.restoreAccounts()
    this.restoreSlots()
    this.restoreTransientStorage()
    if (this.transactionNumber === store.transactionNumber) store.journal = this.journal.copy()
    else store.journal.clear()
  }

  private restoreAccounts(): void {
    for (const account of this.store.accounts) {
      const saved = this.accounts[account.index] ?? account.loaded
      const isSame =
        saved.flags === account.flags &&
        saved.code === account.code &&
        saved.nonce === account.nonce &&
        saved.balance === account.balance
      if (isSame || !this.store.isVisible(account, this.view)) continue
      this.store.accessAccount(account)
      account.assign(saved)
    }
  }

  private restoreSlots(): void {
    const { cells, end, rowSize } = this.store.slots
    const newRow = new Int32Array(rowSize)
    for (let row = 0; row < end; row += rowSize) {
      const isSaved = row < this.slotCells.length
      if (!isSaved) writeWord(newRow, VALUE, this.store.loadedSlots.get(row) ?? 0n)
      const saved = isSaved ? this.slotCells : newRow
      const savedRow = isSaved ? row : 0
      const isWarm = saved[savedRow + IS_WARM] === 1 || cells[row + IS_WARM] === 1
      if (!isWarm && equalWords(cells, row + VALUE, saved, savedRow + VALUE)) continue
      if (!this.store.isVisible(this.store.accounts[cells[row + OWNER]!]!, this.view)) continue
      this.store.accessSlot(row)
      for (let column = VALUE; column <= IS_WARM; column++) {
        cells[row + column] = saved[savedRow + column]!
      }
    }
  }

  private restoreTransientStorage(): void {
    const saved = this.transientCells
    const table = this.store.transient
    table.truncate(0)
    for (let savedRow = 0; savedRow < saved.length; savedRow += table.rowSize) {
      const row = table.add(saved[savedRow + OWNER]!, saved, savedRow)
      copyWord(saved, savedRow + VALUE, table.cells, row + VALUE)
    }
  }
}
