import {
  type AccountFields,
  type Common,
  Hardfork,
  type StateManagerInterface,
} from '@ethereumjs/common'
import {
  bigIntToUnpaddedBytes,
  Account as StockAccount,
  type Address as StockAddress,
} from '@ethereumjs/util'
import { toBigInt } from '../bytes.ts'
import { Code } from './code.ts'
import { PRESENT, TOUCHED, WARM, WRITE_UNTOUCHED } from './protocol.ts'
import { ORIGINAL } from './records.ts'
import type { Store } from './store.ts'

function unsupported(method: string): never {
  throw new Error(
    `${method} needs a Merkle trie, which cheatvm's state does not keep. ` +
      'Make your own VM with a MerkleStateManager and use attach(vm).',
  )
}

export function stockSlot(store: Store, address: StockAddress, key: Uint8Array): number {
  return store.slot(store.accountOf(address), toBigInt(key))
}

/** The Store as ethereumjs expects state to look. */
export class StoreStateManager implements StateManagerInterface {
  private readonly store: Store
  private readonly common: Common

  readonly originalStorageCache = {
    get: async (address: StockAddress, key: Uint8Array): Promise<Uint8Array> => {
      const record = stockSlot(this.store, address, key)
      return bigIntToUnpaddedBytes(
        this.store.has(record, WARM)
          ? this.store.word(record, ORIGINAL)
          : this.store.slotValue(record),
      )
    },
    // Original values end with the slots' warmth.
    clear: (): void => {},
  }

  constructor(store: Store, common: Common) {
    this.store = store
    this.common = common
  }

  async getAccount(address: StockAddress): Promise<StockAccount | undefined> {
    const account = this.store.accountOf(address)
    const isAbsent = account.isEmpty && !(account.flags & PRESENT)
    // Later rules treat empty as absent, and the interpreter throws if a running account is absent.
    if (isAbsent && !this.common.gteHardfork(Hardfork.SpuriousDragon)) return undefined
    return new StockAccount(account.nonce, account.balance, undefined, account.code.hash)
  }

  async putAccount(address: StockAddress, values?: StockAccount): Promise<void> {
    if (values) await this.modifyAccountFields(address, values)
    else await this.deleteAccount(address)
  }

  async deleteAccount(address: StockAddress): Promise<void> {
    this.store.markDestroyed(this.store.accountOf(address))
  }

  async modifyAccountFields(address: StockAddress, fields: AccountFields): Promise<void> {
    const account = this.store.accountOf(address)
    this.store.setBalance(account, fields.balance ?? account.balance, WRITE_UNTOUCHED)
    this.store.setNonce(account, fields.nonce ?? account.nonce, WRITE_UNTOUCHED)
    this.store.raiseFlags(account, TOUCHED | PRESENT)
  }

  async getCode(address: StockAddress): Promise<Uint8Array> {
    return this.store.useCode(this.store.accountOf(address)).bytes
  }

  async getCodeSize(address: StockAddress): Promise<number> {
    return (await this.getCode(address)).length
  }

  async putCode(address: StockAddress, code: Uint8Array): Promise<void> {
    this.store.setCode(this.store.accountOf(address), Code.of(code))
  }

  async getStorage(address: StockAddress, key: Uint8Array): Promise<Uint8Array> {
    return bigIntToUnpaddedBytes(this.store.slotValue(stockSlot(this.store, address, key)))
  }

  async putStorage(address: StockAddress, key: Uint8Array, value: Uint8Array): Promise<void> {
    const record = stockSlot(this.store, address, key)
    // Warming is what saves the original value, and before Berlin the interpreter does not warm.
    if (!this.common.gteHardfork(Hardfork.Berlin)) this.store.warmSlot(record)
    this.store.touch(this.store.accountOf(address))
    this.store.setSlot(record, toBigInt(value))
  }

  async clearStorage(address: StockAddress): Promise<void> {
    this.store.markCreated(this.store.accountOf(address))
  }

  async checkpoint(): Promise<void> {
    this.store.checkpoint()
  }

  async commit(): Promise<void> {
    this.store.commit()
  }

  async revert(): Promise<void> {
    this.store.revert()
  }

  clearCaches(): void {}

  async getStateRoot(): Promise<Uint8Array> {
    return unsupported('getStateRoot')
  }

  async setStateRoot(): Promise<void> {
    unsupported('setStateRoot')
  }

  async hasStateRoot(): Promise<boolean> {
    return false
  }

  shallowCopy(): StateManagerInterface {
    return unsupported('shallowCopy')
  }
}
