import { Address as StockAddress } from '@ethereumjs/util'
import { type Address, toHex } from '../bytes.ts'
import { Code } from './code.ts'
import { NO_ROW } from './word-table.ts'

/** In the working set: the running transaction has used it. */
export const LOADED = 1
export const WARM = 2
/** Written or called. Only such accounts are stored when the transaction ends. */
export const TOUCHED = 4
/** Created in this transaction, so it had no storage before. */
export const CREATED = 8
/** To be removed when this transaction ends. */
export const DESTROYED = 16
// An isolated call is a transaction inside another. These two hold only for the inner one.
/** SELFDESTRUCT may remove it (EIP-6780). */
export const JUST_CREATED = 32
export const JUST_DESTROYED = 64
/** Exists although it may be empty. Only the stock interpreter asks. */
export const PRESENT = 128
/** Of a stored account: it was created or removed here, so a fork has none of its storage. */
export const OWN_STORAGE = 256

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

/** The record of an address on the local chain or on one fork. Change it through the Store. */
export class Account implements AccountValues {
  readonly index: number
  readonly space: number
  readonly hex: Address
  readonly address: KnownAddress
  balance = 0n
  nonce = 0n
  code = Code.EMPTY
  flags = 0
  /** What it holds between transactions. Undefined until that has been fetched or written. */
  stored: Readonly<AccountValues> | undefined = undefined
  /** Precompiles are warm without being listed in every transaction. */
  isAlwaysWarm = false
  /** Set by the WebAssembly engine, which has no time to look it up in every call. */
  isPrecompile = false
  /** The epoch of the Timeline in which it was last saved. */
  stamp = 0
  isListed = false
  /** The head of the chain of its storage rows. */
  newestSlot = NO_ROW
  /** For a local record, the one that last stood in for it on a fork. */
  standIn: Account | undefined = undefined

  /** The records of one address share the `address` of the local one. */
  constructor(index: number, space: number, address: KnownAddress) {
    this.index = index
    this.space = space
    this.hex = address.toString()
    this.address = address
  }

  /** In the sense of EIP-161. */
  get isEmpty(): boolean {
    return this.code.isEmpty && this.nonce === 0n && this.balance === 0n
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

  /** Takes it out of the working set, with these as its stored values. */
  reset(stored: Readonly<AccountValues> | undefined): void {
    this.stored = stored
    this.assign(stored ?? EMPTY_ACCOUNT)
  }
}
