// One hash table finds every record by its owner and key. Only the newest records can be removed.

import {
  KIND_ACCOUNT,
  KIND_SLOT,
  KIND_TRANSIENT,
  RECORD_SIZE,
  UNSET_CODE,
} from '../../src/state/protocol'
import { SCRATCH_WORD } from '../layout'
import { Word } from '../word'
import { StateRecord } from './record'
import { Region } from './region'

const MIXER: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15

function bucketOf(owner: u32, key: Word): usize {
  let mixed = (key.limb0 + (u64(owner) << 32)) * MIXER
  mixed = (rotl(mixed, 29) ^ key.limb1) * MIXER
  mixed = (rotl(mixed, 29) ^ key.limb2) * MIXER
  mixed = (rotl(mixed, 29) ^ key.limb3) * MIXER
  // The high bits of a product are the well mixed ones.
  return Region.buckets.start + ((u32(mixed >> 32) >> clz(Region.buckets.size - 1)) & ~3)
}

/** Returns the record's offset, or zero if there is none. */
export function find(owner: u32, key: Word): u32 {
  let id = load<u32>(bucketOf(owner, key))
  while (id !== 0) {
    const record = StateRecord.at(id)
    if (record.owner === owner && record.key.equals(key)) break
    id = record.nextInBucket
  }
  return id
}

function link(record: StateRecord): void {
  const bucket = bucketOf(record.owner, record.key)
  record.nextInBucket = load<u32>(bucket)
  store<u32>(bucket, record.id)
}

/** Adds a record of zeros for a key that is not in the table. */
export function add(owner: u32, key: Word): StateRecord {
  const records = Region.records
  const buckets = Region.buckets
  if (records.size / RECORD_SIZE >= buckets.size >> 2) {
    buckets.take(buckets.size)
    memory.fill(buckets.start, 0, buckets.size)
    for (let id: u32 = UNSET_CODE + RECORD_SIZE; id < records.size; id += RECORD_SIZE) {
      link(StateRecord.at(id))
    }
  }
  const record = changetype<StateRecord>(records.take(RECORD_SIZE))
  for (let word: u32 = 1; word < u32(RECORD_SIZE / 32); word++) record.key.below(word).setSmall(0)
  record.key.set(key)
  record.owner = owner
  link(record)
  return record
}

/** Removes the records from `end` on. */
export function truncate(end: u32): void {
  const records = Region.records
  while (records.size > end) {
    records.size -= RECORD_SIZE
    const record = StateRecord.at(records.size)
    // The newest record is always first in its bucket, and in its account's chain.
    store<u32>(bucketOf(record.owner, record.key), record.nextInBucket)
    if (record.kind === KIND_SLOT) StateRecord.at(record.owner).nextSlot = record.nextSlot
  }
}

/** Takes the low 160 bits of a word as an address. */
export function localAccount(word: Word): StateRecord {
  const address = Word.at(SCRATCH_WORD)
  address.setLimbs(word.limb0, word.limb1, u64(u32(word.limb2)), 0)
  const id = find(KIND_ACCOUNT, address)
  if (id !== 0) return StateRecord.at(id)
  const account = add(KIND_ACCOUNT, address)
  account.localId = account.id
  return account
}

/** The record of the same address in a space. */
export function accountIn(space: u32, sibling: StateRecord): StateRecord {
  if (sibling.space === space) return sibling
  const owner = (space << 2) | KIND_ACCOUNT
  const id = find(owner, sibling.key)
  if (id !== 0) return StateRecord.at(id)
  const account = add(owner, sibling.key)
  account.localId = sibling.localId
  return account
}

export function slotOf(account: StateRecord, key: Word): StateRecord {
  const id = find(account.id, key)
  if (id !== 0) return StateRecord.at(id)
  const slot = add(account.id, key)
  slot.nextSlot = account.nextSlot
  account.nextSlot = slot.id
  return slot
}

export function transientSlotOf(account: StateRecord, key: Word): StateRecord {
  const owner = account.localId | KIND_TRANSIENT
  const id = find(owner, key)
  return id !== 0 ? StateRecord.at(id) : add(owner, key)
}

/** The record of the same account or slot in a space. All spaces share transient slots. */
export function recordIn(space: u32, sibling: StateRecord): StateRecord {
  if (sibling.isAccount) return accountIn(space, sibling)
  if (sibling.kind === KIND_TRANSIENT) return sibling
  const account = StateRecord.at(sibling.owner)
  return account.space === space ? sibling : slotOf(accountIn(space, account), sibling.key)
}
