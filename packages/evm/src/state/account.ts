import { Address as StockAddress } from '@ethereumjs/util'
import { type Address, toHex } from '../bytes.ts'
import { Code } from './code.ts'
import { ALWAYS_WARM, LOADED, PRECOMPILE } from './protocol.ts'
import {
  CODE,
  IS_KNOWN,
  NONCE,
  type Records,
  STORED,
  STORED_CODE,
  STORED_FLAGS,
  STORED_NONCE,
  TRAITS,
  VALUE,
} from './records.ts'

/** An ethereumjs address that knows its text and its local record, which are slow to work out. */
export class KnownAddress extends StockAddress {
  readonly #hex: Address
  readonly #local: Account

  constructor(bytes: Uint8Array, local: Account, hex = toHex(bytes)) {
    super(bytes)
    this.#hex = hex
    this.#local = local
  }

  /** The local account of any address, if it is known and its record is still among `records`. */
  static localIn(records: Records, address: StockAddress): Account | undefined {
    const local = #local in address ? address.#local : undefined
    return local?.records === records && local.isLive ? local : undefined
  }

  get local(): Account {
    return this.#local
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

/** A view of the record of an address on the local chain or on one fork. Change it through the Store. */
export class Account implements AccountValues {
  readonly record: number
  readonly space: number
  readonly hex: Address
  readonly address: KnownAddress
  readonly records: Records
  /** True from when the Store lists it until a rollback frees its record. */
  isLive = false

  /** The records of one address share the `address` that the local one makes from its bytes. */
  constructor(
    records: Records,
    record: number,
    space: number,
    address: KnownAddress | Uint8Array,
    hex?: Address,
  ) {
    this.records = records
    this.record = record
    this.space = space
    this.address = address instanceof KnownAddress ? address : new KnownAddress(address, this, hex)
    this.hex = this.address.toString()
  }

  get balance(): bigint {
    return this.records.word(this.record, VALUE)
  }

  set balance(balance: bigint) {
    this.records.setWord(this.record, VALUE, balance)
  }

  get nonce(): bigint {
    return this.records.heap.longs[this.longAt(NONCE)]!
  }

  set nonce(nonce: bigint) {
    this.records.heap.longs[this.longAt(NONCE)] = nonce
  }

  get code(): Code {
    return this.records.codeAt(this.records.field(this.record, CODE))
  }

  set code(code: Code) {
    this.records.setField(this.record, CODE, this.records.recordOfCode(code))
  }

  get flags(): number {
    return this.records.flagsOf(this.record)
  }

  set flags(flags: number) {
    this.records.setFlags(this.record, flags)
  }

  /** What it holds between transactions. Undefined until that has been fetched or written. */
  get stored(): Readonly<AccountValues> | undefined {
    const { records, record } = this
    if (!records.field(record, IS_KNOWN)) return undefined
    return {
      balance: records.word(record, STORED),
      nonce: records.heap.longs[this.longAt(STORED_NONCE)]!,
      code: records.codeAt(records.field(record, STORED_CODE)),
      flags: records.field(record, STORED_FLAGS),
    }
  }

  /** Precompiles are warm without being listed in every transaction. */
  get isAlwaysWarm(): boolean {
    return (this.records.field(this.address.local.record, TRAITS) & ALWAYS_WARM) !== 0
  }

  get isPrecompile(): boolean {
    return (this.records.field(this.address.local.record, TRAITS) & PRECOMPILE) !== 0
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

  /** Writes beneath the working set. */
  store(values: Readonly<AccountValues>): void {
    const { records, record } = this
    records.setField(record, IS_KNOWN, 1)
    records.setWord(record, STORED, values.balance)
    records.heap.longs[this.longAt(STORED_NONCE)] = values.nonce
    records.setField(record, STORED_CODE, records.recordOfCode(values.code))
    records.setField(record, STORED_FLAGS, values.flags)
    if (!(this.flags & LOADED)) this.assign(values)
  }

  private longAt(column: number): number {
    return (this.records.cellOf(this.record) + column) >> 1
  }
}
