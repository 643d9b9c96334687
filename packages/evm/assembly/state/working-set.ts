// What happens to the whole working set, when a transaction ends or another runs inside it.

import {
  CREATED,
  DESTROYED,
  IMAGE_SIZE,
  JOURNAL_LENGTH,
  KIND_SLOT,
  KIND_TRANSIENT,
  KNOWN,
  LOADED,
  OWN_STORAGE,
  PRESENT,
  SPACE,
  TOUCHED,
  WARM,
} from '../../src/state/protocol'
import { isPrewarmed, unloadSlot } from './access'
import * as host from './host'
import { loadJournal } from './journal'
import { StateRecord } from './record'
import { Region } from './region'
import { recordIn } from './table'
import { edit } from './undo-log'

function listedAt(offset: u32): StateRecord {
  return StateRecord.at(load<u32>(Region.listed.start + offset))
}

/** Empties the working set and the journal. If it is kept, what it holds of touched accounts is stored. */
export function unloadAll(isKept: bool): void {
  const listed = Region.listed
  for (let at: u32 = 0; isKept && at < listed.size; at += 4) {
    const record = listedAt(at)
    if (record.has(CREATED) && record.has(TOUCHED)) clearSlots(record, LOADED)
  }
  // Locally, what has been read counts as known too, which matters once it is made persistent.
  const isLocal = isKept && load<u32>(SPACE) === 0
  for (let at: u32 = 0; at < listed.size; at += 4) {
    const slot = listedAt(at)
    if (slot.isAccount || !slot.has(LOADED)) continue
    const isStored = isKept && slot.kind === KIND_SLOT && StateRecord.at(slot.owner).has(TOUCHED)
    edit(slot)
    if (isStored) slot.stored.set(slot.value)
    else slot.value.set(slot.stored)
    slot.flags = isLocal || isStored ? KNOWN : slot.flags & KNOWN
  }
  for (let at: u32 = 0; at < listed.size; at += 4) {
    const account = listedAt(at)
    if (!account.has(LOADED)) continue
    edit(account)
    if (isKept && account.has(TOUCHED)) storeAccount(account)
    else if (isLocal) account.isKnown = 1
    account.value.set(account.stored)
    account.nonce = account.storedNonce
    account.codeId = account.storedCodeId
    account.flags = account.storedFlags
  }
  for (let at: u32 = 0; at < listed.size; at += 4) listedAt(at).isListed = 0
  listed.size = 0
  loadJournal(0, 0)
}

/** Spares those with one of the flags. The others are left with no value for another fork to copy. */
function clearSlots(account: StateRecord, spared: u32): void {
  for (let id = account.nextSlot; id !== 0; id = StateRecord.at(id).nextSlot) {
    const slot = StateRecord.at(id)
    if (slot.has(spared) || (slot.flags === 0 && slot.stored.isZero)) continue
    edit(slot)
    slot.value.setSmall(0)
    slot.stored.setSmall(0)
    slot.flags = 0
  }
}

function storeAccount(account: StateRecord): void {
  if (account.has(DESTROYED)) {
    clearSlots(account, 0)
    account.value.setSmall(0)
    account.nonce = 0
    account.codeId = 0
    account.flags = CREATED
  }
  account.isKnown = 1
  account.stored.set(account.value)
  account.storedNonce = account.nonce
  account.storedCodeId = account.codeId
  account.storedFlags =
    (account.flags & PRESENT) |
    (account.has(CREATED) ? OWN_STORAGE : account.storedFlags & OWN_STORAGE)
}

/** Makes all accounts and slots cold. With `asksHost`, it spares those that the host names. */
export function cool(asksHost: bool): void {
  for (let at: u32 = 0; at < Region.listed.size; at += 4) {
    const record = listedAt(at)
    if (!record.has(LOADED) || !record.has(WARM)) continue
    if (record.isAccount && isPrewarmed(record)) continue
    if (asksHost && host.staysWarm(record.isAccount ? record.id : record.owner)) continue
    edit(record)
    record.flags &= ~WARM
  }
}

function clearTransientStorage(): void {
  for (let at: u32 = 0; at < Region.listed.size; at += 4) {
    const record = listedAt(at)
    if (record.kind === KIND_TRANSIENT && record.has(LOADED)) unloadSlot(record)
  }
}

/** Starts a transaction on a cold copy of the working set, which it adds to the outer sets. */
export function beginIsolation(): void {
  for (let at: u32 = 0; at < Region.listed.size; at += 4) {
    const record = listedAt(at)
    if (!record.has(LOADED)) continue
    record.saveTo(Region.outerSets.take(IMAGE_SIZE))
    // Warming would do this too, but `warmSlot` does not.
    if (record.isAccount || record.original.equals(record.value)) continue
    edit(record)
    record.original.set(record.value)
  }
  cool(false)
  clearTransientStorage()
  store<u32>(JOURNAL_LENGTH, 0)
}

/** Merges its result, past the journal, with the outer set that lies between these offsets. */
export function endIsolation(start: u32, end: u32): void {
  clearTransientStorage()
  for (let at = start; at < end; at += IMAGE_SIZE) {
    const named = StateRecord.at(load<u32>(Region.outerSets.start + at))
    const record = recordIn(load<u32>(SPACE), named)
    edit(record)
    const outer = StateRecord.inImage(Region.outerSets.start + at)
    if (record.isAccount) mergeAccount(record, outer)
    else mergeSlot(record, outer)
  }
  Region.outerSets.size = start
}

function mergeAccount(account: StateRecord, outer: StateRecord): void {
  if (account.has(LOADED)) {
    // What the inner transaction warmed counts outside only for accounts that are new there.
    account.flags = (account.flags & ~WARM) | outer.flags
    return
  }
  account.value.set(outer.value)
  account.nonce = outer.nonce
  account.codeId = outer.codeId
  account.flags = outer.flags
}

function mergeSlot(slot: StateRecord, outer: StateRecord): void {
  if (!slot.has(LOADED)) slot.value.set(outer.value)
  slot.original.set(outer.original)
  slot.flags |= outer.flags & ~KNOWN
}
