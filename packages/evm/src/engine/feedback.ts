import { allocateBytes } from '../bytes.ts'
import { readWord } from '../state/words.ts'
import {
  COMPARING_CALLS_START,
  ENTRY_KIND,
  ENTRY_NEWS,
  ENTRY_OUTCOME,
  ENTRY_PROBE,
  ENTRY_SITE,
  ENTRY_SIZE,
  ENTRY_VISIT,
  EQUAL,
  GREATER,
  IS_WIDE,
  KIND_EQUALITY,
  KIND_SIGNED,
  KIND_UNSIGNED,
  LESS,
  NEWS_CLOSER,
  NEWS_OUTCOME,
  NEWS_PROBE,
  NEWS_SITE,
  PROBE_COUNT,
  PROBE_OUTCOMES,
  PROBE_SIZE,
  PROBE_VISITS,
  PROBES_START,
  TRACE_START,
  VARIES,
  VISITS_TO_SETTLE,
} from './feedback-protocol.ts'
import type { CoreExports, Heap } from './wasm/module.ts'

export const ComparisonKind = {
  equality: KIND_EQUALITY,
  unsigned: KIND_UNSIGNED,
  signed: KIND_SIGNED,
} as const

/** How the left operand relates to the right, as bits. Equality has only `equal` and `greater`. */
export const Order = { less: LESS, equal: EQUAL, greater: GREATER } as const

/** What a comparison showed for the first time, as bits. */
export const News = {
  probe: NEWS_PROBE,
  outcome: NEWS_OUTCOME,
  closer: NEWS_CLOSER,
  site: NEWS_SITE,
} as const

/** A function that compares its first two arguments outside the EVM. */
export interface ComparingCall {
  selector: Uint8Array
  kind: number
}

/** The functions of assembly/feedback.ts. */
interface FeedbackExports {
  resetProbes(comparingCalls: number): void
  setInstrumenting(isOn: boolean): void
  beginTrace(context: number): void
  switchContext(context: number): void
  endTrace(): number
  setTracing(isOn: number): number
  countEntries(): number
  packTrace(): number
}

const ENTRY_WORDS = ENTRY_SIZE / 4

/** All zeros between uses. */
let ordersByProbe: Uint8Array | undefined

/**
 * The comparisons of one trace that may depend on its input, by their order. Each belongs to a
 * probe: a number that stands for the same comparison in other traces.
 */
export class Comparisons {
  readonly count: number
  private readonly bytes: Uint8Array
  private readonly words: Int32Array
  /** A search asks about one probe several times in a row. */
  private lastSought = -1
  private lastFound = -1

  /** `trace` has that many entries, and then the preimages. */
  constructor(trace: Uint8Array, count: number) {
    this.count = count
    this.bytes = trace
    this.words = new Int32Array(trace.buffer, trace.byteOffset, count * ENTRY_WORDS)
  }

  probe(index: number): number {
    return this.words[index * ENTRY_WORDS + ENTRY_PROBE / 4]!
  }

  kind(index: number): number {
    return this.bytes[index * ENTRY_SIZE + ENTRY_KIND]!
  }

  order(index: number): number {
    return this.bytes[index * ENTRY_SIZE + ENTRY_OUTCOME]! & ~IS_WIDE
  }

  /** Whether an operand is too large to be a length, an offset or a counter. */
  isWide(index: number): boolean {
    return (this.bytes[index * ENTRY_SIZE + ENTRY_OUTCOME]! & IS_WIDE) !== 0
  }

  news(index: number): number {
    return this.bytes[index * ENTRY_SIZE + ENTRY_NEWS]!
  }

  /** How often the trace had been at the same place in the code before. */
  visit(index: number): number {
    return this.bytes[index * ENTRY_SIZE + ENTRY_VISIT]!
  }

  /** A number that all visits to its place in the code share. */
  site(index: number): number {
    return this.words[index * ENTRY_WORDS + ENTRY_SITE / 4]!
  }

  left(index: number): bigint {
    return readWord(this.words, index * ENTRY_WORDS)
  }

  right(index: number): bigint {
    return readWord(this.words, index * ENTRY_WORDS + 8)
  }

  /** -1 if the trace did not reach the probe. */
  indexOf(probe: number): number {
    if (probe === this.lastSought) return this.lastFound
    const { words, count } = this
    let index = 0
    while (index < count && words[index * ENTRY_WORDS + ENTRY_PROBE / 4] !== probe) index++
    this.lastSought = probe
    this.lastFound = index < count ? index : -1
    return this.lastFound
  }

  /** The first comparison before `end` that went another way in the other trace, or -1. */
  firstTurned(other: Comparisons, end: number): number {
    ordersByProbe ??= new Uint8Array(PROBE_COUNT)
    const orders = ordersByProbe
    for (let at = 0; at < other.count; at++) orders[other.probe(at)] = other.order(at)
    let index = 0
    while (index < end && (orders[this.probe(index)]! & ~this.order(index)) === 0) index++
    for (let at = 0; at < other.count; at++) orders[other.probe(at)] = 0
    return index < end ? index : -1
  }

  /** What KECCAK256 was given last. */
  preimages(): Uint8Array[] {
    const { bytes } = this
    const preimages: Uint8Array[] = []
    for (let at = this.count * ENTRY_SIZE; at < bytes.length; ) {
      const end = at + 4 + bytes[at]! + (bytes[at + 1]! << 8)
      preimages.push(bytes.subarray(at + 4, end))
      at = end
    }
    return preimages
  }
}

/** Lets a fuzzer see the comparisons that code makes. Call its methods between transactions. */
export class Feedback {
  private readonly heap: Heap
  private readonly core: FeedbackExports
  private readonly forgetBlocks: () => void
  private isRecording = false

  constructor(heap: Heap, core: CoreExports, forgetBlocks: () => void) {
    this.heap = heap
    this.core = core as CoreExports & FeedbackExports
    this.forgetBlocks = forgetBlocks
  }

  /** Starts a campaign that knows no probe. It is recorded until `setRecording` says otherwise. */
  start(comparingCalls: readonly ComparingCall[]): void {
    for (const [index, { selector, kind }] of comparingCalls.entries()) {
      const at = COMPARING_CALLS_START + index * 8
      this.heap.bytes.set(selector, at)
      this.heap.words[at / 4 + 1] = kind
    }
    this.core.resetProbes(comparingCalls.length)
    this.setRecording(true)
  }

  /**
   * Code is translated anew after a change, and runs at full speed while recording is off. Between
   * traces it is only a little slower, so it pays to leave recording on from one campaign to the next.
   */
  setRecording(isOn: boolean): void {
    if (isOn === this.isRecording) return
    this.isRecording = isOn
    this.core.setInstrumenting(isOn)
    this.forgetBlocks()
  }

  /** Traces with different contexts have different probes. */
  beginTrace(context: number): void {
    this.core.beginTrace(context)
  }

  /** Goes on with the same trace in another context, and counts visits from zero again. */
  switchContext(context: number): void {
    this.core.switchContext(context)
  }

  /** Returns the news of all its comparisons. */
  endTrace(): number {
    return this.core.endTrace()
  }

  /** Leaves what runs out of the trace, until the returned function is called. */
  pause(): () => void {
    const wasTracing = this.core.setTracing(0)
    return () => void this.core.setTracing(wasTracing)
  }

  /** A copy of the last trace. */
  comparisons(): Comparisons {
    const trace = allocateBytes(this.core.packTrace())
    trace.set(this.heap.bytes.subarray(TRACE_START, TRACE_START + trace.length))
    return new Comparisons(trace, this.core.countEntries())
  }

  /** The orders that a probe has yet to show. None if no input seems to affect it. */
  missingOrders(probe: number, kind: number): number {
    const at = PROBES_START + probe * PROBE_SIZE
    const seen = this.heap.bytes[at + PROBE_OUTCOMES]!
    if (!(seen & VARIES) && this.heap.bytes[at + PROBE_VISITS] === VISITS_TO_SETTLE) return 0
    return ~seen & (kind === KIND_EQUALITY ? EQUAL | GREATER : LESS | EQUAL | GREATER)
  }
}
