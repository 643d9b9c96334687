// What a transaction does to accounts and slots: it loads, warms and changes them.

import {
  ALWAYS_WARM,
  CREATED,
  HAS_ACCESS_LIST,
  JUST_CREATED,
  JUST_DESTROYED,
  KIND_SLOT,
  KNOWN,
  LOADED,
  SPACE,
  TOUCHED,
  UNDO_BALANCE_RAISED,
  UNDO_FLAGS_RAISED,
  UNDO_SLOT,
  UNDO_SLOT_WARMED,
  UNSET_CODE,
  WARM,
  WARM_COINBASE,
} from '../../src/state/protocol'
import { Word } from '../word'
import * as host from './host'
import { addEntry, joinSince, journalLength } from './journal'
import { StateRecord } from './record'
import { accountIn, slotOf } from './table'
import { edit } from './undo-log'

/** The record of an address on the active fork, or else the local one. */
export function visibleAccount(local: StateRecord): StateRecord {
  const space = load<u32>(SPACE)
  if (space === 0) return local
  const account = accountIn(space, local)
  if (account.isKnown === 0 && !account.has(LOADED)) host.fetchRecord(account.id)
  return account
}

export function visibleSlot(account: StateRecord, key: Word): StateRecord {
  const slot = slotOf(account, key)
  if (load<u32>(SPACE) !== 0 && !account.has(CREATED) && !slot.has(LOADED | KNOWN)) {
    host.fetchRecord(slot.id)
  }
  return slot
}

function isInAccessList(record: StateRecord): bool {
  return load<u32>(HAS_ACCESS_LIST) !== 0 && host.isInAccessList(record.id)
}

/** Whether it is warm from the start of the transaction, without being loaded. */
export function isPrewarmed(account: StateRecord): bool {
  return (
    (account.local.traits & ALWAYS_WARM) !== 0 ||
    account.localId === load<u32>(WARM_COINBASE) ||
    isInAccessList(account)
  )
}

export function isWarm(record: StateRecord): bool {
  return record.has(WARM) || (record.isAccount ? isPrewarmed(record) : isInAccessList(record))
}

/** Readies an account for a change that the journal does not see. */
export function loadAccount(account: StateRecord): void {
  edit(account)
  account.flags |= LOADED
}

export function raiseFlags(account: StateRecord, flags: u32): void {
  const raised = flags & ~account.flags
  if (raised === 0) return
  loadAccount(account)
  addEntry(UNDO_FLAGS_RAISED, account).limb0 = raised
  account.flags |= raised
}

export function touch(account: StateRecord): void {
  if (!account.has(TOUCHED)) raiseFlags(account, TOUCHED)
}

/** Returns whether the account was cold. */
export function warmAccount(account: StateRecord): bool {
  if (account.has(WARM)) return false
  const wasCold = !isPrewarmed(account)
  const isNew = !account.has(LOADED)
  loadAccount(account)
  if (isNew && !wasCold) account.flags |= WARM
  // Only an earlier isolated call leaves a cold account with these flags. forge settles them now.
  if (account.has(JUST_DESTROYED)) {
    for (let id = account.nextSlot; id !== 0; id = StateRecord.at(id).nextSlot) {
      if (StateRecord.at(id).has(LOADED)) unloadSlot(StateRecord.at(id))
    }
    account.value.setSmall(0)
    account.nonce = 0
    account.codeId = 0
  }
  account.flags &= ~(JUST_CREATED | JUST_DESTROYED)
  raiseFlags(account, WARM)
  return wasCold
}

/** Comes before an account's code is run, copied or measured. */
export function useCode(account: StateRecord): void {
  if (account.codeId !== UNSET_CODE) return
  loadAccount(account)
  account.codeId = 0
}

/** It touches neither account, and checks neither balance. */
export function transfer(from: StateRecord, to: StateRecord, amount: Word): void {
  const length = journalLength()
  loadAccount(from)
  const debit = addEntry(UNDO_BALANCE_RAISED, from)
  debit.set(amount)
  debit.negate()
  from.value.setDifference(from.value, amount)
  loadAccount(to)
  addEntry(UNDO_BALANCE_RAISED, to).set(amount)
  to.value.setSum(to.value, amount)
  joinSince(length)
}

function isBeneathCreated(slot: StateRecord): bool {
  return slot.kind === KIND_SLOT && StateRecord.at(slot.owner).has(CREATED)
}

/** Comes before a slot is loaded or changed. */
function editSlot(slot: StateRecord): void {
  edit(slot)
  if (slot.has(LOADED)) return
  if (isBeneathCreated(slot)) slot.value.setSmall(0)
  slot.original.set(slot.value)
  slot.flags |= LOADED
}

/** Returns whether the slot was cold. */
export function warmSlot(slot: StateRecord): bool {
  if (slot.has(WARM)) return false
  const wasCold = !isInAccessList(slot)
  editSlot(slot)
  if (wasCold) addEntry(UNDO_SLOT_WARMED, slot)
  slot.flags |= WARM
  slot.original.set(slot.value)
  return wasCold
}

/** The change outlasts the transaction only if the slot's account is touched. */
export function setSlot(slot: StateRecord, value: Word): void {
  const isHidden = !slot.has(LOADED) && isBeneathCreated(slot)
  if (isHidden ? value.isZero : slot.value.equals(value)) return
  editSlot(slot)
  addEntry(UNDO_SLOT, slot).set(slot.value)
  slot.value.set(value)
}

export function unloadSlot(slot: StateRecord): void {
  edit(slot)
  slot.value.set(slot.stored)
  slot.flags &= KNOWN
}
