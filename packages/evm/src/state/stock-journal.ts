import { type Common, Hardfork, type StateManagerInterface } from '@ethereumjs/common'
import {
  addHexPrefix,
  type Account as StockAccount,
  Address as StockAddress,
} from '@ethereumjs/util'
import { type Address, fromHex, toBigInt, toHex, toWordHex } from '../bytes.ts'
import { PRESENT } from './account.ts'
import { slotRow } from './state-manager.ts'
import type { Store } from './store.ts'
import type { StoreLedger } from './store-ledger.ts'
import { IS_WARM } from './tables.ts'

/** Stands in for `evm.journal`, so that the stock interpreter and `runTx` use the Store's. */
export class StockJournal {
  private readonly store: Store
  private readonly state: StateManagerInterface
  private readonly common: Common

  constructor(store: Store, state: StateManagerInterface, common: Common) {
    this.store = store
    this.state = state
    this.common = common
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

  cleanJournal(): void {
    this.store.endTransaction()
  }

  /** Unlike EIP-161, and like forge, this keeps storage that was written to an empty account. */
  async cleanup(): Promise<void> {
    if (this.common.gteHardfork(Hardfork.SpuriousDragon)) {
      for (const account of this.store.accessedAccounts) account.flags &= ~PRESENT
    }
    this.store.endTransaction()
  }

  addAlwaysWarmAddress(address: string): void {
    this.store.warm(this.store.account(addHexPrefix(address)))
  }

  addAlwaysWarmSlot(address: string, slot: string): void {
    this.addAlwaysWarmAddress(address)
    this.addWarmedStorage(fromHex(addHexPrefix(address)), fromHex(addHexPrefix(slot)))
  }

  isWarmedAddress(address: Uint8Array): boolean {
    return this.store.account(toHex(address)).isWarm
  }

  addWarmedAddress(address: Uint8Array): void {
    this.store.warm(this.store.account(toHex(address)))
  }

  isWarmedStorage(address: Uint8Array, slot: Uint8Array): boolean {
    const row = slotRow(this.store, new StockAddress(address), slot)
    return this.store.slots.cells[row + IS_WARM] === 1
  }

  addWarmedStorage(address: Uint8Array, slot: Uint8Array): void {
    this.store.warmSlot(slotRow(this.store, new StockAddress(address), slot))
  }

  startReportingAccessList(): never {
    throw new Error('cheatvm does not report access lists. Make your own VM and use attach(vm).')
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

  clear(): void {
    this.ledger.store.transient.truncate(0)
  }

  checkpoint(): void {}

  commit(): void {}

  revert(): void {}
}
