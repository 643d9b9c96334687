import { Buffer } from 'node:buffer'
import type { Address as StockAddress } from '@ethereumjs/util'
import { type Address, toBigInt } from '../bytes.ts'
import { keccak256 } from '../crypto/keccak.ts'
import { defaultBlockValues, defaultTransactionValues } from '../environment.ts'
import { Forks } from '../fork/forks.ts'
import { andFinally, type MaybePromise } from '../maybe-promise.ts'
import { loadingOf, type Snapshot, type WriteOptions } from '../world.ts'
import { type Account, OWN_STORAGE, WARM } from './account.ts'
import { Code } from './code.ts'
import type { Ledger } from './ledger.ts'
import type { Store } from './store.ts'
import { StoreSnapshot } from './store-snapshot.ts'
import { createTransientTable, IS_ACCESSED, IS_WARM, ORIGINAL, VALUE } from './tables.ts'
import { OWNER } from './word-table.ts'
import { readWord, writeWord } from './words.ts'

const operands = new Int32Array(16)

/** A write that outlasts a revert, but not a failed attempt. */
interface Bypass {
  readonly account: Account
  readonly field: 'balance' | 'nonce'
  readonly rise: bigint
}

/** The World over cheatvm's own Store. */
export class StoreLedger implements Ledger {
  readonly block = defaultBlockValues()
  readonly transaction = defaultTransactionValues()
  readonly forks: Forks
  readonly store: Store
  draftOutsideState: Ledger['draftOutsideState']
  /** For each open sandbox, the state from before the first change that bypassed the journal. */
  private readonly sandboxes: (StoreSnapshot | undefined)[] = []
  /** Those of the innermost attempt, if one is open. */
  private bypasses: Bypass[] | undefined

  constructor(store: Store) {
    this.store = store
    this.forks = new Forks(store, this.block)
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

  storage(address: Address, slot: bigint): bigint {
    const row = this.rowOf(address, slot)
    return readWord(this.store.slots.cells, row + VALUE)
  }

  originalStorage(address: Address, slot: bigint): bigint {
    const row = this.rowOf(address, slot)
    const { cells } = this.store.slots
    return readWord(cells, row + (cells[row + IS_ACCESSED] === 1 ? ORIGINAL : VALUE))
  }

  transientStorage(address: Address, slot: bigint): bigint {
    writeWord(operands, 0, slot)
    this.store.loadTransient(this.store.account(address), operands, 0)
    return readWord(operands, 0)
  }

  setBalance(address: Address, balance: bigint, options?: WriteOptions): void {
    const account = this.store.account(address)
    if (options?.survivesRevert) this.bypassJournal(account, 'balance', balance)
    else this.store.raiseBalance(account, balance - account.balance)
  }

  setNonce(address: Address, nonce: bigint, options?: WriteOptions): void {
    const account = this.store.account(address)
    if (options?.survivesRevert) this.bypassJournal(account, 'nonce', nonce)
    else this.store.raiseNonce(account, nonce - account.nonce)
  }

  setCode(address: Address, code: Uint8Array): void {
    this.store.setCode(this.store.account(address), Code.of(code))
  }

  setStorage(address: Address, slot: bigint, value: bigint): void {
    writeWord(operands, 8, value)
    this.store.setSlot(this.rowOf(address, slot), operands, 8)
  }

  setTransientStorage(address: Address, slot: bigint, value: bigint): void {
    writeWord(operands, 0, slot)
    writeWord(operands, 8, value)
    this.store.storeTransient(this.store.account(address), operands, 0)
  }

  warm(address: Address): void {
    this.store.warm(this.store.account(address))
  }

  warmSlot(address: Address, slot: bigint): void {
    this.store.warmSlot(this.rowOf(address, slot))
  }

  coolSlot(address: Address, slot: bigint): void {
    const row = this.rowOf(address, slot)
    this.protectSandboxes()
    this.store.slots.cells[row + IS_WARM] = 0
  }

  isSlotWarm(address: Address, slot: bigint): boolean {
    const row = this.rowOf(address, slot)
    return this.store.slots.cells[row + IS_WARM] === 1
  }

  accessedAccounts(): Address[] {
    const { store } = this
    return store.accessedAccounts
      .filter((account) => store.isVisible(account))
      .map(({ hex }) => hex)
  }

  accessedSlots(address: Address): bigint[] {
    const rows = this.store.slotsOf(this.store.account(address))
    const { cells } = this.store.slots
    return rows.filter((row) => cells[row + IS_ACCESSED] === 1).map((row) => readWord(cells, row))
  }

  snapshot(): Snapshot {
    const state = new StoreSnapshot(this.store)
    const block = { ...this.block }
    const restoreFork = this.forks.saveActive()
    return Object.freeze({
      restore: () => {
        this.protectSandboxes()
        restoreFork()
        state.restore()
        Object.assign(this.block, block)
      },
    })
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
    const { store } = this
    const { checkpointCount } = store
    const draft = this.draftOutsideState?.()
    const outer = this.bypasses
    const bypasses: Bypass[] = []
    this.bypasses = bypasses
    const keep = (result: Result): Result => {
      store.commit()
      draft?.keep()
      this.bypasses = outer
      for (const bypass of bypasses) outer?.push(bypass)
      return result
    }
    const tryAgain = (error: unknown): Promise<Result> => {
      this.bypasses = outer
      for (const { account, field, rise } of bypasses) account[field] -= rise
      store.unwind(checkpointCount)
      draft?.discard()
      return loadingOf(error).then(() => this.attempt(work))
    }
    store.checkpoint()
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
    const { checkpointCount } = this.store
    this.store.checkpoint()
    this.sandboxes.push(undefined)
    const { bypasses } = this
    this.bypasses = undefined
    return andFinally(work, () => {
      this.bypasses = bypasses
      this.sandboxes.pop()?.restore()
      this.store.unwind(checkpointCount)
    })
  }

  cool(isSpared?: (address: Address) => boolean): void {
    this.protectSandboxes()
    const { accounts, accessedAccounts, accessedSlots, slots } = this.store
    for (const account of accessedAccounts) {
      if (account.hex !== this.block.coinbase && !isSpared?.(account.hex)) account.flags &= ~WARM
    }
    for (const row of accessedSlots) {
      if (!isSpared?.(accounts[slots.cells[row + OWNER]!]!.hex)) slots.cells[row + IS_WARM] = 0
    }
  }

  isolate(): () => void {
    const { store } = this
    const { transient } = store
    const warmAccounts = store.accessedAccounts.filter((account) => account.flags & WARM)
    // In forge, what the inner transaction warms counts outside only for accounts that are new there.
    const coldAccounts = store.accessedAccounts.filter((account) => !(account.flags & WARM))
    const warmSlots = store.accessedSlots
      .filter((row) => store.slots.cells[row + IS_WARM] === 1)
      .map((row) => ({ row, original: store.slots.cells.slice(row + ORIGINAL, row + IS_WARM) }))
    this.cool()
    store.transient = createTransientTable()
    return () => {
      store.transient = transient
      for (const account of warmAccounts) account.flags |= WARM
      for (const account of coldAccounts) account.flags &= ~WARM
      for (const { row, original } of warmSlots) {
        store.slots.cells.set(original, row + ORIGINAL)
        store.slots.cells[row + IS_WARM] = 1
      }
    }
  }

  async plantCode(address: Address, hash?: Uint8Array): Promise<() => Promise<void>> {
    const { code, flags } = this.store.account(address)
    this.store.setFlags(this.store.account(address), flags | OWN_STORAGE)
    this.store.setCode(this.store.account(address), new Code(new Uint8Array(1), hash))
    return async () => this.store.setCode(this.store.account(address), code)
  }

  private rowOf(address: Address, slot: bigint): number {
    writeWord(operands, 0, slot)
    return this.store.slot(this.store.account(address), operands, 0)
  }

  private bypassJournal(account: Account, field: Bypass['field'], value: bigint): void {
    this.protectSandboxes()
    this.store.accessAccount(account)
    this.bypasses?.push({ account, field, rise: value - account[field] })
    account[field] = value
  }

  private protectSandboxes(): void {
    const innermost = this.sandboxes.length - 1
    if (innermost >= 0) this.sandboxes[innermost] ??= new StoreSnapshot(this.store)
  }
}
