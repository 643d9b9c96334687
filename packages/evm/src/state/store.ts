import type { Address } from '../bytes.ts'
import {
  type Account,
  CREATED,
  DESTROYED,
  EMPTY_ACCOUNT,
  JUST_CREATED,
  JUST_DESTROYED,
  LOADED,
  TOUCHED,
  WARM,
} from './account.ts'
import { Code } from './code.ts'
import { JOINED, Journal, type JournalPosition } from './journal.ts'
import { StoredState, type View } from './stored-state.ts'
import { ORIGINAL, STATUS, type TableSizes, VALUE } from './tables.ts'
import type { Point, Travel } from './timeline.ts'
import { KIND, SUBJECT, type UndoLog, WORD } from './undo-log.ts'
import { NO_ROW } from './word-table.ts'
import { clearWord, copyWord, equalWords, isZeroWord, readWord } from './words.ts'

/** What an entry of the journal is about, and so what undoing it does. */
const Change = {
  /** Puts the entry's word back in row `subject`. */
  Slot: 0,
  SlotWarmed: 1,
  /** Clears the entry's flags on account `subject`. */
  FlagsRaised: 2,
  /** Takes its payload off the balance, so that a `deal` made since is kept, as in forge. */
  BalanceRaised: 3,
  NonceRaised: 4,
  /** Puts back the fields of its payload. */
  Fields: 5,
} as const

type Fields = Partial<Pick<Account, 'balance' | 'nonce' | 'code'>>

const ZERO_WORD = new Int32Array(8)
const NO_NONCE: Fields = { nonce: 0n }

/** What is warm from the start of a transaction, without being loaded (EIP-3651 and EIP-2930). */
export interface Prewarmed {
  readonly coinbase: Address | undefined
  readonly accessList: ReadonlyMap<Address, ReadonlySet<bigint>> | undefined
}

const NOTHING_WARM: Prewarmed = { coinbase: undefined, accessList: undefined }

/** A moment that the Store can return to, also in the middle of a transaction. */
export interface StoreMark extends TableSizes {
  readonly point: Point
  readonly serial: number
  readonly view: View
  readonly journal: JournalPosition
  readonly prewarmed: Prewarmed
}

/**
 * All state, for both engines. The journal takes back a failed frame, and marks take back
 * everything longer, also what was written past the journal.
 */
export class Store extends StoredState {
  readonly journal = new Journal()
  prewarmed = NOTHING_WARM
  private readonly checkpoints: number[] = []

  isWarm(account: Account): boolean {
    return (account.flags & WARM) !== 0 || this.isPrewarmed(account)
  }

  isPrewarmed({ isAlwaysWarm, hex }: Account): boolean {
    const { coinbase, accessList } = this.prewarmed
    return isAlwaysWarm || hex === coinbase || accessList?.has(hex) === true
  }

  isSlotWarm(row: number): boolean {
    const { cells } = this.slots
    if (cells[row + STATUS]! & WARM) return true
    const listed = this.prewarmed.accessList?.get(this.ownerOf(row)!.hex)
    return listed?.has(readWord(cells, row)) === true
  }

  /** Returns whether the account was cold. */
  warm(account: Account): boolean {
    if (account.flags & WARM) return false
    const wasCold = !this.isPrewarmed(account)
    const isNew = !(account.flags & LOADED)
    this.load(account)
    if (isNew && !wasCold) account.flags |= WARM
    // Only an earlier isolated call leaves a cold account with these flags. forge settles them now.
    if (account.flags & JUST_DESTROYED) {
      for (const row of this.loadedRows(account)) this.unloadRow(row)
      account.assign({ ...EMPTY_ACCOUNT, flags: account.flags })
    }
    account.flags &= ~(JUST_CREATED | JUST_DESTROYED)
    this.raiseFlags(account, WARM)
    return wasCold
  }

  /** Readies an account for a change that the journal does not see. */
  load(account: Account): void {
    this.editAccount(account)
    account.flags |= LOADED
  }

  touch(account: Account): void {
    this.raiseFlags(account, TOUCHED)
  }

  raiseFlags(account: Account, flags: number): void {
    const raised = flags & ~account.flags
    if (raised === 0) return
    this.load(account)
    this.journal.next().pushNumber(Change.FlagsRaised, account.index, raised)
    account.flags |= raised
  }

  raiseBalance(account: Account, amount: bigint): void {
    if (amount === 0n) return
    this.note(account, Change.BalanceRaised, amount)
    account.balance += amount
  }

  /** It touches neither account. */
  transfer(from: Account, to: Account, amount: bigint): void {
    const { length } = this.journal
    this.noteUntouched(from, Change.BalanceRaised, -amount)
    this.noteUntouched(to, Change.BalanceRaised, amount)
    this.journal.joinSince(length)
    from.balance -= amount
    to.balance += amount
  }

  raiseNonce(account: Account, amount: bigint): void {
    if (amount === 0n) return
    this.note(account, Change.NonceRaised, amount)
    account.nonce += amount
  }

  /** Sets fields, and says what a revert sets them to. */
  setFields(account: Account, fields: Fields, afterRevert: Fields): void {
    this.note(account, Change.Fields, afterRevert)
    Object.assign(account, fields)
  }

  /** Reads code to run it, copy it or measure it. */
  useCode(account: Account): Code {
    if (account.code !== Code.UNSET) return account.code
    this.load(account)
    account.code = Code.EMPTY
    return Code.EMPTY
  }

  setCode(account: Account, code: Code): void {
    this.setFields(account, { code }, { code: account.code })
  }

  /** It clears storage but for loaded slots: under forge, what `vm.store` has just written stays. */
  markCreated(account: Account): void {
    const { length } = this.journal
    this.noteUntouched(account, Change.Fields, NO_NONCE)
    this.raiseFlags(account, CREATED | JUST_CREATED)
    if (account.code.isEmpty) account.code = Code.UNSET
    const { cells } = this.slots
    for (const row of this.slotsOf(account)) {
      if (cells[row + STATUS]! & LOADED || isZeroWord(cells, row + VALUE)) continue
      this.setSlot(row, ZERO_WORD, 0)
    }
    this.journal.joinSince(length)
    this.touch(account)
  }

  /** forge neither reads nor keeps what has been stored beneath an account that is newly created. */
  clearBeneathCreated(): void {
    for (const account of this.loadedAccounts()) {
      for (const row of account.flags & CREATED ? this.slotsOf(account) : []) {
        if (!(this.slots.cells[row + STATUS]! & LOADED)) this.storeRow(row, ZERO_WORD, 0)
      }
    }
  }

  markDestroyed(account: Account): void {
    this.raiseFlags(account, TOUCHED | DESTROYED | JUST_DESTROYED)
  }

  /** Readies a row for a change that the journal does not see. */
  loadRow(row: number): void {
    const { cells } = this.slots
    this.editRow(row)
    if (cells[row + STATUS]! & LOADED) return
    cells[row + STATUS]! |= LOADED
    copyWord(cells, row + VALUE, cells, row + ORIGINAL)
  }

  /** Returns whether the slot was cold. */
  warmSlot(row: number): boolean {
    const { cells } = this.slots
    if (cells[row + STATUS]! & WARM) return false
    const wasCold = this.prewarmed.accessList === undefined || !this.isSlotWarm(row)
    this.editRow(row)
    if (wasCold) this.journal.next().push(Change.SlotWarmed, row)
    cells[row + STATUS]! |= LOADED | WARM
    copyWord(cells, row + VALUE, cells, row + ORIGINAL)
    return wasCold
  }

  /** The change outlasts the transaction only if the slot's account is touched. */
  setSlot(row: number, value: Int32Array, valueAt: number): void {
    const { cells } = this.slots
    if (equalWords(cells, row + VALUE, value, valueAt)) return
    this.loadRow(row)
    this.journal.next().pushWord(Change.Slot, row, cells, row + VALUE)
    copyWord(value, valueAt, cells, row + VALUE)
  }

  /** Writes the value of a transient slot over its key. */
  loadTransient(account: Account, limbs: Int32Array, at: number): void {
    const row = this.slots.find(~account.address.index, limbs, at)
    if (row === NO_ROW) clearWord(limbs, at)
    else copyWord(this.slots.cells, row + VALUE, limbs, at)
  }

  /** The value is the word after the key. */
  storeTransient(account: Account, limbs: Int32Array, keyAt: number): void {
    const owner = ~account.address.index
    const row = this.slots.find(owner, limbs, keyAt)
    this.setSlot(row === NO_ROW ? this.slots.add(owner, limbs, keyAt) : row, limbs, keyAt + 8)
  }

  get checkpointCount(): number {
    return this.checkpoints.length
  }

  checkpoint(): void {
    this.checkpoints.push(this.journal.length)
  }

  commit(): void {
    this.checkpoints.pop()
  }

  revert(): void {
    const { journal } = this
    const length = this.checkpoints.pop() ?? journal.length
    while (journal.length > length) {
      const entry = journal.pop()
      const kind = journal.top.cells[entry + KIND]! & ~JOINED
      if (kind < Change.FlagsRaised) this.undoRow(kind, journal.top, entry)
      else this.undoAccount(kind, journal.top, entry)
    }
  }

  /** Reverts checkpoints until `count` are left, after an exception has passed their frames. */
  unwind(count: number): void {
    while (this.checkpoints.length > count) this.revert()
  }

  /** Empties the working set, and stores its changes if they are kept. */
  endTransaction(isKept = true): void {
    this.unloadAll(isKept)
    this.journal.clear()
    this.prewarmed = NOTHING_WARM
  }

  mark(): StoreMark {
    return {
      point: this.hold(),
      serial: this.serial,
      accountCount: this.accounts.length,
      slotsEnd: this.slots.end,
      view: this.view,
      journal: this.journal.save(),
      prewarmed: this.prewarmed,
    }
  }

  /** Says that a mark will not be used again, which spares the log from saving records for it. */
  release({ point }: StoreMark): void {
    this.letGo(point)
  }

  /** Open frames keep their checkpoints, which then count in the mark's journal. */
  restore(mark: StoreMark, options: Travel = {}): void {
    this.travel(mark.point, options)
    this.view = mark.view
    this.journal.load(mark.journal)
    this.prewarmed = mark.prewarmed
  }

  /**
   * Returns to a mark between two transactions, also from one that was cut short, and frees the
   * records and marks that are newer.
   */
  rollBack(mark: StoreMark): void {
    this.checkpoints.length = 0
    this.travel(mark.point, { lastNeeded: mark.serial })
    this.view = mark.view
    this.endTransaction(false)
    this.truncate(mark)
  }

  private note(account: Account, kind: number, payload: unknown): void {
    this.touch(account)
    this.noteUntouched(account, kind, payload)
  }

  private noteUntouched(account: Account, kind: number, payload: unknown): void {
    this.load(account)
    this.journal.next().pushPayload(kind, account.index, payload)
  }

  // A journal can move to another fork with its working set, so its subjects are looked up there.
  private undoRow(kind: number, { cells: entries }: UndoLog, entry: number): void {
    const row = this.rowIn(this.view.space, entries[entry + SUBJECT]!)
    const { cells } = this.slots
    if (!(cells[row + STATUS]! & LOADED)) return
    this.editRow(row)
    if (kind === Change.SlotWarmed) cells[row + STATUS]! &= ~WARM
    else copyWord(entries, entry + WORD, cells, row + VALUE)
  }

  private undoAccount(kind: number, log: UndoLog, entry: number): void {
    const account = this.accountIn(this.view.space, this.accounts[log.cells[entry + SUBJECT]!]!)
    if (!(account.flags & LOADED)) return
    this.editAccount(account)
    switch (kind) {
      case Change.FlagsRaised:
        account.flags &= ~log.cells[entry + WORD]!
        break
      case Change.BalanceRaised:
        // A `deal` may have left less than is taken back. forge wraps around too.
        account.balance = BigInt.asUintN(256, account.balance - log.payloadOf<bigint>(entry))
        break
      case Change.NonceRaised: {
        const nonce = account.nonce - log.payloadOf<bigint>(entry)
        account.nonce = nonce < 0n ? 0n : nonce
        break
      }
      default:
        Object.assign(account, log.payloadOf<Fields>(entry))
    }
  }
}
