// forge keeps what a transaction has loaded apart from the stored state, with one such set for
// each fork, and copies those sets about. Tests see that in their gas, and in what a switch keeps.

import type { Address } from '../bytes.ts'
import { whenLoaded } from '../world.ts'
import { type Account, type AccountValues, LOADED, PRESENT, WARM } from './account.ts'
import type { JournalPosition } from './journal.ts'
import type { Prewarmed, Store } from './store.ts'
import type { View } from './stored-state.ts'
import { KNOWN, ORIGINAL, STATUS, STORED, VALUE } from './tables.ts'
import { copyWord } from './words.ts'

// A saved row is its index, and then its cells from VALUE to STATUS.
const SAVED_VALUE = 1
const SAVED_ORIGINAL = 9
const SAVED_STATUS = 17
const SAVED_ROW_SIZE = 18

/** A copy of a working set. It names records of any space, and can be loaded into any other. */
export interface WorkingSet {
  readonly accounts: ReadonlyMap<Account, AccountValues>
  readonly rows: Int32Array
  readonly journal: JournalPosition
  readonly prewarmed: Prewarmed
}

type Choice = (account: Account, values: AccountValues) => boolean

export function capture(store: Store): WorkingSet {
  const { cells } = store.slots
  const loaded = store.loadedRows()
  const rows = new Int32Array(loaded.length * SAVED_ROW_SIZE)
  let at = 0
  for (const row of loaded) {
    rows[at] = row
    copyWord(cells, row + VALUE, rows, at + SAVED_VALUE)
    copyWord(cells, row + ORIGINAL, rows, at + SAVED_ORIGINAL)
    rows[at + SAVED_STATUS] = cells[row + STATUS]! & ~KNOWN
    at += SAVED_ROW_SIZE
  }
  const accounts = new Map<Account, AccountValues>()
  for (const account of store.loadedAccounts()) accounts.set(account, account.values())
  return { accounts, rows, journal: store.journal.save(), prewarmed: store.prewarmed }
}

function loadSavedRow(store: Store, rows: Int32Array, at: number): void {
  const row = store.rowIn(store.view.space, rows[at]!)
  const { cells } = store.slots
  store.editRow(row)
  copyWord(rows, at + SAVED_VALUE, cells, row + VALUE)
  copyWord(rows, at + SAVED_ORIGINAL, cells, row + ORIGINAL)
  cells[row + STATUS] = (cells[row + STATUS]! & KNOWN) | rows[at + SAVED_STATUS]!
}

export function loadAccount(store: Store, sibling: Account, values: AccountValues): void {
  const account = store.accountIn(store.view.space, sibling)
  store.editAccount(account)
  account.assign(values)
}

/** Lays the chosen accounts and their slots over the present working set. Without a choice, all. */
export function overlay(store: Store, { accounts, rows }: WorkingSet, chooses?: Choice): void {
  const chosen = new Set<Address | undefined>()
  for (const [account, values] of accounts) {
    if (chooses && !chooses(account, values)) continue
    chosen.add(account.hex)
    loadAccount(store, account, values)
  }
  for (let at = 0; at < rows.length; at += SAVED_ROW_SIZE) {
    if (!chooses || chosen.has(store.ownerOf(rows[at]!)?.hex)) loadSavedRow(store, rows, at)
  }
}

/** Drops the present working set, and goes on with another under a view. */
export function resume(store: Store, view: View, set: WorkingSet): void {
  store.endTransaction(false)
  store.view = view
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
  const rows = set.rows.slice()
  const rereadRow = (_: unknown, index: number): unknown =>
    whenLoaded(() => {
      const at = index * SAVED_ROW_SIZE
      const owner = store.ownerOf(rows[at]!)
      if (!owner || !chooses(owner)) return
      const row = store.fetchRow(view, rows[at]!)
      copyWord(store.slots.cells, row + STORED, rows, at + SAVED_VALUE)
    })
  const loading = Array.from({ length: rows.length / SAVED_ROW_SIZE }, rereadRow)
  const [fresh] = await Promise.all([rereadAccounts(store, set, view, chooses), ...loading])
  return { ...fresh, rows }
}

/** Makes all accounts and slots cold, but for the accounts that are spared. */
export function cool(store: Store, isSpared?: (address: Address) => boolean): void {
  for (const account of store.loadedAccounts()) {
    if (!(account.flags & WARM) || store.isPrewarmed(account) || isSpared?.(account.hex)) continue
    store.editAccount(account)
    account.flags &= ~WARM
  }
  const { cells } = store.slots
  for (const row of store.loadedRows()) {
    if (!(cells[row + STATUS]! & WARM) || isSpared?.(store.ownerOf(row)!.hex)) continue
    store.editRow(row)
    cells[row + STATUS]! &= ~WARM
  }
}

function clearTransientStorage(store: Store): void {
  for (const row of store.loadedRows()) if (!store.ownerOf(row)) store.unloadRow(row)
}

/**
 * Starts a transaction on a cold copy of the working set. The function that it returns merges the
 * result back, past the journal.
 */
export function isolate(store: Store): () => void {
  const outer = capture(store)
  cool(store)
  clearTransientStorage(store)
  store.journal.length = 0
  return () => {
    clearTransientStorage(store)
    const { space } = store.view
    for (const [sibling, values] of outer.accounts) {
      const account = store.accountIn(space, sibling)
      store.editAccount(account)
      // What the inner transaction warmed counts outside only for accounts that are new there.
      if (account.flags & LOADED) account.flags = (account.flags & ~WARM) | values.flags
      else account.assign(values)
    }
    const { rows } = outer
    for (let at = 0; at < rows.length; at += SAVED_ROW_SIZE) {
      const row = store.rowIn(space, rows[at]!)
      const { cells } = store.slots
      if (cells[row + STATUS]! & LOADED) {
        copyWord(cells, row + VALUE, rows, at + SAVED_VALUE)
        rows[at + SAVED_STATUS]! |= cells[row + STATUS]! & WARM
      }
      loadSavedRow(store, rows, at)
    }
    store.journal.load(outer.journal)
    store.prewarmed = outer.prewarmed
  }
}
