// forge keeps what a transaction has loaded apart from the stored state, with one such set for
// each fork, and copies those sets about. Tests see that in their gas, and in what a switch keeps.

import type { Address } from '../bytes.ts'
import { whenLoaded } from '../world.ts'
import type { Account, AccountValues } from './account.ts'
import type { JournalPosition } from './journal.ts'
import { KNOWN, PRESENT, WARM } from './protocol.ts'
import { IMAGE_CELLS, IMAGE_START, ORIGINAL, STORED, VALUE } from './records.ts'
import type { Prewarmed, Store } from './store.ts'
import type { View } from './stored-state.ts'
import { copyWord, writeWord } from './words.ts'

/** A copy of a working set. It names records of any space, and can be loaded into any other. */
export interface WorkingSet {
  readonly accounts: ReadonlyMap<Account, AccountValues>
  /** Their images. */
  readonly slots: Int32Array
  readonly journal: JournalPosition
  readonly prewarmed: Prewarmed
}

type Choice = (account: Account, values: AccountValues) => boolean

export function capture(store: Store): WorkingSet {
  const accounts = new Map<Account, AccountValues>()
  for (const account of store.loadedAccounts()) accounts.set(account, account.values())
  const slots = store.imagesOf(store.loadedSlots())
  return { accounts, slots, journal: store.journal.save(), prewarmed: store.prewarmed }
}

function loadSlot(store: Store, images: Int32Array, at: number): void {
  const slot = store.recordIn(store.view.space, images[at]!)
  store.edit(slot)
  for (const column of [VALUE, ORIGINAL]) {
    copyWord(images, at + column - IMAGE_START, store.heap.words, store.cellOf(slot) + column)
  }
  store.setFlags(slot, (store.flagsOf(slot) & KNOWN) | (images[at + 1]! & ~KNOWN))
}

export function loadAccount(store: Store, sibling: Account, values: AccountValues): void {
  const account = store.accountIn(store.view.space, sibling)
  store.edit(account.record)
  account.assign(values)
}

/** Lays the chosen accounts and their slots over the present working set. Without a choice, all. */
export function overlay(store: Store, { accounts, slots }: WorkingSet, chooses?: Choice): void {
  const chosen = new Set<Address | undefined>()
  for (const [account, values] of accounts) {
    if (chooses && !chooses(account, values)) continue
    chosen.add(account.hex)
    loadAccount(store, account, values)
  }
  for (let at = 0; at < slots.length; at += IMAGE_CELLS) {
    if (!chooses || chosen.has(store.ownerOf(slots[at]!)?.hex)) loadSlot(store, slots, at)
  }
}

export function withoutSlotsOf(store: Store, set: WorkingSet, { hex }: Account): WorkingSet {
  const isKept = (_: number, at: number): boolean =>
    store.ownerOf(set.slots[at - (at % IMAGE_CELLS)]!)?.hex !== hex
  return { ...set, slots: set.slots.filter(isKept) }
}

/** The function that it returns makes cold again whatever has been warmed since. */
export function saveWarmth(store: Store): () => void {
  const warmRecords = (): number[] =>
    [...store.loadedAccounts().map(({ record }) => record), ...store.loadedSlots()].filter(
      (record) => store.has(record, WARM),
    )
  const before = new Set(warmRecords())
  return () => {
    for (const record of warmRecords()) {
      if (before.has(record)) continue
      store.edit(record)
      store.setFlags(record, store.flagsOf(record) & ~WARM)
    }
  }
}

/** Drops the present working set, and goes on with another under a view. */
export function resume(store: Store, view: View, set: WorkingSet): void {
  store.endTransaction(false)
  store.setView(view)
  overlay(store, set)
  store.journal.load(set.journal)
  store.prewarmed = set.prewarmed
}

/** A working set in which the chosen accounts have the balance, nonce and code that a view stores. */
export async function rereadAccounts(
  store: Store,
  set: WorkingSet,
  view: View,
  chooses: Choice,
): Promise<WorkingSet> {
  const accounts = new Map(set.accounts)
  const reread = ([account, { flags }]: [Account, AccountValues]): unknown =>
    whenLoaded(() => {
      const stored = store.fetchAccount(view, account)
      accounts.set(account, { ...stored, flags: (flags & ~PRESENT) | (stored.flags & PRESENT) })
    })
  await Promise.all([...accounts].filter((entry) => chooses(...entry)).map(reread))
  return { ...set, accounts }
}

/** The same, and their slots have the stored values too. */
export async function reread(
  store: Store,
  set: WorkingSet,
  view: View,
  chooses: (account: Account) => boolean,
): Promise<WorkingSet> {
  const slots = set.slots.slice()
  const rereadSlot = (_: unknown, index: number): unknown =>
    whenLoaded(() => {
      const at = index * IMAGE_CELLS
      const owner = store.ownerOf(slots[at]!)
      if (!owner || !chooses(owner)) return
      const stored = store.word(store.fetchSlot(view, slots[at]!), STORED)
      writeWord(slots, at + VALUE - IMAGE_START, stored)
    })
  const loading = Array.from({ length: slots.length / IMAGE_CELLS }, rereadSlot)
  const [fresh] = await Promise.all([rereadAccounts(store, set, view, chooses), ...loading])
  return { ...fresh, slots }
}
