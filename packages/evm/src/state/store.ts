import type { Address } from '../bytes.ts'
import type { Hardfork } from '../hardfork.ts'
import type { Account } from './account.ts'
import type { Code } from './code.ts'
import { Journal, type JournalPosition } from './journal.ts'
import {
  CREATED,
  DESTROYED,
  HAS_ACCESS_LIST,
  JOURNAL_LENGTH,
  JOURNAL_PINNED,
  JUST_DESTROYED,
  LOADED,
  OUTER_SETS,
  RECORDS,
  REGION_SIZE,
  REMEMBERS_CREATIONS,
  TOUCHED,
  WARM_COINBASE,
} from './protocol.ts'
import { KEY, OWNER, VALUE } from './records.ts'
import { StoredState, type View } from './stored-state.ts'
import type { Point, Travel } from './timeline.ts'

/** What is warm from the start of a transaction, without being loaded (EIP-3651 and EIP-2930). */
export interface Prewarmed {
  readonly coinbase: Address | undefined
  readonly accessList: ReadonlyMap<Address, ReadonlySet<bigint>> | undefined
  /** In forge it comes with the working set, and decides what SELFDESTRUCT removes. By default, the transaction's. */
  readonly hardfork?: Hardfork
}

/** A rollback may leave this much of the records that it has emptied, as the next run is likely to need them. */
const SPARE_RECORDS_SIZE = 1 << 16

const NOTHING_WARM: Prewarmed = { coinbase: undefined, accessList: undefined }

/** A moment that the Store can return to, also in the middle of a transaction. */
export interface StoreMark {
  readonly point: Point
  readonly serial: number
  readonly recordsEnd: number
  readonly journalEnd: number
  readonly view: View
  readonly journal: JournalPosition
  readonly prewarmed: Prewarmed
}

/**
 * All state, for both engines. It lies in the core's memory, where the core's own functions change
 * it. The journal takes back a failed frame, and marks take back everything longer, also what was
 * written past the journal.
 */
export class Store extends StoredState {
  readonly journal = new Journal(this)
  /** Hears that `prewarmed` names another hardfork. */
  onHardfork: (() => void) | undefined = undefined
  private readonly checkpoints: number[] = []
  private presentPrewarmed = NOTHING_WARM
  /** The last one to be warm. */
  private coinbase: Account | undefined = undefined
  private spared: readonly Address[] = []

  imports(): WebAssembly.ModuleImports {
    return {
      grow: (end: number) => this.heap.reach(end),
      fetchRecord: (record: number) => this.fetchRecord(record),
      isInAccessList: (record: number) => this.isInAccessList(record),
      staysWarm: (account: number) => this.spared.includes(this.accountAt(account).hex),
    }
  }

  get prewarmed(): Prewarmed {
    return this.presentPrewarmed
  }

  set prewarmed(prewarmed: Prewarmed) {
    if (prewarmed === this.presentPrewarmed) return
    const { coinbase, accessList, hardfork } = prewarmed
    const before = this.presentPrewarmed.hardfork
    this.presentPrewarmed = prewarmed
    if (hardfork !== before) this.onHardfork?.()
    if (coinbase && !(this.coinbase?.hex === coinbase && this.coinbase.isLive)) {
      this.coinbase = this.localAccount(coinbase)
    }
    const { words } = this.heap
    words[WARM_COINBASE >> 2] = coinbase ? this.coinbase!.record : 0
    words[HAS_ACCESS_LIST >> 2] = accessList ? 1 : 0
  }

  get remembersCreations(): boolean {
    return this.cell(REMEMBERS_CREATIONS) !== 0
  }

  set remembersCreations(isOn: boolean) {
    this.setCell(REMEMBERS_CREATIONS, Number(isOn))
  }

  /** Of an account or a slot. */
  isWarm(record: number): boolean {
    return this.core.isWarm(record) !== 0
  }

  /** Returns whether the account was cold. */
  warm({ record }: Account): boolean {
    return this.core.warmAccount(record) !== 0
  }

  /** Readies an account for a change that the journal does not see. */
  load({ record }: Account): void {
    this.core.loadAccount(record)
  }

  touch({ record }: Account): void {
    this.core.raiseFlags(record, TOUCHED)
  }

  raiseFlags({ record }: Account, flags: number): void {
    this.core.raiseFlags(record, flags)
  }

  /** `manner` has the bits from WRITE_KEPT on. */
  setBalance({ record }: Account, balance: bigint, manner: number): void {
    this.operand(balance < 0n ? BigInt.asUintN(256, balance) : balance).setBalance(record, manner)
  }

  setNonce({ record }: Account, nonce: bigint, manner: number): void {
    this.core.setNonce(record, nonce, manner)
  }

  /** It touches neither account. */
  transfer(from: Account, to: Account, amount: bigint): void {
    this.operand(amount).transfer(from.record, to.record)
  }

  /** Reads code to run it, copy it or measure it. */
  useCode(account: Account): Code {
    this.core.useCode(account.record)
    return account.code
  }

  setCode(account: Account, code: Code, afterRevert = account.code): void {
    this.core.setCode(account.record, this.recordOfCode(code), this.recordOfCode(afterRevert))
  }

  markCreated({ record }: Account): void {
    this.core.markCreated(record)
  }

  markDestroyed(account: Account): void {
    this.raiseFlags(account, TOUCHED | DESTROYED | JUST_DESTROYED)
  }

  /** What a contract would read from a slot. */
  slotValue(slot: number): bigint {
    const isHidden = !this.has(slot, LOADED) && this.has(this.field(slot, OWNER), CREATED)
    return isHidden ? 0n : this.word(slot, VALUE)
  }

  /** Returns whether the slot was cold. */
  warmSlot(slot: number): boolean {
    return this.core.warmSlot(slot) !== 0
  }

  /** The change outlasts the transaction only if the slot's account is touched. */
  setSlot(slot: number, value: bigint): void {
    this.operand(value).setSlot(slot)
  }

  /** Makes all accounts and slots cold, but for the accounts that are spared. */
  cool(spared: readonly Address[] = []): void {
    this.spared = spared
    this.core.cool(spared.length > 0)
  }

  /**
   * Starts a transaction on a cold copy of the working set. The function that it returns merges the
   * result back, past the journal.
   */
  isolate(): () => void {
    const { prewarmed } = this
    const journal = this.journal.save()
    const start = this.sizeOf(OUTER_SETS)
    this.core.beginIsolation()
    const end = this.sizeOf(OUTER_SETS)
    return () => {
      this.core.endIsolation(start, end)
      this.journal.load(journal)
      this.prewarmed = prewarmed
    }
  }

  get checkpointCount(): number {
    return this.checkpoints.length
  }

  checkpoint(length = this.heap.words[JOURNAL_LENGTH >> 2]!): void {
    this.checkpoints.push(length)
  }

  commit(): void {
    this.checkpoints.pop()
  }

  revert(): void {
    this.core.revertTo(this.checkpoints.pop() ?? this.journal.length)
  }

  /** Reverts checkpoints until `count` are left, after an exception has passed their frames. */
  unwind(count: number): void {
    while (this.checkpoints.length > count) this.revert()
  }

  /** Empties the working set, and stores its changes if they are kept. */
  endTransaction(isKept = true): void {
    this.core.unloadAll(isKept)
    if (isKept && this.merelyRead.length > 0) this.merelyRead.length = 0
    if (this.presentPrewarmed !== NOTHING_WARM) this.prewarmed = NOTHING_WARM
  }

  mark(): StoreMark {
    return {
      point: this.hold(),
      serial: this.serial,
      journal: this.journal.save(),
      recordsEnd: this.sizeOf(RECORDS),
      journalEnd: this.cell(JOURNAL_PINNED),
      view: this.view,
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
    this.setView(mark.view)
    this.journal.load(mark.journal)
    this.prewarmed = mark.prewarmed
  }

  /**
   * Returns to a mark between two transactions, also from one that was cut short, and frees the
   * records and marks that are newer. `leavesSpares` is only for a chain that keeps coming back to an
   * early mark: a later one counts them among its own records, and so never frees them.
   */
  rollBack(mark: StoreMark, leavesSpares: boolean): void {
    while (this.checkpoints.length > 0) this.checkpoints.pop()
    this.travel(mark.point, { lastNeeded: mark.serial })
    this.setView(mark.view)
    this.setCell(JOURNAL_PINNED, mark.journalEnd)
    this.setCell(OUTER_SETS + REGION_SIZE, 0)
    this.endTransaction(false)
    const allowed = leavesSpares ? SPARE_RECORDS_SIZE : 0
    if (this.sizeOf(RECORDS) > mark.recordsEnd + allowed) this.truncate(mark.recordsEnd)
  }

  private isInAccessList(record: number): boolean {
    const slots = this.prewarmed.accessList?.get(this.ownerOf(record)!.hex)
    return slots !== undefined && (this.isAccount(record) || slots.has(this.word(record, KEY)))
  }
}
