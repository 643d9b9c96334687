import type { Address as StockAddress } from '@ethereumjs/util'
import type { Address } from '../bytes.ts'
import {
  type Account,
  type AccountValues,
  CREATED,
  DESTROYED,
  EMPTY_ACCOUNT,
  KnownAddress,
  LOADED,
  OWN_STORAGE,
  PRESENT,
  TOUCHED,
} from './account.ts'
import { IS_LISTED, KNOWN, LOCAL_SPACE, STATUS, STORED, VALUE } from './tables.ts'
import { Timeline } from './timeline.ts'
import { copyWord, readWord, toLimbs } from './words.ts'

/** The state of another chain at one block. A read throws a StateMiss until it has been fetched. */
export interface StateSource {
  account(address: Address): AccountValues
  storage(address: Address, slot: bigint): bigint
  blockHash(number: bigint): bigint
}

/** The local chain or a fork. */
export interface View {
  readonly space: number
  /** Has what the space's records do not know yet. */
  readonly source: StateSource | undefined
}

export const LOCAL_VIEW: View = { space: LOCAL_SPACE, source: undefined }

const ZERO_WORD = new Int32Array(8)

/**
 * What accounts and slots hold between transactions, beneath the working set: the records that
 * the running transaction has loaded. forge has the same two layers, and tests can tell.
 */
export class StoredState extends Timeline {
  view = LOCAL_VIEW

  account(address: Address): Account {
    return this.visible(this.localAccount(address))
  }

  accountOf(address: StockAddress): Account {
    const local = address instanceof KnownAddress ? this.accounts[address.index] : undefined
    return this.visible(local?.address === address ? local : this.localAccount(address.toString()))
  }

  accountAtWord(limbs: Int32Array, at: number): Account {
    return this.visible(this.localAccountAtWord(limbs, at))
  }

  /** The storage row of a slot. */
  slot(account: Account, key: Int32Array, keyAt: number): number {
    const row = this.rowOf(account, key, keyAt)
    if (this.view.source === undefined || account.flags & CREATED) return row
    return this.slots.cells[row + STATUS]! & LOADED ? row : this.fetchRow(this.view, row)
  }

  /** What a view has stored for the address of `account`. */
  fetchAccount({ space, source }: View, account: Account): Readonly<AccountValues> {
    const record = this.accountIn(space, account)
    if (!record.stored && source) this.storeAccount(record, source.account(record.hex))
    return record.stored ?? EMPTY_ACCOUNT
  }

  /** A view's row for the same slot, with its stored value. */
  fetchRow({ space, source }: View, sibling: number): number {
    const row = this.rowIn(space, sibling)
    const { cells } = this.slots
    const { hex, stored = EMPTY_ACCOUNT } = this.ownerOf(row)!
    if (source && !(cells[row + STATUS]! & KNOWN) && !(stored.flags & OWN_STORAGE)) {
      this.storeRow(row, toLimbs(source.storage(hex, readWord(cells, row))), 0)
    }
    return row
  }

  /** Writes beneath the working set. */
  storeAccount(account: Account, values: Readonly<AccountValues>): void {
    this.editAccount(account)
    if (account.flags & LOADED) account.stored = values
    else account.reset(values)
  }

  storeRow(row: number, limbs: Int32Array, at: number): void {
    const { cells } = this.slots
    this.editRow(row)
    copyWord(limbs, at, cells, row + STORED)
    if (!(cells[row + STATUS]! & LOADED)) copyWord(limbs, at, cells, row + VALUE)
    cells[row + STATUS]! |= KNOWN
  }

  loadedAccounts(): Account[] {
    return this.listedAccounts.filter(({ flags }) => flags & LOADED)
  }

  /** Of one account, or else of all, transient ones included. */
  loadedRows(owner?: Account): number[] {
    const { cells } = this.slots
    return this.listedRows.filter(
      (row) => cells[row + STATUS]! & LOADED && (!owner || this.ownerOf(row) === owner),
    )
  }

  unloadRow(row: number): void {
    const { cells } = this.slots
    this.editRow(row)
    copyWord(cells, row + STORED, cells, row + VALUE)
    cells[row + STATUS]! &= KNOWN
  }

  /** Empties the working set. If it is kept, what it holds of touched accounts is stored. */
  protected unloadAll(isKept: boolean): void {
    const { listedAccounts, listedRows } = this
    const { cells } = this.slots
    // Locally, what has been read counts as known too, which matters once it is made persistent.
    const isLocal = isKept && this.view.source === undefined
    for (const row of listedRows) {
      if (!(cells[row + STATUS]! & LOADED)) continue
      this.editRow(row)
      const flags = isKept ? (this.ownerOf(row)?.flags ?? 0) : 0
      if (flags & TOUCHED) copyWord(cells, row + VALUE, cells, row + STORED)
      else copyWord(cells, row + STORED, cells, row + VALUE)
      cells[row + STATUS] = isLocal || flags & TOUCHED ? KNOWN : cells[row + STATUS]! & KNOWN
    }
    while (listedAccounts.length > 0) {
      const account = listedAccounts[listedAccounts.length - 1]!
      if (account.flags & LOADED) {
        this.editAccount(account)
        if (isKept && account.flags & TOUCHED) account.reset(this.settle(account))
        else account.reset(account.stored ?? (isLocal ? EMPTY_ACCOUNT : undefined))
      }
      listedAccounts.pop()!.isListed = false
    }
    while (listedRows.length > 0) cells[listedRows.pop()! + IS_LISTED] = 0
  }

  /** What is to be stored of a touched account. */
  private settle(account: Account): Readonly<AccountValues> {
    const { balance, nonce, code, flags, stored = EMPTY_ACCOUNT } = account
    if (flags & DESTROYED) {
      for (const row of this.slotsOf(account)) {
        this.storeRow(row, ZERO_WORD, 0)
        // It has no slots left for another fork to copy.
        this.slots.cells[row + STATUS]! &= ~KNOWN
      }
      return { ...EMPTY_ACCOUNT, flags: OWN_STORAGE }
    }
    const lasting = (flags & PRESENT) | (flags & CREATED ? OWN_STORAGE : stored.flags & OWN_STORAGE)
    const isSame = balance === stored.balance && nonce === stored.nonce && code === stored.code
    return isSame && lasting === stored.flags ? stored : { balance, nonce, code, flags: lasting }
  }

  private visible(local: Account): Account {
    const { view } = this
    if (view.source === undefined) return local
    const account = this.accountIn(view.space, local)
    if (!account.stored && !(account.flags & LOADED)) this.fetchAccount(view, account)
    return account
  }
}
