import type { StateManagerInterface } from '@ethereumjs/common'
import type { EVM } from '@ethereumjs/evm'
import {
  bigIntToUnpaddedBytes,
  createAddressFromString,
  type Address as StockAddress,
} from '@ethereumjs/util'
import { type Address, fromHex, toBigInt, toWordHex } from '../bytes.ts'

export type Field = 'balance' | 'nonce'

export function slotKey(slot: bigint): Uint8Array {
  return fromHex(toWordHex(slot))
}

export async function readField(
  state: StateManagerInterface,
  address: Address,
  field: Field,
): Promise<bigint> {
  return (await state.getAccount(createAddressFromString(address)))?.[field] ?? 0n
}

export async function readSlot(
  state: StateManagerInterface,
  address: Address,
  slot: bigint,
): Promise<bigint> {
  return toBigInt(await state.getStorage(createAddressFromString(address), slotKey(slot)))
}

export function writeField(
  state: StateManagerInterface,
  address: Address,
  field: Field,
  value: bigint,
): Promise<void> {
  return state.modifyAccountFields(createAddressFromString(address), { [field]: value })
}

export async function writeSlot(
  state: StateManagerInterface,
  address: Address,
  slot: bigint,
  value: bigint,
): Promise<void> {
  const owner = createAddressFromString(address)
  // A Merkle state manager refuses storage for an account that does not exist.
  if (!(await state.getAccount(owner))) await state.modifyAccountFields(owner, {})
  // SSTORE is priced from the value that this cache first sees.
  await state.originalStorageCache.get(owner, slotKey(slot))
  await state.putStorage(owner, slotKey(slot), bigIntToUnpaddedBytes(value))
}

/** Puts `wrapper` around an async method of one object. Returns a function that takes it off. */
function intercept<Target extends object, Arguments extends unknown[]>(
  target: Target,
  name: keyof Target,
  wrapper: (original: () => Promise<void>, ...args: Arguments) => Promise<void>,
): () => void {
  const own = Object.getOwnPropertyDescriptor(target, name)
  const original = target[name] as (...args: Arguments) => Promise<void>
  const wrapped = (...args: Arguments) => wrapper(() => original.apply(target, args), ...args)
  Object.assign(target, { [name]: wrapped })
  return () =>
    own ? Object.defineProperty(target, name, own) : Reflect.deleteProperty(target, name)
}

interface Survivor {
  readonly address: Address
  readonly field: Field
  readonly change: bigint
  height: number
}

/** Makes `deal` and `setNonce` outlast a revert, by applying their changes again after each one. */
export class SurvivingWrites {
  private readonly evm: EVM
  private readonly stops: (() => void)[]
  private survivors: Survivor[] = []

  constructor(evm: EVM) {
    this.evm = evm
    this.stops = [
      intercept(evm.journal, 'commit', (commit) => this.leaveCheckpoint(commit, false)),
      intercept(evm.journal, 'revert', (revert) => this.leaveCheckpoint(revert, true)),
    ]
  }

  get count(): number {
    return this.survivors.length
  }

  add(address: Address, field: Field, change: bigint): void {
    this.survivors.push({ address, field, change, height: this.height })
  }

  /** Lets the changes from the `count`th on be reverted like any other. */
  forget(count: number): void {
    this.survivors.length = count
  }

  stop(): void {
    for (const stop of this.stops) stop()
  }

  private get height(): number {
    return (this.evm.journal as unknown as { journalHeight: number }).journalHeight
  }

  private async leaveCheckpoint(leave: () => Promise<void>, isRevert: boolean): Promise<void> {
    await leave()
    const { stateManager } = this.evm
    for (const survivor of this.survivors) {
      if (survivor.height <= this.height) continue
      survivor.height = this.height
      if (!isRevert) continue
      const { address, field, change } = survivor
      const value = (await readField(stateManager, address, field)) + change
      await writeField(
        stateManager,
        address,
        field,
        BigInt.asUintN(field === 'nonce' ? 64 : 256, value),
      )
    }
  }
}

/** A state manager cannot be copied, so snapshots note what each later write replaces. */
export class ReplacedValues {
  private readonly stops: (() => void)[]
  private readonly undos: (() => Promise<void>)[] = []

  constructor(state: StateManagerInterface) {
    const noteFields = async (write: () => Promise<void>, owner: StockAddress): Promise<void> => {
      const { balance = 0n, nonce = 0n } = (await state.getAccount(owner)) ?? {}
      this.undos.push(() => state.modifyAccountFields(owner, { balance, nonce }))
      await write()
    }
    const noteCode = async (write: () => Promise<void>, owner: StockAddress): Promise<void> => {
      const code = await state.getCode(owner)
      this.undos.push(() => state.putCode(owner, code))
      await write()
    }
    const noteSlot = async (
      write: () => Promise<void>,
      owner: StockAddress,
      key: Uint8Array,
    ): Promise<void> => {
      const value = await readSlot(state, owner.toString(), toBigInt(key))
      this.undos.push(() => writeSlot(state, owner.toString(), toBigInt(key), value))
      await write()
    }
    this.stops = [
      intercept(state, 'putAccount', noteFields),
      intercept(state, 'putCode', noteCode),
      intercept(state, 'putStorage', noteSlot),
    ]
  }

  /** Returns a function that undoes all writes from now on. */
  mark(): () => Promise<void> {
    const { length } = this.undos
    return async () => {
      for (const undo of this.undos.slice(length).reverse()) await undo()
    }
  }

  stop(): void {
    for (const stop of this.stops) stop()
  }
}
