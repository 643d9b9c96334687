import type { Address as StockAddress } from '@ethereumjs/util'
import { type Address, toAddress } from '../bytes.ts'
import { Account, KnownAddress } from './account.ts'
import { FIRST_FREE_COLUMN, NO_ROW, OWNER, WordTable } from './word-table.ts'
import { copyWord, readWord, toLimbs } from './words.ts'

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

const addressLimbs = new Int32Array(8)

/** Finds the record of an account or slot, and makes an empty one the first time. */
export class Tables {
  readonly accounts: Account[] = []
  /** Row `n * rowSize` holds the address of account `n` as a word. */
  readonly addresses = new WordTable(FIRST_FREE_COLUMN)
  readonly slots = new WordTable(OLDER_SLOT + 1)
  private readonly accountsByHex = new Map<Address, Account>()

  account(address: Address): Account {
    return this.accountsByHex.get(address) ?? this.accountAtWord(toLimbs(BigInt(address)), 0)
  }

  accountOf(address: StockAddress): Account {
    const account = address instanceof KnownAddress ? this.accounts[address.index] : undefined
    return account?.address === address ? account : this.account(address.toString())
  }

  /** Takes the low 160 bits of a word as an address. */
  accountAtWord(limbs: Int32Array, at: number): Account {
    for (let limb = 0; limb < 5; limb++) addressLimbs[limb] = limbs[at + limb]!
    const row = this.addresses.find(0, addressLimbs, 0)
    if (row !== NO_ROW) return this.accounts[row / FIRST_FREE_COLUMN]!
    this.addresses.add(0, addressLimbs, 0)
    const account = new Account(toAddress(readWord(addressLimbs, 0)), this.accounts.length)
    this.accounts.push(account)
    this.accountsByHex.set(account.hex, account)
    return account
  }

  writeAddress(account: Account, limbs: Int32Array, at: number): void {
    copyWord(this.addresses.cells, account.index * FIRST_FREE_COLUMN, limbs, at)
  }

  /** The storage row of a slot. */
  slot(account: Account, key: Int32Array, keyAt: number): number {
    let row = this.slots.find(account.index, key, keyAt)
    if (row === NO_ROW) {
      row = this.slots.add(account.index, key, keyAt)
      this.slots.cells[row + OLDER_SLOT] = account.newestSlot
      account.newestSlot = row
    }
    return row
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
    }
    this.slots.truncate(slotsEnd)
    while (this.accounts.length > accountCount) this.accountsByHex.delete(this.accounts.pop()!.hex)
    this.addresses.truncate(accountCount * FIRST_FREE_COLUMN)
  }
}
