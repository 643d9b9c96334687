import {
  type Account,
  type AccountValues,
  CREATED,
  DESTROYED,
  EMPTY_ACCOUNT,
  LASTING_FLAGS,
  OWN_STORAGE,
  WARM,
} from './account.ts'
import type { Code } from './code.ts'
import {
  createTransientTable,
  IS_ACCESSED,
  IS_WARM,
  ORIGINAL,
  type TableSizes,
  Tables,
  VALUE,
} from './tables.ts'
import { Change, KIND, SUBJECT, UndoLog, WORD } from './undo-log.ts'
import { NO_ROW, type WordTable } from './word-table.ts'
import { clearWord, copyWord, equalWords } from './words.ts'

const ZERO_WORD = new Int32Array(8)

/** A point between transactions that the Store can return to. */
export interface StoreMark extends TableSizes {
  readonly historyEnd: number
}

/**
 * All state, for both engines. Two logs can undo it: the journal takes back a failed frame, and
 * the history takes back whole transactions, also what they did outside the journal.
 */
export class Store extends Tables {
  transient = createTransientTable()
  journal = new UndoLog()
  /** Counts transactions, so that a snapshot knows whether its journal is still the current one. */
  transactionNumber = 0
  /** What this transaction has warmed or changed. */
  readonly accessedAccounts: Account[] = []
  readonly accessedSlots: number[] = []
  private readonly checkpoints: number[] = []
  private readonly history = new UndoLog()
  /** Records newer than the latest mark need no history: rolling back drops them. */
  private marked: TableSizes = { accountCount: 0, slotsEnd: 0 }

  /** Must come before any change to an account. */
  accessAccount(account: Account): void {
    if (account.isAccessed) return
    account.isAccessed = true
    this.accessedAccounts.push(account)
    if (account.index < this.marked.accountCount) {
      this.history.pushPayload(Change.Account, account.index, account.values())
    }
  }

  /** Must come before any change to a storage row. */
  accessSlot(row: number): void {
    const { cells } = this.slots
    if (cells[row + IS_ACCESSED] === 1) return
    cells[row + IS_ACCESSED] = 1
    this.accessedSlots.push(row)
    if (row < this.marked.slotsEnd) this.history.pushWord(Change.Slot, row, cells, row + VALUE)
  }

  /** Returns whether the account was cold. */
  warm(account: Account): boolean {
    if (account.isWarm) return false
    // Only an earlier isolated call leaves a cold account with these flags. forge settles them now.
    if (account.flags & DESTROYED) this.remove(account)
    this.setFlags(account, (account.flags & ~CREATED) | WARM)
    return true
  }

  setFlags(account: Account, flags: number): void {
    if (flags === account.flags) return
    this.accessAccount(account)
    const entry = this.journal.push(Change.Flags, account.index)
    this.journal.cells[entry + WORD] = account.flags
    account.flags = flags
  }

  raiseBalance(account: Account, amount: bigint): void {
    if (amount === 0n) return
    this.accessAccount(account)
    this.journal.pushPayload(Change.BalanceRaised, account.index, amount)
    account.balance += amount
  }

  raiseNonce(account: Account, amount: bigint): void {
    if (amount === 0n) return
    this.accessAccount(account)
    this.journal.pushPayload(Change.NonceRaised, account.index, amount)
    account.nonce += amount
  }

  setCode(account: Account, code: Code): void {
    this.accessAccount(account)
    this.journal.pushPayload(Change.Code, account.index, account.code)
    account.code = code
  }

  /** Returns whether the slot was cold. */
  warmSlot(row: number): boolean {
    const { cells } = this.slots
    if (cells[row + IS_WARM] === 1) return false
    this.accessSlot(row)
    this.journal.push(Change.SlotWarmed, row)
    cells[row + IS_WARM] = 1
    copyWord(cells, row + VALUE, cells, row + ORIGINAL)
    return true
  }

  setSlot(row: number, value: Int32Array, valueAt: number): void {
    const { cells } = this.slots
    if (equalWords(cells, row + VALUE, value, valueAt)) return
    this.accessSlot(row)
    this.journal.pushWord(Change.Slot, row, cells, row + VALUE)
    copyWord(value, valueAt, cells, row + VALUE)
  }

  /** It clears storage but for warm slots: under forge, what `vm.store` has just written stays. */
  markCreated(account: Account): void {
    this.setFlags(account, account.flags | CREATED | OWN_STORAGE)
    for (const row of this.slotsOf(account)) {
      if (this.slots.cells[row + IS_WARM] === 0) this.setSlot(row, ZERO_WORD, 0)
    }
  }

  remove(account: Account): void {
    for (const row of this.slotsOf(account)) this.setSlot(row, ZERO_WORD, 0)
    this.raiseBalance(account, -account.balance)
    this.raiseNonce(account, -account.nonce)
    this.setCode(account, EMPTY_ACCOUNT.code)
    this.setFlags(account, (account.flags & WARM) | OWN_STORAGE)
  }

  /** Writes the value of a transient slot over its key. */
  loadTransient(account: Account, limbs: Int32Array, at: number): void {
    const row = this.transient.find(account.index, limbs, at)
    if (row === NO_ROW) clearWord(limbs, at)
    else copyWord(this.transient.cells, row + VALUE, limbs, at)
  }

  /** The value is the word after the key. */
  storeTransient(account: Account, limbs: Int32Array, keyAt: number): void {
    const table = this.transient
    let row = table.find(account.index, limbs, keyAt)
    if (row === NO_ROW) row = table.add(account.index, limbs, keyAt)
    this.journal.pushWord(Change.TransientSlot, row, table.cells, row + VALUE)
    this.journal.payloads.push(table)
    copyWord(limbs, keyAt + 8, table.cells, row + VALUE)
  }

  get checkpointCount(): number {
    return this.checkpoints.length
  }

  checkpoint(): void {
    this.checkpoints.push(this.journal.end)
  }

  commit(): void {
    this.checkpoints.pop()
  }

  revert(): void {
    const end = this.checkpoints.pop() ?? this.journal.end
    while (this.journal.end > end) {
      const entry = this.journal.pop()
      const kind = this.journal.cells[entry + KIND]!
      const subject = this.journal.cells[entry + SUBJECT]!
      // A checkpoint can outlast a transaction, as in ethereumjs's `runBlock`.
      if (kind === Change.Slot) this.accessSlot(subject)
      else if (kind >= Change.Flags) this.accessAccount(this.accounts[subject]!)
      this.undo(this.journal, entry)
    }
  }

  /** Reverts checkpoints until `count` are left, after an exception has passed their frames. */
  unwind(count: number): void {
    while (this.checkpoints.length > count) this.revert()
  }

  /** Removes destroyed accounts, and forgets warmth and transient storage. */
  endTransaction(): void {
    for (const account of this.accessedAccounts) {
      if (account.flags & DESTROYED) this.remove(account)
    }
    this.forgetTransaction()
  }

  mark(): StoreMark {
    this.endTransaction()
    const { accountCount, slotsEnd } = this.sizes()
    const mark = { accountCount, slotsEnd, historyEnd: this.history.end }
    this.marked = mark
    return mark
  }

  /** Also recovers from a transaction that was cut short. */
  rollBack(mark: StoreMark): void {
    this.checkpoints.length = 0
    this.forgetTransaction()
    while (this.history.end > mark.historyEnd) this.undo(this.history, this.history.pop())
    this.truncate(mark)
    this.marked = mark
  }

  private forgetTransaction(): void {
    const { accessedAccounts, accessedSlots } = this
    while (accessedAccounts.length > 0) {
      const account = accessedAccounts.pop()!
      account.flags &= LASTING_FLAGS
      account.isAccessed = false
    }
    const { cells } = this.slots
    while (accessedSlots.length > 0) {
      const row = accessedSlots.pop()!
      cells[row + IS_WARM] = 0
      cells[row + IS_ACCESSED] = 0
    }
    this.transient.truncate(0)
    if (this.checkpoints.length === 0) this.journal.clear()
    this.transactionNumber++
  }

  private undo({ cells, payloads }: UndoLog, entry: number): void {
    const subject = cells[entry + SUBJECT]!
    switch (cells[entry + KIND]) {
      case Change.Slot:
        copyWord(cells, entry + WORD, this.slots.cells, subject + VALUE)
        break
      case Change.SlotWarmed:
        this.slots.cells[subject + IS_WARM] = 0
        break
      case Change.TransientSlot:
        copyWord(cells, entry + WORD, (payloads.pop() as WordTable).cells, subject + VALUE)
        break
      case Change.Flags:
        this.accounts[subject]!.flags = cells[entry + WORD]!
        break
      case Change.BalanceRaised: {
        // A `deal` may have left less than is taken back. forge wraps around too.
        const account = this.accounts[subject]!
        account.balance = BigInt.asUintN(256, account.balance - (payloads.pop() as bigint))
        break
      }
      case Change.NonceRaised: {
        const account = this.accounts[subject]!
        const nonce = account.nonce - (payloads.pop() as bigint)
        account.nonce = nonce < 0n ? 0n : nonce
        break
      }
      case Change.Code:
        this.accounts[subject]!.code = payloads.pop() as Code
        break
      case Change.Account:
        this.accounts[subject]!.assign(payloads.pop() as AccountValues)
    }
  }
}
