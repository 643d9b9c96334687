import type { Address as StockAddress } from '@ethereumjs/util'
import type { Address } from '../bytes.ts'
import { type Account, type AccountValues, EMPTY_ACCOUNT, KnownAddress } from './account.ts'
import { KNOWN, LISTED, LOADED, OWN_STORAGE, SPACE, TOUCHED } from './protocol.ts'
import { IS_KNOWN, KEY, OWNER, STORED, STORED_FLAGS, VALUE } from './records.ts'
import { Reruns } from './reruns.ts'
import { LOCAL_SPACE } from './tables.ts'
import { Timeline } from './timeline.ts'

/** The state of another chain at one block. A read that has to fetch throws a StateMiss, unless it `blocks`. */
export interface StateSource {
  account(address: Address, blocks: boolean): AccountValues
  storage(address: Address, slot: bigint, blocks: boolean): bigint
  blockHash(number: bigint, blocks: boolean): bigint
}

/** The local chain or a fork. */
export interface View {
  readonly space: number
  /** Has what the space's records do not know yet. */
  readonly source: StateSource | undefined
}

export const LOCAL_VIEW: View = { space: LOCAL_SPACE, source: undefined }

/**
 * What accounts and slots hold between transactions, beneath the working set: the records that
 * the running transaction has loaded. forge has the same two layers, and tests can tell.
 */
export abstract class StoredState extends Timeline {
  /** Change it with `setView`. */
  view = LOCAL_VIEW
  /** Whether any view but the local one has ever been set. */
  hasForks = false
  /** While it is set, it collects the records that are fetched. */
  fetched: number[] | undefined = undefined
  /** The records that reads have fetched since anything was last stored. */
  readonly merelyRead: number[] = []
  readonly reruns = new Reruns(
    "The fork's endpoint is served by the same thread: serve it from a worker or another process.",
  )

  setView(view: View): void {
    this.view = view
    this.hasForks ||= view.space !== LOCAL_SPACE
    this.setCell(SPACE, view.space)
  }

  account(address: Address): Account {
    const local = this.localAccount(address)
    return this.view.source === undefined ? local : this.visible(local)
  }

  accountOf(address: StockAddress): Account {
    const local = KnownAddress.localIn(this, address) ?? this.localAccount(address.toString())
    return this.view.source === undefined ? local : this.visible(local)
  }

  slot({ record }: Account, key: bigint): number {
    return this.operand(key).visibleSlot(record)
  }

  /** What a view has stored for the address of `account`. */
  fetchAccount({ space, source }: View, account: Account): Readonly<AccountValues> {
    const record = this.accountIn(space, account)
    if (!record.stored && source) {
      this.storeAccount(record, source.account(record.hex, this.reruns.areBarred))
      this.fetched?.push(record.record)
    }
    return record.stored ?? EMPTY_ACCOUNT
  }

  /** A view's record of the same slot, with its stored value. */
  fetchSlot({ space, source }: View, sibling: number): number {
    const slot = this.recordIn(space, sibling)
    const { hex, record } = this.ownerOf(slot)!
    if (source && !this.has(slot, KNOWN) && !(this.field(record, STORED_FLAGS) & OWN_STORAGE)) {
      this.storeSlot(slot, source.storage(hex, this.word(slot, KEY), this.reruns.areBarred))
      this.fetched?.push(slot)
    }
    return slot
  }

  /** Makes a fetched record unknown again, unless the running transaction is going to store it. */
  forgetUntouched(record: number): void {
    if (this.ownerOf(record)!.flags & TOUCHED) return
    this.edit(record)
    if (this.isAccount(record)) this.setField(record, IS_KNOWN, 0)
    else this.setFlags(record, this.flagsOf(record) & ~KNOWN)
  }

  /** Writes beneath the working set. */
  storeAccount(account: Account, values: Readonly<AccountValues>): void {
    this.edit(account.record)
    account.store(values)
  }

  storeSlot(slot: number, value: bigint): void {
    this.edit(slot)
    this.setWord(slot, STORED, value)
    if (!this.has(slot, LOADED)) this.setWord(slot, VALUE, value)
    this.setFlags(slot, this.flagsOf(slot) | KNOWN)
  }

  loadedRecords(): number[] {
    const records: number[] = []
    const start = this.cell(LISTED)
    for (let at = start, end = start + this.sizeOf(LISTED); at < end; at += 4) {
      if (this.has(this.cell(at), LOADED)) records.push(this.cell(at))
    }
    return records
  }

  loadedAccounts(): Account[] {
    return this.loadedRecords()
      .filter((record) => this.isAccount(record))
      .map((record) => this.accountAt(record))
  }

  /** Of one account, or else of all, transient ones included. */
  loadedSlots(owner?: Account): number[] {
    return this.loadedRecords().filter((record) =>
      owner ? this.field(record, OWNER) === owner.record : !this.isAccount(record),
    )
  }

  unloadSlot(slot: number): void {
    this.core.unloadSlot(slot)
  }

  protected fetchRecord(record: number): void {
    if (this.isAccount(record)) this.fetchAccount(this.view, this.accountAt(record))
    else this.fetchSlot(this.view, record)
    this.merelyRead.push(record)
  }

  private visible(local: Account): Account {
    return this.accountAt(this.core.visibleAccount(local.record))
  }
}
