import type { Address } from '../bytes.ts'
import { Account } from './account.ts'
import {
  KIND_ACCOUNT,
  KIND_SLOT,
  OWNER_KIND,
  RECORD_SIZE,
  RECORDS,
  UNSET_CODE,
} from './protocol.ts'
import { LOCAL, NEXT_SLOT, OWNER, Records, TRAITS } from './records.ts'

export const LOCAL_SPACE = 0

/** Each message looks several accounts up, and an array takes a fifth of a Map's time. */
const RECENT_COUNT = 64
const ADDRESS_LENGTH = 42

/**
 * Finds the record of an account or slot, and makes an empty one the first time. The local chain
 * and each fork have a space of records to themselves.
 */
export abstract class Tables extends Records {
  /** The accounts that the host has looked at, in the order of their records. */
  private readonly accounts: Account[] = []
  private readonly accountsByRecord = new Map<number, Account>()
  /** The local ones among them. */
  private readonly accountsByHex = new Map<Address, Account>()
  private readonly recentAccounts = new Array<Account | undefined>(RECENT_COUNT).fill(undefined)
  private readonly assignedTraits = new Map<number, readonly Address[]>()
  private newestWithTrait = 0

  localAccount(address: Address): Account {
    return this.accountsByHex.get(address) ?? this.findLocal(address)
  }

  accountAt(record: number): Account {
    const place = (record >> 5) & (RECENT_COUNT - 1)
    const recent = this.recentAccounts[place]
    if (recent?.record === record && recent.isLive) return recent
    const account = this.accountsByRecord.get(record) ?? this.addView(record)
    this.recentAccounts[place] = account
    return account
  }

  /** The record of the same address in a space. */
  accountIn(space: number, account: Account): Account {
    return account.space === space ? account : this.accountAt(this.recordIn(space, account.record))
  }

  /** The record of the same account or slot in a space. */
  recordIn(space: number, sibling: number): number {
    return this.core.recordIn(space, sibling)
  }

  transientSlotOf({ record }: Account, key: bigint): number {
    return this.operand(key).transientSlotOf(record)
  }

  isAccount(record: number): boolean {
    return (this.field(record, OWNER) & OWNER_KIND) === KIND_ACCOUNT
  }

  /** The account that a record is, or is a slot of. Undefined for a transient slot. */
  ownerOf(record: number): Account | undefined {
    if (this.isAccount(record)) return this.accountAt(record)
    const owner = this.field(record, OWNER)
    return (owner & OWNER_KIND) === KIND_SLOT ? this.accountAt(owner) : undefined
  }

  /** The slots of an account, oldest first. */
  slotsOf({ record }: Account): number[] {
    const slots: number[] = []
    for (let slot = this.field(record, NEXT_SLOT); slot; slot = this.field(slot, NEXT_SLOT)) {
      slots.push(slot)
    }
    return slots.reverse()
  }

  allAccounts(): Account[] {
    const accounts: Account[] = []
    for (let record = UNSET_CODE; record < this.sizeOf(RECORDS); record += RECORD_SIZE) {
      if (this.isAccount(record)) accounts.push(this.accountAt(record))
    }
    return accounts
  }

  /** Gives a trait to these addresses and no others, also after a rollback. */
  assignTrait(trait: number, addresses: readonly Address[]): void {
    for (const address of this.assignedTraits.get(trait) ?? []) {
      const { record } = this.localAccount(address)
      this.setField(record, TRAITS, this.field(record, TRAITS) & ~trait)
    }
    this.assignedTraits.set(trait, addresses)
    for (const address of addresses) {
      const { record } = this.localAccount(address)
      this.setField(record, TRAITS, this.field(record, TRAITS) | trait)
      this.newestWithTrait = Math.max(this.newestWithTrait, record)
    }
  }

  protected override truncate(end: number): void {
    const { accounts } = this
    super.truncate(end)
    while (accounts.length > 0 && accounts[accounts.length - 1]!.record >= end) {
      const account = accounts.pop()!
      const { record, space, hex } = account
      account.isLive = false
      this.accountsByRecord.delete(record)
      if (space === LOCAL_SPACE) this.accountsByHex.delete(hex)
    }
    if (this.newestWithTrait < end) return
    this.newestWithTrait = 0
    for (const [trait, addresses] of this.assignedTraits) this.assignTrait(trait, addresses)
  }

  /** The view keeps the caller's own string, with which it then compares at once. */
  private findLocal(address: Address): Account {
    const record = this.operand(BigInt(address)).localAccount()
    const hex = address.length === ADDRESS_LENGTH ? (address.toLowerCase() as Address) : undefined
    return this.accountsByRecord.get(record) ?? this.addView(record, hex)
  }

  private addView(record: number, hex?: Address): Account {
    const { accounts } = this
    const local = this.field(record, LOCAL)
    const address = local === record ? this.readAddress(record) : this.accountAt(local).address
    const account = new Account(this, record, this.field(record, OWNER) >> 2, address, hex)
    let place = accounts.length
    for (; place > 0 && accounts[place - 1]!.record > record; place--) {
      accounts[place] = accounts[place - 1]!
    }
    accounts[place] = account
    account.isLive = true
    this.accountsByRecord.set(record, account)
    if (local === record) this.accountsByHex.set(account.hex, account)
    return account
  }

  private readAddress(record: number): Uint8Array {
    const bytes = new Uint8Array(20)
    const memory = this.heap.bytes
    const last = this.cellOf(record) * 4 + 19
    for (let index = 0; index < 20; index++) bytes[index] = memory[last - index]!
    return bytes
  }
}
