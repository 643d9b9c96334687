import type { Address as StockAddress } from '@ethereumjs/util'
import type { Address } from '../bytes.ts'
import { Account, type AccountValues, KnownAddress, OWN_STORAGE } from './account.ts'
import { FIRST_FREE_COLUMN, NO_ROW, OWNER, WordTable } from './word-table.ts'
import { copyWord, equalWords, readWord, toLimbs, writeWord } from './words.ts'

// The columns of a storage row. A row of transient storage has only VALUE.
export const VALUE = FIRST_FREE_COLUMN
/** What the slot held when it was last warmed, which is what prices SSTORE (EIP-2200). */
export const ORIGINAL = VALUE + 8
export const IS_WARM = ORIGINAL + 8
/** Whether it is in the Store's list for this transaction. */
export const IS_ACCESSED = IS_WARM + 1
const OLDER_SLOT = IS_ACCESSED + 1

export function createTransientTable(): WordTable {
  return new WordTable(VALUE + 8)
}

/** How many records there are, which is all that is needed to drop those made later. */
export interface TableSizes {
  readonly accountCount: number
  readonly slotsEnd: number
}

/** The state of another chain at one block. A read throws a StateMiss until it has been fetched. */
export interface StateSource {
  account(address: Address): AccountValues
  storage(address: Address, slot: bigint): bigint
  blockHash(number: bigint): bigint
}

export const LOCAL_SPACE = 0

/** Decides which record an address leads to. Each fork has a space of records to itself. */
export interface View {
  readonly space: number
  /** Fills new records. Undefined on the local chain. */
  readonly source: StateSource | undefined
  /** Persistent accounts, each with the space whose record serves it under every view. */
  readonly shared: ReadonlyMap<Address, number>
}

const RECENT_ACCOUNTS = 64

const addressLimbs = new Int32Array(8)
const addressBytes = new Uint8Array(addressLimbs.buffer)

/** Finds the record of an account or slot, and makes one the first time. */
export class Tables {
  readonly accounts: Account[] = []
  /** Row `n * rowSize` holds the address of account `n` as a word, and is owned by its space. */
  readonly addresses = new WordTable(FIRST_FREE_COLUMN)
  readonly slots = new WordTable(OLDER_SLOT + 1)
  /** What storage rows held when they were made, where that is not zero. */
  readonly loadedSlots = new Map<number, bigint>()
  view: View = { space: LOCAL_SPACE, source: undefined, shared: new Map() }
  /** The indexes of accounts that code has named lately, which spare it the table. */
  private readonly recent = new Int32Array(RECENT_ACCOUNTS)
  /** The local records. Every address that has been met has one. */
  private readonly accountsByHex = new Map<Address, Account>()

  account(address: Address): Account {
    return this.visible(this.localAccount(address))
  }

  accountOf(address: StockAddress): Account {
    const local = address instanceof KnownAddress ? this.accounts[address.index] : undefined
    return this.visible(local?.address === address ? local : this.localAccount(address.toString()))
  }

  /** Takes the low 160 bits of a word as an address. */
  accountAtWord(limbs: Int32Array, at: number): Account {
    return this.visible(this.localAccountAtWord(limbs, at))
  }

  localAccount(address: Address): Account {
    return this.accountsByHex.get(address) ?? this.localAccountAtWord(toLimbs(BigInt(address)), 0)
  }

  /** For an account that is about to be overwritten. */
  accountWithoutLoading(address: Address): Account {
    return this.recordIn(this.spaceOf(address, this.view), this.localAccount(address), undefined)
  }

  isVisible(account: Account, view = this.view): boolean {
    const space = this.addresses.cells[account.index * FIRST_FREE_COLUMN + OWNER]
    return space === this.spaceOf(account.hex, view)
  }

  writeAddress(account: Account, limbs: Int32Array, at: number): void {
    copyWord(this.addresses.cells, account.index * FIRST_FREE_COLUMN, limbs, at)
  }

  /** The storage row of a slot. */
  slot(account: Account, key: Int32Array, keyAt: number): number {
    const found = this.slots.find(account.index, key, keyAt)
    if (found !== NO_ROW) return found
    const source = account.flags & OWN_STORAGE ? undefined : this.view.source
    const value = source?.storage(account.hex, readWord(key, keyAt))
    const row = this.addSlot(account, key, keyAt)
    if (value) {
      writeWord(this.slots.cells, row + VALUE, value)
      this.loadedSlots.set(row, value)
    }
    return row
  }

  /** For a slot that is about to be overwritten. */
  slotWithoutLoading(account: Account, key: Int32Array, keyAt: number): number {
    const found = this.slots.find(account.index, key, keyAt)
    return found === NO_ROW ? this.addSlot(account, key, keyAt) : found
  }

  /** The storage rows of an account, oldest first. */
  slotsOf(account: Account): number[] {
    const rows: number[] = []
    for (let row = account.newestSlot; row !== NO_ROW; row = this.slots.cells[row + OLDER_SLOT]!) {
      rows.push(row)
    }
    return rows.reverse()
  }

  sizes(): TableSizes {
    return { accountCount: this.accounts.length, slotsEnd: this.slots.end }
  }

  truncate({ accountCount, slotsEnd }: TableSizes): void {
    const { cells, rowSize } = this.slots
    for (let row = this.slots.end - rowSize; row >= slotsEnd; row -= rowSize) {
      this.accounts[cells[row + OWNER]!]!.newestSlot = cells[row + OLDER_SLOT]!
      if (this.loadedSlots.size > 0) this.loadedSlots.delete(row)
    }
    this.slots.truncate(slotsEnd)
    while (this.accounts.length > accountCount) {
      const { hex, isLocal, address } = this.accounts.pop()!
      if (isLocal) this.accountsByHex.delete(hex)
      else this.accounts[address.index]!.standIn = undefined
    }
    this.addresses.truncate(accountCount * FIRST_FREE_COLUMN)
  }

  private visible(local: Account): Account {
    const { view } = this
    if (view.source === undefined) return local
    if (local.standIn?.view !== view) {
      local.standIn = {
        view,
        account: this.recordIn(this.spaceOf(local.hex, view), local, view.source),
      }
    }
    return local.standIn.account
  }

  private spaceOf(address: Address, view: View): number {
    return view.source === undefined ? LOCAL_SPACE : (view.shared.get(address) ?? view.space)
  }

  private recordIn(space: number, local: Account, source: StateSource | undefined): Account {
    this.writeAddress(local, addressLimbs, 0)
    const row = this.addresses.find(space, addressLimbs, 0)
    if (row !== NO_ROW) return this.accounts[row / FIRST_FREE_COLUMN]!
    const account = new Account(this.accounts.length, local.address)
    account.loaded = source?.account(local.hex) ?? account.loaded
    account.assign(account.loaded)
    account.isAlwaysWarm = local.isAlwaysWarm
    account.isPrecompile = local.isPrecompile
    this.addresses.add(space, addressLimbs, 0)
    this.accounts.push(account)
    return account
  }

  private localAccountAtWord(limbs: Int32Array, at: number): Account {
    const place = (limbs[at]! ^ limbs[at + 4]!) & (RECENT_ACCOUNTS - 1)
    const recent = this.accounts[this.recent[place]!]
    if (
      recent?.isLocal &&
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
    const account = new Account(length, new KnownAddress(bytes, length))
    this.addresses.add(LOCAL_SPACE, addressLimbs, 0)
    this.accounts.push(account)
    this.accountsByHex.set(account.hex, account)
    return account
  }

  private addSlot(account: Account, key: Int32Array, keyAt: number): number {
    const row = this.slots.add(account.index, key, keyAt)
    this.slots.cells[row + OLDER_SLOT] = account.newestSlot
    account.newestSlot = row
    return row
  }
}
