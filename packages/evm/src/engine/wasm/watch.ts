import type { Address } from '../../bytes.ts'
import type { CallGas } from '../../inspector.ts'
import { EVERY_DEPTH, NO_DEPTH } from '../../inspector-list.ts'
import { CHEAT_ADDRESS } from '../../state/protocol.ts'
import type { StoreLedger } from '../../state/store-ledger.ts'
import type { EngineContext, PlainCalls } from '../engine.ts'
import { Opcode } from '../opcodes.ts'
import type { Listeners } from './listeners.ts'
import type { Heap } from './module.ts'
import {
  CALLEE_MASK,
  HAS_LAST_CALL,
  INIT_CODE_SIZE_LIMIT,
  ISOLATES_CALLS,
  LAST_CALL,
  WATCHED_CALLEES,
  WATCHED_DEPTH,
  WATCHED_OPCODES,
  WATCHED_WITHOUT_CODE,
  WATCHES_CALLEES,
  WATCHES_LOGS,
  WATCHES_STORAGE,
} from './protocol.ts'

/** Tells the core what is watched, and so which calls it may keep to itself. */
export class Watch implements PlainCalls {
  private readonly context: EngineContext<StoreLedger>
  private readonly heap: Heap
  private readonly listeners: Listeners
  private isHosted = false
  private opcodes: readonly number[] = []

  constructor(context: EngineContext<StoreLedger>, listeners: Listeners) {
    this.context = context
    this.heap = context.ledger.store.heap
    this.listeners = listeners
  }

  get last(): CallGas | undefined {
    const { words, longs } = this.heap
    if (words[HAS_LAST_CALL >> 2] === 0) return undefined
    const at = LAST_CALL >> 3
    const gasLimit = longs[at]!
    const gasRefund = BigInt.asIntN(64, longs[at + 2]!)
    return { gasLimit, gasUsed: gasLimit - longs[at + 1]!, gasRefund }
  }

  forgetLast(): void {
    this.heap.words[HAS_LAST_CALL >> 2] = 0
  }

  announceCheatCalls(addresses: readonly Address[]): void {
    this.context.ledger.store.assignTrait(CHEAT_ADDRESS, addresses)
  }

  watchCallsTo(address: Address): void {
    const bit = Number.parseInt(address.slice(-3), 16) & CALLEE_MASK
    this.heap.bytes[WATCHED_CALLEES + (bit >> 3)]! |= 1 << (bit & 7)
  }

  spare(listener: unknown): void {
    this.listeners.spare(listener)
  }

  /** Whether a transaction's own call can start unannounced. */
  get isIdle(): boolean {
    this.update(false)
    return this.heap.words[WATCHED_DEPTH >> 2] === NO_DEPTH
  }

  /** Comes before the core goes on. `isHosted` says that the host must see each frame start and end. */
  update(isHosted = this.isHosted): void {
    const { context } = this
    const { inspectors, gasHold, isolation } = context
    const { words, bytes } = this.heap
    this.isHosted = isHosted
    const watchesAll =
      isHosted || this.listeners.hasOutsider || inspectors.stepWatchers > 0 || gasHold.isOn
    words[WATCHED_DEPTH >> 2] = watchesAll ? EVERY_DEPTH : inspectors.watchedDepth
    words[ISOLATES_CALLS >> 2] = isolation?.isolatesCalls ? 1 : 0
    words[WATCHES_CALLEES >> 2] = inspectors.enterWatchers > 0 ? 1 : 0
    words[WATCHES_STORAGE >> 2] = inspectors.storageWatchers > 0 ? 1 : 0
    words[WATCHES_LOGS >> 2] = inspectors.logWatchers > 0 || context.keepsLogs ? 1 : 0
    words[INIT_CODE_SIZE_LIMIT >> 2] = context.limits.initCodeSize
    if (inspectors.watchedOpcodes === this.opcodes) return
    for (const opcode of this.opcodes) bytes[WATCHED_OPCODES + opcode] = 0
    this.opcodes = inspectors.watchedOpcodes
    for (const opcode of this.opcodes) {
      const isSpared = opcode === Opcode.ExtCodeSize && inspectors.sparesContracts
      bytes[WATCHED_OPCODES + opcode] = isSpared ? WATCHED_WITHOUT_CODE : 1
    }
  }
}
