import type { Address } from '../bytes.ts'
import type { Snapshot } from '../world.ts'
import { KNOWN } from './protocol.ts'
import { KEY, VALUE } from './records.ts'
import type { Store, StoreMark } from './store.ts'

export interface WholeAccount {
  readonly address: Address
  readonly balance: bigint
  readonly nonce: bigint
  readonly code: Uint8Array
  readonly storage: readonly (readonly [slot: bigint, value: bigint])[]
}

/** A chain keeps several for each transaction, so it is as small as can be. */
class AccountsSnapshot implements Snapshot {
  private readonly store: Store
  private readonly mark: StoreMark

  constructor(store: Store) {
    this.store = store
    this.mark = store.mark()
  }

  restore(): void {
    this.store.restore(this.mark)
  }
}

/** What a node does to accounts between transactions, and no contract can. */
export class WholeState {
  private readonly store: Store

  constructor(store: Store) {
    this.store = store
  }

  /** Saves accounts and storage, and neither block values nor which fork is active. */
  snapshot(): Snapshot {
    this.store.endTransaction()
    return new AccountsSnapshot(this.store)
  }

  /** On a fork it also hides the endpoint's slots. It may throw a StateMiss. */
  clearStorage(address: Address): void {
    const { store } = this
    store.endTransaction()
    store.markCreated(store.account(address))
  }

  /** Of a fork, those that have been read or written. */
  accounts(): WholeAccount[] {
    const { store } = this
    store.endTransaction()
    return store
      .allAccounts()
      .filter(({ space, stored }) => space === store.view.space && stored)
      .map((account) => ({
        address: account.hex,
        balance: account.balance,
        nonce: account.nonce,
        code: account.code.bytes,
        storage: store
          .slotsOf(account)
          .filter((slot) => store.has(slot, KNOWN))
          .map((slot) => [store.word(slot, KEY), store.word(slot, VALUE)] as const),
      }))
  }
}
