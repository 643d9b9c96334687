// forge keeps what a transaction has touched in a journal for each fork, and copies those journals
// when it switches. Tests see that in their gas, and in contracts that outlast a switch.

import type { Address } from '../bytes.ts'
import { type AccountValues, CREATED, WARM } from '../state/account.ts'
import type { Store } from '../state/store.ts'
import { IS_ACCESSED, IS_WARM, ORIGINAL, VALUE } from '../state/tables.ts'
import { copyWord } from '../state/words.ts'

/** An account as a transaction has left it, with the storage rows that it has touched. */
export interface Carried {
  readonly address: Address
  readonly values: AccountValues
  readonly rows: readonly Int32Array[]
}

/** How much of an account goes into the fork. Contracts that the transaction made go in whole. */
export type Extent = 'warmth' | 'warmth and storage' | 'all'

export function capture(store: Store): Carried[] {
  const { cells, rowSize } = store.slots
  return store.accessedAccounts
    .filter((account) => store.isVisible(account))
    .map((account) => ({
      address: account.hex,
      values: account.values(),
      rows: store
        .slotsOf(account)
        .filter((row) => cells[row + IS_ACCESSED] === 1)
        .map((row) => cells.slice(row, row + rowSize)),
    }))
}

export function wasCreated({ values }: Carried): boolean {
  return (values.flags & CREATED) !== 0
}

/** Writes beneath the journal. It may throw a StateMiss, and can then be run again. */
export function carryInto(store: Store, carried: Carried, extent: Extent): void {
  const { address, values, rows } = carried
  const isWhole = extent === 'all' || (extent !== 'warmth' && wasCreated(carried))
  const account = isWhole ? store.accountWithoutLoading(address) : store.account(address)
  store.accessAccount(account)
  if (isWhole) account.assign(values)
  else account.flags |= values.flags & WARM
  for (const saved of rows) {
    const row =
      extent === 'warmth'
        ? store.slot(account, saved, 0)
        : store.slotWithoutLoading(account, saved, 0)
    const { cells } = store.slots
    store.accessSlot(row)
    if (extent !== 'warmth') copyWord(saved, VALUE, cells, row + VALUE)
    if (saved[IS_WARM] === 0 || cells[row + IS_WARM] === 1) continue
    cells[row + IS_WARM] = 1
    copyWord(saved, ORIGINAL, cells, row + ORIGINAL)
  }
}
