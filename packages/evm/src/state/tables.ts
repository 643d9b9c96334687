import type { Address } from '../bytes.ts'
import { Account, KnownAddress } from './account.ts'
import { FIRST_FREE_COLUMN, NO_ROW, OWNER, WordTable } from './word-table.ts'
import { copyWord, equalWords, toLimbs } from './words.ts'

// The columns of a storage row.
export const VALUE = FIRST_FREE_COLUMN
/** What the slot held when it was last warmed, which is what prices SSTORE (EIP-2200). */
export const ORIGINAL = VALUE + 8
/** LOADED and WARM, as for an account, and KNOWN. */
export const STATUS = ORIGINAL + 8
/** What the slot holds between transactions. Outside the working set, VALUE is the same. */
export const STORED = STATUS + 1
/** The epoch of the Timeline in which the row was last saved. */
export const STAMP = STORED + 8
export const IS_LISTED = STAMP + 1
const OLDER_SLOT = IS_LISTED + 1

/** STORED has been fetched or written. */
export const KNOWN = 4

export const LOCAL_SPACE = 0

/** How many records there are, which is all that is needed to drop those made later. */
export interface TableSizes {
  readonly accountCount: number
  readonly slotsEnd: number
}

const RECENT_ACCOUNTS = 64

const addressLimbs = new Int32Array(8)
const addressBytes = new Uint8Array(addressLimbs.buffer)

/**
 * Finds the record of an account or slot, and makes an empty one the first time. The local chain
 * and each fork have a space of records to themselves.
 */
export class Tables {
  readonly accounts: Account[] = []
  /** A transient slot is a row whose owner is `~index` of the account's local record. */
  readonly slots = new WordTable(OLDER_SLOT + 1)
  /** Row `n * rowSize` holds the address of account `n` as a word, and is owned by its space. */
  private readonly addresses = new WordTable(FIRST_FREE_COLUMN)
  /** The indexes of accounts that code has named lately, which spare it the table. */
  private readonly recent = new Int32Array(RECENT_ACCOUNTS)
  /** The local records. Every address that has been met has one. */
  private readonly accountsByHex = new Map<Address, Account>()

  localAccount(address: Address): Account {
    return this.accountsByHex.get(address) ?? this.localAccountAtWord(toLimbs(BigInt(address)), 0)
  }

  /** The record of the same address in a space. */
  accountIn(space: number, account: Account): Account {
    if (account.space === space) return account
    const local = this.accounts[account.address.index]!
    if (local.standIn?.space === space) return local.standIn
    this.writeAddress(local, addressLimbs, 0)
    const row = this.addresses.find(space, addressLimbs, 0)
    local.standIn =
      row === NO_ROW ? this.addAccount(space, local) : this.accounts[row / FIRST_FREE_COLUMN]!
    return local.standIn
  }

  writeAddress(account: Account, limbs: Int32Array, at: number): void {
    copyWord(this.addresses.cells, account.index * FIRST_FREE_COLUMN, limbs, at)
  }

  rowOf(account: Account, key: Int32Array, keyAt: number): number {
    const found = this.slots.find(account.index, key, keyAt)
    if (found !== NO_ROW) return found
    const row = this.slots.add(account.index, key, keyAt)
    this.slots.cells[row + OLDER_SLOT] = account.newestSlot
    account.newestSlot = row
    return row
  }

  /** The row of the same slot in a space. */
  rowIn(space: number, row: number): number {
    const owner = this.ownerOf(row)
    if (!owner || owner.space === space) return row
    return this.rowOf(this.accountIn(space, owner), this.slots.cells, row)
  }

  /** Undefined for a transient slot. */
  ownerOf(row: number): Account | undefined {
    const owner = this.slots.cells[row + OWNER]!
    return owner < 0 ? undefined : this.accounts[owner]
  }

  /** The storage rows of an account, oldest first. */
  slotsOf(account: Account): number[] {
    const rows: number[] = []
    for (let row = account.newestSlot; row !== NO_ROW; row = this.slots.cells[row + OLDER_SLOT]!) {
      rows.push(row)
    }
    return rows.reverse()
  }

  protected truncate({ accountCount, slotsEnd }: TableSizes): void {
    const { cells, rowSize } = this.slots
    for (let row = this.slots.end - rowSize; row >= slotsEnd; row -= rowSize) {
      const owner = this.ownerOf(row)
      if (owner) owner.newestSlot = cells[row + OLDER_SLOT]!
    }
    this.slots.truncate(slotsEnd)
    while (this.accounts.length > accountCount) {
      const { hex, space, address } = this.accounts.pop()!
      if (space === LOCAL_SPACE) this.accountsByHex.delete(hex)
      else this.accounts[address.index]!.standIn = undefined
    }
    this.addresses.truncate(accountCount * FIRST_FREE_COLUMN)
  }

  private addAccount(space: number, local: Account): Account {
    const account = new Account(this.accounts.length, space, local.address)
    account.isAlwaysWarm = local.isAlwaysWarm
    account.isPrecompile = local.isPrecompile
    this.addresses.add(space, addressLimbs, 0)
    this.accounts.push(account)
    return account
  }

  /** Takes the low 160 bits of a word as an address. */
  protected localAccountAtWord(limbs: Int32Array, at: number): Account {
    const place = (limbs[at]! ^ limbs[at + 4]!) & (RECENT_ACCOUNTS - 1)
    const recent = this.accounts[this.recent[place]!]
    if (
      recent?.space === LOCAL_SPACE &&
      equalWords(this.addresses.cells, recent.index * FIRST_FREE_COLUMN, limbs, at)
    ) {
      return recent
    }
    for (let limb = 0; limb < 5; limb++) addressLimbs[limb] = limbs[at + limb]!
    const row = this.addresses.find(LOCAL_SPACE, addressLimbs, 0)
    const account =
      row === NO_ROW ? this.addLocalAccount() : this.accounts[row / FIRST_FREE_COLUMN]!
    this.recent[place] = account.index
    return account
  }

  private addLocalAccount(): Account {
    const bytes = new Uint8Array(20)
    for (let index = 0; index < 20; index++) bytes[index] = addressBytes[19 - index]!
    const { length } = this.accounts
    const account = new Account(length, LOCAL_SPACE, new KnownAddress(bytes, length))
    this.addresses.add(LOCAL_SPACE, addressLimbs, 0)
    this.accounts.push(account)
    this.accountsByHex.set(account.hex, account)
    return account
  }
}
