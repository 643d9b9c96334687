import type { Log as StockLog } from '@ethereumjs/evm'
import { NO_BYTES } from '../../bytes.ts'
import { isRecentBlock } from '../../environment.ts'
import { followsDelegations, type Hardfork, isAtLeast } from '../../hardfork.ts'
import { type Account, JUST_CREATED, JUST_DESTROYED, LOADED, WARM } from '../../state/account.ts'
import type { Store } from '../../state/store.ts'
import type { StoreLedger } from '../../state/store-ledger.ts'
import { VALUE } from '../../state/tables.ts'
import { clearWord, copyWord, readWord, writeWord } from '../../state/words.ts'
import { StateMiss } from '../../world.ts'
import type { EngineContext } from '../engine.ts'
import { Opcode } from '../opcodes.ts'
import type { CoreFrame } from './frame.ts'
import type { Heap } from './module.ts'
import { type Prices, pricesOf } from './prices.ts'
import { priceWrite } from './storage-gas.ts'

const NEW_ACCOUNT_GAS = 25_000

/** What the core asks of the host in the middle of a frame. assembly/host.ts describes each. */
export class Callbacks {
  hardfork: Hardfork = 'osaka'
  prices: Prices = pricesOf('osaka')
  /** The frame that the core is running. */
  frame!: CoreFrame
  /** The account that the last CALL or EXTCODECOPY named. */
  selected!: Account
  /** The account whose code runs in its place (EIP-7702). */
  private delegate: Account | undefined
  /** What a `log` hook has reverted the frame with. */
  revertData = NO_BYTES
  /** The logs of the transaction so far, if they are being kept. */
  readonly logs: StockLog[] = []
  private readonly heap: Heap
  private readonly store: Store
  private readonly context: EngineContext<StoreLedger>

  constructor(heap: Heap, context: EngineContext<StoreLedger>) {
    this.heap = heap
    this.store = context.ledger.store
    this.context = context
  }

  /** The core passes byte addresses, and words are read by the index of their first limb. */
  imports(): WebAssembly.ModuleImports {
    const { heap, store } = this
    return {
      loadSlot: (word: number) => this.loadSlot(word >> 2),
      storeSlot: (key: number) => this.storeSlot(key >> 2),
      refuseWrite: (key: number) => this.refuseWrite(key >> 2),
      loadTransient: (word: number) =>
        store.loadTransient(this.frame.account, heap.words, word >> 2),
      storeTransient: (key: number) =>
        store.storeTransient(this.frame.account, heap.words, key >> 2),
      readAccount: (opcode: number, word: number) => this.readAccount(opcode, word >> 2),
      selectAccount: (word: number) => this.select(word >> 2),
      selectCallee: (word: number, mayCreate: number) =>
        this.selectCallee(word >> 2, mayCreate !== 0),
      loadSelected: () => this.loadSelected(),
      copyCode: (to: number, offset: number, size: number) =>
        this.copy(this.selected.code.bytes, to, offset, size),
      copyReturnData: (to: number, offset: number, size: number) =>
        this.copy(this.frame.returnData, to, offset, size),
      readEnvironment: (opcode: number, word: number) =>
        writeWord(heap.words, word >> 2, this.environmentValue(opcode, word >> 2)),
      log: (topics: number, count: number, data: number, size: number) =>
        this.log(topics, count, data, size),
      selfDestruct: (beneficiary: number) => this.selfDestruct(beneficiary >> 2),
      grow: (end: number) => heap.reach(end),
    }
  }

  private loadSlot(at: number): number {
    const { store } = this
    const { words } = this.heap
    const row = store.slot(this.frame.account, words, at)
    if (this.context.inspectors.storageWatchers > 0) this.announceAccess(row, undefined)
    if (!(this.frame.account.flags & LOADED)) return this.exhaustGas()
    // As with accounts, forge loads nothing that the frame cannot pay for.
    if (!store.isSlotWarm(row) && this.frame.gasLeft < this.prices.coldSlot)
      return this.exhaustGas()
    const wasCold = store.warmSlot(row)
    copyWord(store.slots.cells, row + VALUE, words, at)
    return wasCold ? this.prices.coldSlot : this.prices.warmSlot
  }

  private storeSlot(keyAt: number): number {
    const { store } = this
    const { words } = this.heap
    const valueAt = keyAt + 8
    const row = store.slot(this.frame.account, words, keyAt)
    if (this.context.inspectors.storageWatchers > 0) {
      this.announceAccess(row, readWord(words, valueAt))
    }
    if (!(this.frame.account.flags & LOADED)) return this.exhaustGas()
    store.touch(this.frame.account)
    const accessGas = store.warmSlot(row) ? this.prices.coldWrite : 0
    const writeGas = priceWrite(store, row, words, valueAt, this.frame, this.prices)
    store.setSlot(row, words, valueAt)
    return accessGas + writeGas
  }

  /** Also forge's answer to storage access in a contract that a fork or snapshot has left unloaded. */
  private exhaustGas(): number {
    this.frame.gasLeft = 0n
    return 1
  }

  private refuseWrite(keyAt: number): void {
    if (this.context.inspectors.storageWatchers === 0) return
    const { words } = this.heap
    this.announceAccess(
      this.store.slot(this.frame.account, words, keyAt),
      readWord(words, keyAt + 8),
    )
  }

  private announceAccess(row: number, newValue: bigint | undefined): void {
    const { cells } = this.store.slots
    const slot = readWord(cells, row)
    const value = readWord(cells, row + VALUE)
    const access = { address: this.frame.address, slot, value, newValue }
    // A miss is what makes the core leave an instruction undone.
    if (this.context.inspectors.storage(access)) throw new StateMiss('a slot', Promise.resolve())
  }

  private select(at: number): number {
    this.selected = this.store.accountAtWord(this.heap.words, at)
    this.delegate = undefined
    return this.accessGas(this.selected)
  }

  private accessGas(account: Account): number {
    return this.store.isWarm(account) ? this.prices.warmAccount : this.prices.coldAccount
  }

  /** forge loads no account that the frame cannot pay for, which `rollFork` shows by warming the rest. */
  private loadSelected(): void {
    const { store, selected, delegate } = this
    if (selected.flags & WARM && !delegate) return void store.useCode(selected)
    let gasLeft = Number(this.frame.gasLeft) + this.prices.warmAccount
    for (const account of delegate ? [selected, delegate] : [selected]) {
      gasLeft -= this.accessGas(account)
      if (gasLeft < 0) return
      store.warm(account)
      store.useCode(account)
    }
  }

  private selectCallee(at: number, mayCreateAccount: boolean): number {
    const callee = this.store.accountAtWord(this.heap.words, at)
    const { delegate } = callee.code
    const source =
      delegate && followsDelegations(this.hardfork) ? this.store.account(delegate) : undefined
    this.delegate = source
    this.selected = callee
    const creationGas = mayCreateAccount && callee.isEmpty ? NEW_ACCOUNT_GAS : 0
    const sourceGas = source === callee ? this.prices.warmAccount : source && this.accessGas(source)
    return this.accessGas(callee) + creationGas + (sourceGas ?? 0)
  }

  private readAccount(opcode: number, at: number): number {
    const gas = this.select(at)
    const { selected } = this
    const { words, bytes } = this.heap
    if (this.frame.gasLeft < gas) return gas
    this.store.warm(selected)
    clearWord(words, at)
    if (opcode === Opcode.ExtCodeSize) words[at] = this.store.useCode(selected).bytes.length
    else if (opcode === Opcode.Balance) writeWord(words, at, selected.balance)
    else if (!selected.isEmpty) {
      const { hash } = selected.code
      for (let index = 0; index < 32; index++) bytes[at * 4 + index] = hash[31 - index]!
    }
    return gas
  }

  private copy(source: Uint8Array, to: number, offset: number, size: number): void {
    const available =
      size === source.length && offset === 0 ? source : source.subarray(offset, offset + size)
    this.heap.bytes.set(available, to)
    if (available.length < size) this.heap.bytes.fill(0, to + available.length, to + size)
  }

  private environmentValue(opcode: number, inputAt: number): bigint {
    const { ledger } = this.context
    const { block, transaction } = ledger
    ledger.hasReadClock ||=
      opcode === Opcode.Timestamp || opcode === Opcode.Number || opcode === Opcode.BlockHash
    switch (opcode) {
      case Opcode.Timestamp:
        return block.timestamp
      case Opcode.Number:
        return block.number
      case Opcode.ChainId:
        return block.chainId
      case Opcode.SelfBalance:
        // Under `isolate`, a running contract can be cold.
        this.store.warm(this.frame.account)
        return this.frame.account.balance
      case Opcode.Origin:
        return BigInt(transaction.origin)
      case Opcode.GasPrice:
        return transaction.gasPrice
      case Opcode.Coinbase:
        return BigInt(block.coinbase)
      case Opcode.PrevRandao:
        return isAtLeast(this.hardfork, 'paris') ? block.prevRandao : block.difficulty
      case Opcode.GasLimit:
        return block.gasLimit
      case Opcode.BaseFee:
        return block.baseFee
      case Opcode.BlobBaseFee:
        return block.blobBaseFee
      case Opcode.BlobHash:
        return transaction.blobHashes[Number(readWord(this.heap.words, inputAt))] ?? 0n
      case Opcode.BlockHash: {
        const number = readWord(this.heap.words, inputAt)
        return isRecentBlock(block, number) ? ledger.blockHash(number) : 0n
      }
      default:
        throw new Error(`the core asked for opcode ${opcode}, which reads no environment value`)
    }
  }

  private log(topicsAt: number, topicCount: number, dataAt: number, size: number): boolean {
    const { inspectors, keepsLogs } = this.context
    if (inspectors.logWatchers === 0 && !keepsLogs) return false
    const { frame } = this
    const topics: Uint8Array[] = []
    for (let index = 0; index < topicCount; index++) {
      topics.push(frame.copyOut(topicsAt + index * 32, 32).reverse())
    }
    const data = frame.copyOut(dataAt, size)
    if (keepsLogs) this.logs.push([frame.account.address.bytes, topics, data])
    const revertData = inspectors.log({ address: frame.address, topics, data })
    this.revertData = revertData ?? NO_BYTES
    return revertData !== undefined
  }

  private selfDestruct(beneficiaryAt: number): number {
    const { store } = this
    const { account } = this.frame
    const { balance } = account
    const beneficiary = store.accountAtWord(this.heap.words, beneficiaryAt)
    const accessGas = store.isWarm(beneficiary) ? 0 : this.prices.coldBeneficiary
    if (this.frame.gasLeft < accessGas) return accessGas
    store.warm(beneficiary)
    const creationGas = balance > 0n && beneficiary.isEmpty ? NEW_ACCOUNT_GAS : 0
    const isRemoved = !isAtLeast(this.hardfork, 'cancun') || (account.flags & JUST_CREATED) !== 0
    if (beneficiary !== account) store.touch(beneficiary)
    const { length } = store.journal
    if (beneficiary !== account) store.transfer(account, beneficiary, balance)
    else if (isRemoved) store.raiseBalance(account, -balance)
    if ((account.flags & JUST_DESTROYED) === 0) this.frame.refund += this.prices.selfDestructRefund
    if (isRemoved) store.markDestroyed(account)
    store.journal.joinSince(length)
    return accessGas + creationGas
  }
}
