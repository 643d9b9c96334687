import type { Log as StockLog } from '@ethereumjs/evm'
import { copyBytes, copyReversedWord, NO_BYTES } from '../../bytes.ts'
import { isRecentBlock } from '../../environment.ts'
import { type Hardfork, isAtLeast } from '../../hardfork.ts'
import type { StorageAccess } from '../../inspector.ts'
import { KEY } from '../../state/records.ts'
import type { Store } from '../../state/store.ts'
import type { StoreLedger } from '../../state/store-ledger.ts'
import { readWord, writeWord } from '../../state/words.ts'
import { StateMiss } from '../../world.ts'
import type { EngineContext } from '../engine.ts'
import type { OnMarker } from '../markers.ts'
import { Opcode } from '../opcodes.ts'
import { readOperands } from '../operands.ts'
import { Core } from './core.ts'
import type { CoreFrame } from './frame.ts'
import { isolateCall, settleCall } from './isolated-calls.ts'
import type { Heap } from './module.ts'
import { LOG_COUNT } from './protocol.ts'
import type { Watch } from './watch.ts'

/** What the core asks of the host in the middle of a frame. assembly/host.ts describes each. */
export class Callbacks {
  readonly core: Core
  hardfork: Hardfork = 'osaka'
  onMarker: OnMarker | undefined = undefined
  /** Whether hooks have seen the instruction that the core is about to run. */
  isStepping = false
  /** What a hook has reverted the frame with. Undefined if the core has only stopped to be stepped. */
  revertData: Uint8Array | undefined = NO_BYTES
  /** The logs of the transaction so far, if they are being kept. */
  private readonly logs: StockLog[] = []
  private readonly heap: Heap
  private readonly store: Store
  private readonly context: EngineContext<StoreLedger>
  private readonly watch: Watch

  constructor(context: EngineContext<StoreLedger>, watch: Watch) {
    const { store } = context.ledger
    this.heap = store.heap
    this.store = store
    this.context = context
    this.watch = watch
    this.core = new Core(store, {
      announceStep: (opcode: number) => !this.isStepping && this.announceStep(opcode),
      announceAccess: (slot: number, newValue: number) => this.announceAccess(slot, newValue),
      isolateCall: (opcode: number) => isolateCall(context, this.core.frame!, opcode),
      settleCall: () => settleCall(context, this.core.frame!),
      hashCode: (code: number, word: number) => this.hashCode(code, word),
      copyCode: (code: number, to: number, offset: number, size: number) =>
        this.copy(store.codeAt(code).bytes, to, offset, size),
      readEnvironment: (opcode: number, word: number) => {
        const value = this.environmentValue(opcode, word >> 2)
        writeWord(this.heap.words, word >> 2, value)
      },
      log: (topics: number, count: number, data: number, size: number) =>
        this.log(topics, count, data, size),
      countMarker: (group: number, index: number) => this.onMarker?.(group >>> 0, index),
    })
  }

  get logCount(): number {
    return this.logs.length
  }

  keepLog(log: StockLog): void {
    this.store.setCell(LOG_COUNT, this.logs.push(log))
  }

  /** Removes those that follow the first `count`. */
  takeLogs(count: number): StockLog[] {
    this.store.setCell(LOG_COUNT, count)
    return this.logs.splice(count)
  }

  /** Shows hooks a frame's next instruction. It may throw a StateMiss. */
  step(frame: CoreFrame, opcode?: number): Uint8Array | undefined {
    const { ledger, inspectors } = this.context
    if (!ledger.loadsLazily) return inspectors.step(frame, opcode)
    // Loading now spares the hooks from seeing the instruction twice.
    readOperands(ledger, frame)
    return this.stepOnFork(frame)
  }

  private stepOnFork(frame: CoreFrame): Uint8Array | undefined {
    const { ledger, inspectors } = this.context
    return ledger.reruns.guard(() => inspectors.step(frame)) as Uint8Array | undefined
  }

  private announceOnFork(access: StorageAccess): boolean {
    const { ledger, inspectors } = this.context
    const announce = (): boolean => inspectors.storage(access)
    // A miss would also show the instruction to the `step` hooks again.
    return (
      this.isStepping ? ledger.reruns.once(announce) : ledger.reruns.guard(announce)
    ) as boolean
  }

  /** Returns whether the core must stop short of the instruction. */
  private announceStep(opcode: number): boolean {
    if (this.isReverted(this.step(this.core.frame!, opcode))) return true
    // The core would run on past the place where a storage hook's callback is due.
    const { stepWatchers } = this.context.inspectors
    if (stepWatchers === 0 || (opcode !== Opcode.SLoad && opcode !== Opcode.SStore)) {
      return false
    }
    this.revertData = undefined
    return true
  }

  private isReverted(revertData: Uint8Array | undefined): boolean {
    this.watch.update()
    this.revertData = revertData ?? NO_BYTES
    return revertData !== undefined
  }

  private announceAccess(slot: number, newValueAt: number): void {
    const { store } = this
    const { ledger, inspectors } = this.context
    const value = store.slotValue(slot)
    const newValue = newValueAt === 0 ? undefined : readWord(this.heap.words, newValueAt >> 2)
    const address = store.ownerOf(slot)!.hex
    const access = { address, slot: store.word(slot, KEY), value, newValue }
    const mustStop = ledger.loadsLazily ? this.announceOnFork(access) : inspectors.storage(access)
    // A miss is what makes the core leave an instruction undone.
    if (mustStop) throw new StateMiss('a slot', Promise.resolve())
    this.watch.update()
  }

  private hashCode(code: number, word: number): void {
    const { hash } = this.store.codeAt(code)
    for (let index = 0; index < 32; index++) this.heap.bytes[word + index] = hash[31 - index]!
  }

  private copy(source: Uint8Array, to: number, offset: number, size: number): void {
    const available = source.subarray(offset, offset + size)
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
    const frame = this.core.frame!
    const { view } = this.heap
    const topics = new Array<Uint8Array>(topicCount)
    for (let index = 0; index < topicCount; index++) {
      topics[index] = copyReversedWord(view, topicsAt + index * 32)
    }
    const data = copyBytes(view, dataAt, size)
    if (keepsLogs) this.keepLog([frame.account.address.bytes, topics, data])
    return this.isReverted(inspectors.log({ address: frame.address, topics, data }))
  }
}
