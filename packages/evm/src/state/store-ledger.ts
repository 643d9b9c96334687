import { Buffer } from 'node:buffer'
import type { Address as StockAddress } from '@ethereumjs/util'
import { type Address, toBigInt } from '../bytes.ts'
import { keccak256 } from '../crypto/keccak.ts'
import { defaultBlockValues, defaultTransactionValues } from '../environment.ts'
import { Forks } from '../fork/forks.ts'
import { andFinally, type MaybePromise } from '../maybe-promise.ts'
import type { AccessListItem } from '../transaction/types.ts'
import { loadingOf, type SlotState, type Snapshot, type WriteOptions } from '../world.ts'
import { CREATED, LOADED, TOUCHED, WARM } from './account.ts'
import { Code } from './code.ts'
import type { Draft, Ledger } from './ledger.ts'
import type { Store } from './store.ts'
import { ORIGINAL, STATUS, VALUE } from './tables.ts'
import { readWord, writeWord } from './words.ts'
import { cool, isolate } from './working-set.ts'

const operands = new Int32Array(16)

/** The World over cheatvm's own Store. */
export class StoreLedger implements Ledger {
  readonly block = defaultBlockValues()
  readonly transaction = defaultTransactionValues()
  readonly forks: Forks
  readonly store: Store
  /** Whether the transaction has run TIMESTAMP, NUMBER or BLOCKHASH. */
  hasReadClock = false
  draftOutsideState: Ledger['draftOutsideState']

  constructor(store: Store) {
    this.store = store
    this.forks = new Forks(store, this)
  }

  get loadsLazily(): boolean {
    return this.store.view.source !== undefined
  }

  balance(address: Address): bigint {
    return this.store.account(address).balance
  }

  nonce(address: Address): bigint {
    return this.store.account(address).nonce
  }

  code(address: Address): Uint8Array {
    return this.store.account(address).code.bytes
  }

  isCodeUnset(address: Address): boolean {
    return this.store.account(address).code === Code.UNSET
  }

  storage(address: Address, slot: bigint): bigint {
    const row = this.rowOf(address, slot)
    return readWord(this.store.slots.cells, row + VALUE)
  }

  originalStorage(address: Address, slot: bigint): bigint {
    const row = this.rowOf(address, slot)
    const { cells } = this.store.slots
    return readWord(cells, row + (cells[row + STATUS]! & LOADED ? ORIGINAL : VALUE))
  }

  transientStorage(address: Address, slot: bigint): bigint {
    writeWord(operands, 0, slot)
    this.store.loadTransient(this.store.localAccount(address), operands, 0)
    return readWord(operands, 0)
  }

  setBalance(address: Address, balance: bigint, options?: WriteOptions): void {
    this.setField(address, 'balance', balance, options)
  }

  setNonce(address: Address, nonce: bigint, options?: WriteOptions): void {
    this.setField(address, 'nonce', nonce, options)
  }

  setCode(address: Address, bytes: Uint8Array, options?: WriteOptions): void {
    const account = this.store.account(address)
    const afterRevert = options?.onRevert === 'clear' ? Code.UNSET : account.code
    this.store.setFields(account, { code: Code.of(bytes) }, { code: afterRevert })
  }

  setStorage(address: Address, slot: bigint, value: bigint): void {
    const row = this.rowOf(address, slot)
    writeWord(operands, 8, value)
    this.touch(address)
    this.store.setSlot(row, operands, 8)
  }

  setTransientStorage(address: Address, slot: bigint, value: bigint): void {
    writeWord(operands, 0, slot)
    writeWord(operands, 8, value)
    this.store.storeTransient(this.store.localAccount(address), operands, 0)
  }

  setSlotState(address: Address, slot: bigint, state: SlotState | undefined): void {
    const { store } = this
    const row = this.rowOf(address, slot)
    store.unloadRow(row)
    if (!state) return
    const { cells } = store.slots
    store.load(store.account(address))
    writeWord(cells, row + VALUE, state.value)
    writeWord(cells, row + ORIGINAL, state.original)
    cells[row + STATUS]! |= state.isWarm ? LOADED | WARM : LOADED
  }

  touch(address: Address): void {
    this.store.touch(this.store.account(address))
  }

  untouch(address: Address): void {
    const { store } = this
    const account = store.accountIn(store.view.space, store.localAccount(address))
    store.editAccount(account)
    account.flags &= ~TOUCHED
  }

  warm(address: Address): void {
    this.store.warm(this.store.account(address))
  }

  prewarm(coinbase: Address | undefined, items: readonly AccessListItem[]): void {
    const accessList = items.length > 0 ? new Map<Address, Set<bigint>>() : undefined
    for (const { address, slots } of items) {
      accessList!.set(address, new Set([...(accessList!.get(address) ?? []), ...slots]))
    }
    this.store.prewarmed = { coinbase, accessList }
  }

  warmSlot(address: Address, slot: bigint): void {
    this.store.warmSlot(this.rowOf(address, slot))
  }

  isSlotWarm(address: Address, slot: bigint): boolean {
    return this.store.isSlotWarm(this.rowOf(address, slot))
  }

  accessedAccounts(): Address[] {
    return this.store.loadedAccounts().map(({ hex }) => hex)
  }

  accessedSlots(address: Address): bigint[] {
    const { store } = this
    const rows = store.loadedRows(store.accountIn(store.view.space, store.localAccount(address)))
    return rows.map((row) => readWord(store.slots.cells, row))
  }

  snapshot(): Snapshot {
    return this.forks.snapshot()
  }

  stockAddress(address: Address): StockAddress {
    return this.store.localAccount(address).address
  }

  /** Off a fork, a block that nobody has given a hash has forge's: that of its number in decimal. */
  blockHash(number: bigint): bigint {
    return (
      this.block.hashes.get(number) ??
      this.store.view.source?.blockHash(number) ??
      toBigInt(keccak256(Buffer.from(number.toString())))
    )
  }

  keepWarm(addresses: readonly Address[]): void {
    const warm = new Set(addresses.map((address) => this.store.localAccount(address).hex))
    for (const account of this.store.accounts) account.isAlwaysWarm = warm.has(account.hex)
  }

  attempt<Result>(work: () => MaybePromise<Result>): MaybePromise<Result> {
    if (!this.loadsLazily) return work()
    const drafts = [this.draft(), this.draftOutsideState?.()]
    const keep = (result: Result): Result => {
      for (const draft of drafts) draft?.keep()
      return result
    }
    const tryAgain = (error: unknown): Promise<Result> => {
      for (const draft of drafts) draft?.discard()
      return loadingOf(error).then(() => this.attempt(work))
    }
    try {
      const result = work()
      return result instanceof Promise ? result.then(keep, tryAgain) : keep(result)
    } catch (error) {
      return tryAgain(error)
    }
  }

  handOver<Result>(work: () => MaybePromise<Result>): MaybePromise<Result> {
    return work()
  }

  sandbox<Result>(work: () => MaybePromise<Result>): MaybePromise<Result> {
    return andFinally(work, this.draft().discard)
  }

  cool(isSpared?: (address: Address) => boolean): void {
    cool(this.store, isSpared)
  }

  isolate(): () => void {
    return isolate(this.store)
  }

  async plantCode(address: Address, hash?: Uint8Array): Promise<() => Promise<void>> {
    const { store } = this
    const { code } = store.account(address)
    // A precompile, which has no hash of its own, keeps the storage that a fork has for it.
    if (hash) store.raiseFlags(store.account(address), CREATED)
    store.setCode(store.account(address), new Code(new Uint8Array(1), hash))
    store.endTransaction()
    return async () => store.setCode(store.account(address), code)
  }

  private draft(): Draft {
    const { store } = this
    const mark = store.mark()
    const keep = (): void => store.release(mark)
    const discard = (): void => {
      store.restore(mark)
      keep()
    }
    return { keep, discard }
  }

  private rowOf(address: Address, slot: bigint): number {
    writeWord(operands, 0, slot)
    return this.store.slot(this.store.account(address), operands, 0)
  }

  private setField(
    address: Address,
    field: 'balance' | 'nonce',
    value: bigint,
    options: WriteOptions | undefined,
  ): void {
    const { store } = this
    const account = store.account(address)
    if (!options?.leavesUntouched) store.touch(account)
    if (options?.onRevert === 'keep') {
      store.load(account)
      account[field] = value
    } else if (options?.onRevert === 'restore' && value !== account[field]) {
      store.setFields(account, { [field]: value }, { [field]: account[field] })
    } else if (field === 'balance') store.raiseBalance(account, value - account.balance)
    else store.raiseNonce(account, value - account.nonce)
  }
}
