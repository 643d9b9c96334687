import type { StateManagerInterface } from '@ethereumjs/common'
import { EVMError } from '@ethereumjs/evm'
import { type Account as StockAccount, Address as StockAddress } from '@ethereumjs/util'
import { type Address, fromHex, toBigInt, toHex, toWordHex } from '../bytes.ts'
import { LOADED } from './protocol.ts'
import { stockSlot } from './state-manager.ts'
import type { Store } from './store.ts'
import type { StoreLedger } from './store-ledger.ts'

/** Stands in for `evm.journal`, so that the stock interpreter uses the Store's. */
export class StockJournal {
  private readonly store: Store
  private readonly state: StateManagerInterface

  constructor(store: Store, state: StateManagerInterface) {
    this.store = store
    this.state = state
  }

  putAccount(address: StockAddress, account: StockAccount | undefined): Promise<void> {
    return this.state.putAccount(address, account)
  }

  deleteAccount(address: StockAddress): Promise<void> {
    return this.state.deleteAccount(address)
  }

  checkpoint(): Promise<void> {
    return this.state.checkpoint()
  }

  commit(): Promise<void> {
    return this.state.commit()
  }

  revert(): Promise<void> {
    return this.state.revert()
  }

  addAlwaysWarmAddress(address: Address): void {
    this.store.warm(this.store.account(address))
  }

  isWarmedAddress(address: Uint8Array): boolean {
    const account = this.store.account(toHex(address))
    // ethereumjs tells us no more of what it finds warm, which may not be loaded yet.
    return this.store.isWarm(account.record) && !this.store.warm(account)
  }

  addWarmedAddress(address: Uint8Array): void {
    this.store.warm(this.store.account(toHex(address)))
  }

  isWarmedStorage(address: Uint8Array, slot: Uint8Array): boolean {
    // forge's answer in a contract that a fork or snapshot has left unloaded.
    if (!(this.store.account(toHex(address)).flags & LOADED)) {
      throw new EVMError(EVMError.errorMessages.OUT_OF_GAS)
    }
    const record = stockSlot(this.store, new StockAddress(address), slot)
    return this.store.isWarm(record) && !this.store.warmSlot(record)
  }

  addWarmedStorage(address: Uint8Array, slot: Uint8Array): void {
    this.store.warmSlot(stockSlot(this.store, new StockAddress(address), slot))
  }
}

/** Stands in for `evm.transientStorage`. The Store's checkpoints already cover it. */
export class StockTransientStorage {
  private readonly ledger: StoreLedger

  constructor(ledger: StoreLedger) {
    this.ledger = ledger
  }

  get(address: StockAddress, key: Uint8Array): Uint8Array {
    return fromHex(toWordHex(this.ledger.transientStorage(address.toString(), toBigInt(key))))
  }

  put(address: StockAddress, key: Uint8Array, value: Uint8Array): void {
    this.ledger.setTransientStorage(address.toString() as Address, toBigInt(key), toBigInt(value))
  }

  clear(): void {}

  checkpoint(): void {}

  commit(): void {}

  revert(): void {}
}
