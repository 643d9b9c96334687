import { type EVM, type EVMRunCallOpts, getActivePrecompiles } from '@ethereumjs/evm'
import { createAddressFromString, type Address as StockAddress } from '@ethereumjs/util'
import { type Address, fromHex, toBigInt, toHex } from '../bytes.ts'
import type { StateOwner } from '../engine/reference/engine.ts'
import { type BlockValues, defaultBlockValues, defaultTransactionValues } from '../environment.ts'
import type { MaybePromise } from '../maybe-promise.ts'
import { delegateOf } from '../state/code.ts'
import type { Ledger } from '../state/ledger.ts'
import { NONCE_RAISED } from '../state/protocol.ts'
import { Reruns } from '../state/reruns.ts'
import type { AccessListItem } from '../transaction/types.ts'
import { MAX_BALANCE } from '../transaction/types.ts'
import { type SlotState, type Snapshot, StateMiss, type WriteOptions } from '../world.ts'
import { Attempt } from './attempt.ts'
import { type HeaderValues, headerValuesOf, transactionValuesOf } from './incoming.ts'
import { type InstantState, instantStateOf } from './instant-state.ts'
import {
  type Field,
  ReplacedValues,
  readField,
  readSlot,
  SurvivingWrites,
  slotKey,
  writeField,
  writeSlot,
} from './writes.ts'

/** What is warm, by address and slot, both as hex without 0x. */
type Warmth = Map<string, Set<string>>

/** By address and slot, both as hex without 0x. */
interface OriginalValues {
  map: Map<string, Map<string, Uint8Array>>
}

interface JournalInternals {
  journal: Warmth
  alwaysWarmJournal: Warmth
}

/** The World over a user's state manager, whose reads and writes must all be awaited. */
export class AttachedLedger implements Ledger, StateOwner {
  readonly block: BlockValues
  readonly transaction = defaultTransactionValues()
  readonly loadsLazily = true
  readonly forks = undefined
  readonly reruns = new Reruns(
    'This VM can only be read asynchronously. If yours have no effects outside the EVM, pass `rerunsHandlers: true` to `attach`.',
  )
  draftOutsideState: Ledger['draftOutsideState']
  private readonly evm: EVM
  private readonly attempts: Attempt[] = []
  private readonly survivors: SurvivingWrites
  private replaced: ReplacedValues | undefined = undefined
  private incoming: HeaderValues = headerValuesOf({})
  private alwaysWarm: readonly Address[] = []

  constructor(evm: EVM) {
    this.evm = evm
    this.survivors = new SurvivingWrites(evm)
    this.block = { ...defaultBlockValues(), ...this.incoming, chainId: evm.common.chainId() }
  }

  release(): void {
    this.survivors.stop()
    this.replaced?.stop()
  }

  /** A value that a cheatcode has set lasts until the user's blocks change that value. */
  beginMessage(options: EVMRunCallOpts): void {
    const { journal, common, precompiles } = this.evm
    const standard = getActivePrecompiles(common)
    // `runTx` warms every precompile, but Foundry's cheat address starts cold.
    for (const key of precompiles.keys()) {
      if (!standard.has(key)) this.warmth.alwaysWarmJournal.delete(key)
    }
    for (const address of this.alwaysWarm) {
      if (!standard.has(address.slice(2))) journal.addAlwaysWarmAddress(address)
    }
    if (options.message) return
    const incoming = headerValuesOf(options)
    for (const [name, value] of Object.entries(incoming)) {
      if (value !== this.incoming[name as keyof HeaderValues])
        Object.assign(this.block, { [name]: value })
    }
    this.incoming = incoming
    Object.assign(this.transaction, transactionValuesOf(options))
  }

  async endMessage(): Promise<void> {
    this.survivors.forget(0)
  }

  balance(address: Address): bigint {
    return this.field(address, 'balance')
  }

  nonce(address: Address): bigint {
    return this.field(address, 'nonce')
  }

  code(address: Address): Uint8Array {
    return this.read(
      `the code of ${address}`,
      () => this.evm.stateManager.getCode(this.stockAddress(address)),
      (state) => state.code(this.stockAddress(address)),
    )
  }

  storage(address: Address, slot: bigint): bigint {
    return this.read(
      `slot ${slot} of ${address}`,
      () => readSlot(this.evm.stateManager, address, slot),
      (state) => toBigInt(state.storage(this.stockAddress(address), slotKey(slot))),
    )
  }

  originalStorage(address: Address, slot: bigint): bigint {
    const { originalStorageCache } = this.evm.stateManager
    const [owner, key] = [this.stockAddress(address), slotKey(slot)]
    const { map } = originalStorageCache as unknown as OriginalValues
    return this.read(
      `the original value of slot ${slot} of ${address}`,
      async () => toBigInt(await originalStorageCache.get(owner, key)),
      (state) =>
        toBigInt(map.get(address.slice(2))?.get(toHex(key).slice(2)) ?? state.storage(owner, key)),
    )
  }

  transientStorage(address: Address, slot: bigint): bigint {
    return toBigInt(this.evm.transientStorage.get(this.stockAddress(address), slotKey(slot)))
  }

  blockHash(number: bigint): bigint {
    const load = async (): Promise<bigint> =>
      toBigInt((await this.evm.blockchain.getBlock(Number(number))).hash())
    return this.block.hashes.get(number) ?? this.current.read(`the hash of block ${number}`, load)
  }

  setBalance(address: Address, balance: bigint, options?: WriteOptions): void {
    this.setField(address, 'balance', balance, options)
  }

  setNonce(address: Address, nonce: bigint, options?: WriteOptions): void {
    this.setField(address, 'nonce', nonce, options)
  }

  setCode(address: Address, code: Uint8Array): void {
    this.current.write(`the code of ${address}`, code, () =>
      this.evm.stateManager.putCode(this.stockAddress(address), code),
    )
  }

  setStorage(address: Address, slot: bigint, value: bigint): void {
    this.current.write(`slot ${slot} of ${address}`, value, () =>
      writeSlot(this.evm.stateManager, address, slot, value),
    )
  }

  setTransientStorage(address: Address, slot: bigint, value: bigint): void {
    this.evm.transientStorage.put(this.stockAddress(address), slotKey(slot), slotKey(value))
  }

  warm(address: Address): void {
    this.evm.journal.addWarmedAddress(fromHex(address))
  }

  loadSender(address: Address, nonceUse: number): void {
    this.warm(address)
    if (nonceUse === NONCE_RAISED) this.setNonce(address, this.nonce(address) + 1n)
  }

  loadCallee(address: Address, followsDelegation: boolean): void {
    const delegate = delegateOf(this.code(address))
    this.warm(address)
    if (delegate && followsDelegation) this.warm(delegate)
  }

  credit(address: Address, amount: bigint): void {
    this.warm(address)
    if (amount === 0n) return
    const balance = this.balance(address) + amount
    if (balance <= MAX_BALANCE) this.setBalance(address, balance)
  }

  prewarm(coinbase: Address | undefined, accessList: readonly AccessListItem[]): void {
    if (coinbase) this.warm(coinbase)
    for (const { address, slots } of accessList) {
      this.warm(address)
      for (const slot of slots) this.warmSlot(address, slot)
    }
  }

  // A user's state manager keeps every write.
  touch(): void {}

  untouch(): void {}

  warmSlot(address: Address, slot: bigint): void {
    this.evm.journal.addWarmedStorage(fromHex(address), slotKey(slot))
  }

  setSlotState(address: Address, slot: bigint, state: SlotState | undefined): void {
    this.setStorage(address, slot, state?.value ?? this.originalStorage(address, slot))
    if (state?.isWarm) this.warmSlot(address, slot)
    else this.warmth.journal.get(address.slice(2))?.delete(slot.toString(16).padStart(64, '0'))
  }

  isSlotWarm(address: Address, slot: bigint): boolean {
    return this.evm.journal.isWarmedStorage(fromHex(address), slotKey(slot))
  }

  isCodeUnset(): boolean {
    return false
  }

  accessedAccounts(): Address[] {
    const { journal, alwaysWarmJournal } = this.warmth
    return [...new Set([...alwaysWarmJournal.keys(), ...journal.keys()])].map(
      (key): Address => `0x${key}`,
    )
  }

  accessedSlots(address: Address): bigint[] {
    return [...(this.warmth.journal.get(address.slice(2)) ?? [])].map((key) => BigInt(`0x${key}`))
  }

  keepWarm(addresses: readonly Address[]): void {
    this.alwaysWarm = addresses
  }

  cool(): void {
    this.warmth.journal = new Map()
  }

  saveWarmth(): () => void {
    const saved = structuredClone(this.warmth.journal)
    return () => {
      this.warmth.journal = saved
    }
  }

  isolateTransientStorage(): () => void {
    const { evm } = this
    const { transientStorage } = evm
    Object.assign(evm, { transientStorage: Reflect.construct(transientStorage.constructor, []) })
    return () => void Object.assign(evm, { transientStorage })
  }

  isolate(): () => void {
    const { evm, warmth } = this
    const outer = warmth.journal
    this.cool()
    evm.stateManager.originalStorageCache.clear()
    const restoreTransientStorage = this.isolateTransientStorage()
    return () => {
      restoreTransientStorage()
      for (const [address, slots] of outer) {
        warmth.journal.set(address, new Set([...slots, ...(warmth.journal.get(address) ?? [])]))
      }
    }
  }

  snapshot(): Snapshot {
    this.replaced ??= new ReplacedValues(this.evm.stateManager)
    const undoWrites = this.replaced.mark()
    const block = { ...this.block }
    return Object.freeze({
      restore: () => {
        this.current.write('a snapshot', undefined, undoWrites)
        Object.assign(this.block, block)
      },
    })
  }

  stockAddress(address: Address): StockAddress {
    return createAddressFromString(address)
  }

  async plantCode(address: Address): Promise<() => Promise<void>> {
    const { stateManager } = this.evm
    const owner = this.stockAddress(address)
    const existed = (await stateManager.getAccount(owner)) !== undefined
    const code = await stateManager.getCode(owner)
    await stateManager.putCode(owner, new Uint8Array(1))
    return async () => {
      await stateManager.putCode(owner, code)
      if (!existed) await stateManager.deleteAccount(owner)
    }
  }

  async attempt<Result>(work: () => MaybePromise<Result>): Promise<Result> {
    const attempt = new Attempt()
    this.attempts.push(attempt)
    try {
      for (;;) {
        const draft = this.draftOutsideState?.()
        const values = [{ ...this.block }, { ...this.transaction }]
        const survivorCount = this.survivors.count
        try {
          const result = await this.reruns.guard(work)
          await attempt.flush()
          if (attempt.hasCheckpoint) await this.leaveCheckpoint('commit')
          draft?.keep()
          return result
        } catch (error) {
          draft?.discard()
          if (error instanceof StateMiss) await error.loading
          this.survivors.forget(survivorCount)
          if (attempt.hasCheckpoint) await this.leaveCheckpoint('revert')
          if (!(error instanceof StateMiss)) throw error
          Object.assign(this.block, values[0])
          Object.assign(this.transaction, values[1])
          attempt.startOver()
        }
      }
    } finally {
      this.attempts.pop()
    }
  }

  async handOver<Result>(work: () => MaybePromise<Result>): Promise<Result> {
    const attempt = this.attempts.at(-1)
    if (attempt && !attempt.hasCheckpoint) {
      attempt.hasCheckpoint = true
      await this.checkpoint()
    }
    await attempt?.flush()
    return work()
  }

  sandbox<Result>(work: () => MaybePromise<Result>): Promise<Result> {
    return this.handOver(async () => {
      const survivorCount = this.survivors.count
      await this.checkpoint()
      try {
        return await this.attempt(work)
      } finally {
        this.survivors.forget(survivorCount)
        await this.leaveCheckpoint('revert')
      }
    })
  }

  private get current(): Attempt {
    const attempt = this.attempts.at(-1)
    if (attempt) return attempt
    throw new Error(
      "an attached VM's state can be used only in a cheatcode or a hook. A log hook cannot write it, or wait for it",
    )
  }

  private get warmth(): JournalInternals {
    return this.evm.journal as unknown as JournalInternals
  }

  private field(address: Address, field: Field): bigint {
    return this.read(
      `the ${field} of ${address}`,
      () => readField(this.evm.stateManager, address, field),
      (state) => state.account(this.stockAddress(address))?.[field] ?? 0n,
    )
  }

  private read<Value>(
    key: string,
    load: () => Promise<Value>,
    readNow: (state: InstantState) => Value,
  ): Value {
    const state = this.reruns.areBarred ? instantStateOf(this.evm.stateManager) : undefined
    // A `log` hook runs in no attempt of its own.
    if (state && this.attempts.length === 0) return readNow(state)
    return this.current.read(key, load, state && (() => readNow(state)))
  }

  private setField(address: Address, field: Field, value: bigint, options?: WriteOptions): void {
    const { stateManager } = this.evm
    this.current.write(`the ${field} of ${address}`, value, async () => {
      if (options?.onRevert === 'keep') {
        this.survivors.add(address, field, value - (await readField(stateManager, address, field)))
      }
      await writeField(stateManager, address, field, value)
    })
  }

  private async checkpoint(): Promise<void> {
    await this.evm.journal.checkpoint()
    this.evm.transientStorage.checkpoint()
  }

  private async leaveCheckpoint(how: 'commit' | 'revert'): Promise<void> {
    await this.evm.journal[how]()
    this.evm.transientStorage[how]()
  }
}
