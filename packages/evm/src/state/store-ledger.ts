import { Buffer } from 'node:buffer'
import type { Address as StockAddress } from '@ethereumjs/util'
import { type Address, toBigInt } from '../bytes.ts'
import { defaultBlockValues, defaultTransactionValues } from '../environment.ts'
import { Forks } from '../fork/forks.ts'
import { andFinally, type MaybePromise } from '../maybe-promise.ts'
import { keccak256 } from '../scan.ts'
import type { AccessListItem } from '../transaction/types.ts'
import { loadingOf, type SlotState, type Snapshot, type WriteOptions } from '../world.ts'
import { Code } from './code.ts'
import type { Draft, Ledger } from './ledger.ts'
import {
  ALWAYS_WARM,
  CREATED,
  LOADED,
  TOUCHED,
  WARM,
  WRITE_KEPT,
  WRITE_RESTORED,
  WRITE_UNTOUCHED,
} from './protocol.ts'
import { KEY, ORIGINAL, VALUE } from './records.ts'
import type { Reruns } from './reruns.ts'
import type { Store } from './store.ts'
import { saveWarmth } from './working-set.ts'

function slotsByAddress(items: readonly AccessListItem[]): Map<Address, Set<bigint>> {
  const found = new Map<Address, Set<bigint>>()
  for (const { address, slots } of items) {
    found.set(address, new Set([...(found.get(address) ?? []), ...slots]))
  }
  return found
}

function mannerOf({ onRevert, leavesUntouched }: WriteOptions): number {
  const undoing = onRevert === 'keep' ? WRITE_KEPT : onRevert === 'restore' ? WRITE_RESTORED : 0
  return leavesUntouched ? undoing | WRITE_UNTOUCHED : undoing
}

/** The World over cheatvm's own Store. */
export class StoreLedger implements Ledger {
  readonly block = defaultBlockValues()
  readonly transaction = defaultTransactionValues()
  readonly forks: Forks
  readonly reruns: Reruns
  readonly store: Store
  /** Whether the transaction has run TIMESTAMP, NUMBER or BLOCKHASH. */
  hasReadClock = false
  draftOutsideState: Ledger['draftOutsideState']

  constructor(store: Store) {
    this.store = store
    this.reruns = store.reruns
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
    return this.store.slotValue(this.slotAt(address, slot))
  }

  originalStorage(address: Address, slot: bigint): bigint {
    const record = this.slotAt(address, slot)
    const { store } = this
    return store.has(record, LOADED) ? store.word(record, ORIGINAL) : store.slotValue(record)
  }

  transientStorage(address: Address, slot: bigint): bigint {
    const { store } = this
    return store.word(store.transientSlotOf(store.localAccount(address), slot), VALUE)
  }

  setBalance(address: Address, balance: bigint, options?: WriteOptions): void {
    this.store.setBalance(this.store.account(address), balance, options ? mannerOf(options) : 0)
  }

  setNonce(address: Address, nonce: bigint, options?: WriteOptions): void {
    this.store.setNonce(this.store.account(address), nonce, options ? mannerOf(options) : 0)
  }

  setCode(address: Address, bytes: Uint8Array, options?: WriteOptions): void {
    const account = this.store.account(address)
    const afterRevert = options?.onRevert === 'clear' ? Code.UNSET : account.code
    this.store.setCode(account, Code.of(bytes), afterRevert)
  }

  setStorage(address: Address, slot: bigint, value: bigint): void {
    const record = this.slotAt(address, slot)
    this.touch(address)
    this.store.setSlot(record, value)
  }

  setTransientStorage(address: Address, slot: bigint, value: bigint): void {
    const { store } = this
    store.setSlot(store.transientSlotOf(store.localAccount(address), slot), value)
  }

  setSlotState(address: Address, slot: bigint, state: SlotState | undefined): void {
    const { store } = this
    // It fetches nothing, or a persistent account would take this fork's value to the next.
    const account = store.account(address)
    const record = store.operand(slot).slotOf(account.record)
    store.unloadSlot(record)
    if (!state) return
    store.load(account)
    store.setWord(record, VALUE, state.value)
    store.setWord(record, ORIGINAL, state.original)
    store.setFlags(record, store.flagsOf(record) | LOADED | (state.isWarm ? WARM : 0))
  }

  touch(address: Address): void {
    this.store.touch(this.store.account(address))
  }

  untouch(address: Address): void {
    const { store } = this
    const account = store.accountIn(store.view.space, store.localAccount(address))
    store.edit(account.record)
    account.flags &= ~TOUCHED
  }

  warm(address: Address): void {
    this.store.warm(this.store.account(address))
  }

  loadSender(address: Address, nonceUse: number): void {
    this.store.core.loadSender(this.store.account(address).record, nonceUse)
  }

  loadCallee(address: Address, followsDelegation: boolean): void {
    this.store.core.loadCallee(this.store.account(address).record, followsDelegation)
  }

  credit(address: Address, amount: bigint): void {
    const { record } = this.store.account(address)
    this.store.operand(amount).credit(record)
  }

  prewarm(coinbase: Address | undefined, items: readonly AccessListItem[]): void {
    const accessList = items.length > 0 ? slotsByAddress(items) : undefined
    this.store.prewarmed = { coinbase, accessList }
  }

  warmSlot(address: Address, slot: bigint): void {
    this.store.warmSlot(this.slotAt(address, slot))
  }

  isSlotWarm(address: Address, slot: bigint): boolean {
    return this.store.isWarm(this.slotAt(address, slot))
  }

  accessedAccounts(): Address[] {
    return this.store.loadedAccounts().map(({ hex }) => hex)
  }

  accessedSlots(address: Address): bigint[] {
    const { store } = this
    const owner = store.accountIn(store.view.space, store.localAccount(address))
    return store.loadedSlots(owner).map((slot) => store.word(slot, KEY))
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
      this.store.view.source?.blockHash(number, this.reruns.areBarred) ??
      toBigInt(keccak256(Buffer.from(number.toString())))
    )
  }

  keepWarm(addresses: readonly Address[]): void {
    this.store.assignTrait(ALWAYS_WARM, addresses)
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
      const result = this.reruns.guard(work)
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

  cool(spared?: readonly Address[]): void {
    this.store.cool(spared)
  }

  saveWarmth(): () => void {
    return saveWarmth(this.store)
  }

  isolate(): () => void {
    return this.store.isolate()
  }

  isolateTransientStorage(): () => void {
    const { store } = this
    const clear = (): [slot: number, value: bigint][] =>
      store
        .loadedSlots()
        .filter((slot) => !store.ownerOf(slot))
        .map((slot) => {
          const value = store.word(slot, VALUE)
          store.setSlot(slot, 0n)
          return [slot, value]
        })
    const outer = clear()
    return () => {
      clear()
      for (const [slot, value] of outer) store.setSlot(slot, value)
    }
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

  private slotAt(address: Address, slot: bigint): number {
    return this.store.slot(this.store.account(address), slot)
  }
}
