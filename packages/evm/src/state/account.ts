import { Address as StockAddress } from '@ethereumjs/util'
import { type Address, toHex } from '../bytes.ts'
import { Code } from './code.ts'
import { NO_ROW } from './word-table.ts'

export const WARM = 1
/** Created in this transaction, so SELFDESTRUCT may remove it (EIP-6780). */
export const CREATED = 2
/** To be removed when this transaction ends. */
export const DESTROYED = 4
/** Exists although it may be empty. Only the stock interpreter asks. */
export const PRESENT = 8
/** Created or removed here, so a fork has none of its storage. */
export const OWN_STORAGE = 16
/** The flags that outlast a transaction. */
export const LASTING_FLAGS = PRESENT | OWN_STORAGE

/** An ethereumjs address that knows its text and its account, which are slow to work out. */
export class KnownAddress extends StockAddress {
  readonly #hex: Address
  readonly #index: number

  constructor(bytes: Uint8Array, index: number) {
    super(bytes)
    this.#hex = toHex(bytes)
    this.#index = index
  }

  get index(): number {
    return this.#index
  }

  override toString(): Address {
    return this.#hex
  }
}

export interface AccountValues {
  balance: bigint
  nonce: bigint
  code: Code
  flags: number
}

export const EMPTY_ACCOUNT: Readonly<AccountValues> = {
  balance: 0n,
  nonce: 0n,
  code: Code.EMPTY,
  flags: 0,
}

/** The record of an address on the local chain or on one fork. Change it through the Store, which journals the change. */
export class Account implements AccountValues {
  readonly index: number
  readonly hex: Address
  readonly address: KnownAddress
  readonly isLocal: boolean
  balance = 0n
  nonce = 0n
  code = Code.EMPTY
  flags = 0
  /** Precompiles are warm without being listed in every transaction. */
  isAlwaysWarm = false
  /** Set by the WebAssembly engine, which has no time to look it up in every call. */
  isPrecompile = false
  /** Whether it is in the Store's list for this transaction. */
  isAccessed = false
  /** The head of the chain of its storage rows. */
  newestSlot = NO_ROW
  /** What it held when it was made, which on a fork is what the chain has. */
  loaded: Readonly<AccountValues> = EMPTY_ACCOUNT
  /** For a local record, the one that last stood in for it on a fork, and under which view. */
  standIn: { view: object; account: Account } | undefined = undefined

  /** The records of one address share the `address` of the local one. */
  constructor(index: number, address: KnownAddress) {
    this.index = index
    this.isLocal = address.index === index
    this.hex = address.toString()
    this.address = address
  }

  get isWarm(): boolean {
    return this.isAlwaysWarm || (this.flags & WARM) !== 0
  }

  /** In the sense of EIP-161. */
  get isEmpty(): boolean {
    return this.code === Code.EMPTY && this.nonce === 0n && this.balance === 0n
  }

  values(): AccountValues {
    return { balance: this.balance, nonce: this.nonce, code: this.code, flags: this.flags }
  }

  assign({ balance, nonce, code, flags }: AccountValues): void {
    this.balance = balance
    this.nonce = nonce
    this.code = code
    this.flags = flags
  }
}
