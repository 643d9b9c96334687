import { allocateBytes } from '../bytes.ts'
import { Heap, instantiateCore } from '../engine/wasm/module.ts'
import { FRAMES_START } from '../engine/wasm/protocol.ts'
import { Code } from './code.ts'
import * as protocol from './protocol.ts'
import { readWord, writeWord } from './words.ts'

const { IMAGE_SIZE, KIND_CODE, OPERANDS, RECORD_SIZE, RECORDS, UNSET_CODE } = protocol

// The fields of assembly/state/record.ts, as indexes of 32-bit cells.
export const KEY = 0
export const OWNER = 8
export const NEXT_SLOT = 12
export const LOCAL = 13
export const TRAITS = 14
export const FLAGS = 15
export const VALUE = 16
export const ORIGINAL = 24
export const STORED = 32
// An account has these in place of ORIGINAL.
export const NONCE = 24
export const CODE = 26
export const IS_KNOWN = 27
export const STORED_NONCE = 28
export const STORED_CODE = 30
export const STORED_FLAGS = 31
// Code has these.
const CODE_SIZE = 16
const IS_DELEGATION = 17
const DELEGATE = 24

export const IMAGE_CELLS = IMAGE_SIZE / 4
/** An image is a record's cells from this one on, with the record's offset in the first. */
export const IMAGE_START = FLAGS - 1

/**
 * The room that each region starts with. Growing the heap makes V8 throw away the optimized code of
 * all that uses a typed array.
 */
const CAPACITIES = [
  [protocol.FRAMES, 5 << 20],
  [RECORDS, 5 << 20],
  [protocol.BUCKETS, 1 << 18],
  [protocol.LISTED, 1 << 18],
  [protocol.RETURN_DATA, 1 << 19],
  [protocol.OUTER_SETS, 1 << 19],
  [protocol.UNDO_LOG, 4 << 20],
  [protocol.JOURNAL, 5 << 20],
] as const
const INITIAL_BUCKETS_SIZE = 1 << 12

/** The functions of assembly/state/index.ts. One that needs a word takes the last `operand`. */
interface StateExports {
  add(owner: number): number
  truncate(end: number): void
  localAccount(): number
  slotOf(account: number): number
  transientSlotOf(account: number): number
  recordIn(space: number, sibling: number): number
  visibleAccount(local: number): number
  visibleSlot(account: number): number
  edit(record: number): void
  overwrite(image: number): void
  undoTo(end: number): void
  revertTo(length: number): void
  pinJournal(): void
  loadJournal(top: number, length: number): void
  isWarm(record: number): number
  warmAccount(account: number): number
  warmSlot(slot: number): number
  loadAccount(account: number): void
  raiseFlags(account: number, flags: number): void
  useCode(account: number): void
  transfer(from: number, to: number): void
  setSlot(slot: number): void
  unloadSlot(slot: number): void
  setBalance(account: number, manner: number): void
  setNonce(account: number, nonce: bigint, manner: number): void
  setCode(account: number, code: number, afterRevert: number): void
  markCreated(account: number): void
  loadSender(account: number, nonceUse: number): void
  loadCallee(account: number, followsDelegation: boolean): void
  credit(account: number): void
  unloadAll(isKept: boolean): void
  cool(asksHost: boolean): void
  beginIsolation(): void
  endIsolation(start: number, end: number): void
}

/**
 * The host's view of the records in the core's memory, each known by its offset. Any call into the
 * core may grow that memory, so no view of it is kept across one.
 */
export abstract class Records {
  readonly heap: Heap
  readonly core: StateExports
  /** The code that has a record, oldest first. */
  private readonly codes: Code[] = []
  private readonly recordsByCode = new Map<Code, number>()
  private readonly codesByRecord = new Map<number, Code>()

  constructor() {
    this.heap = new Heap(CAPACITIES.reduce((end, [, capacity]) => end + capacity, FRAMES_START))
    let start = FRAMES_START
    for (const [region, capacity] of CAPACITIES) {
      this.setCell(region, start)
      this.setCell(region + protocol.REGION_CAPACITY, capacity)
      start += capacity
    }
    this.setCell(RECORDS + protocol.REGION_SIZE, UNSET_CODE + RECORD_SIZE)
    this.setCell(protocol.BUCKETS + protocol.REGION_SIZE, INITIAL_BUCKETS_SIZE)
    this.recordsByCode.set(Code.EMPTY, 0).set(Code.UNSET, UNSET_CODE)
    this.codesByRecord.set(0, Code.EMPTY).set(UNSET_CODE, Code.UNSET)
    this.core = instantiateCore<StateExports>(this.heap, this.imports())
  }

  /** The functions of assembly/state/host.ts. */
  abstract imports(): WebAssembly.ModuleImports

  cell(address: number): number {
    return this.heap.words[address >> 2]!
  }

  setCell(address: number, value: number): void {
    this.heap.words[address >> 2] = value
  }

  sizeOf(region: number): number {
    return this.heap.words[(region + protocol.REGION_SIZE) >> 2]!
  }

  /** The index of a record's first cell. */
  cellOf(record: number): number {
    return (this.heap.words[RECORDS >> 2]! + record) >> 2
  }

  field(record: number, column: number): number {
    return this.heap.words[this.cellOf(record) + column]!
  }

  setField(record: number, column: number, value: number): void {
    this.heap.words[this.cellOf(record) + column] = value
  }

  word(record: number, column: number): bigint {
    return readWord(this.heap.words, this.cellOf(record) + column)
  }

  setWord(record: number, column: number, value: bigint): void {
    writeWord(this.heap.words, this.cellOf(record) + column, value)
  }

  flagsOf(record: number): number {
    return this.field(record, FLAGS)
  }

  setFlags(record: number, flags: number): void {
    this.setField(record, FLAGS, flags)
  }

  has(record: number, flags: number): boolean {
    return (this.flagsOf(record) & flags) !== 0
  }

  /** Puts a word where the core's next function finds it, and returns the core. */
  operand(value: bigint): StateExports {
    writeWord(this.heap.words, OPERANDS >> 2, value)
    return this.core
  }

  imagesOf(records: readonly number[]): Int32Array {
    const { buffer, byteOffset } = allocateBytes(records.length * IMAGE_SIZE)
    const images = new Int32Array(buffer, byteOffset, records.length * IMAGE_CELLS)
    const { words } = this.heap
    let at = 0
    for (const record of records) {
      const start = this.cellOf(record) + IMAGE_START
      images[at++] = record
      for (let cell = 1; cell < IMAGE_CELLS; cell++) images[at++] = words[start + cell]!
    }
    return images
  }

  codeAt(record: number): Code {
    return this.codesByRecord.get(record)!
  }

  recordOfCode(code: Code): number {
    return this.recordsByCode.get(code) ?? this.addCode(code)
  }

  /** Frees the records from `end` on. */
  protected truncate(end: number): void {
    const { codes } = this
    this.core.truncate(end)
    while (codes.length > 0 && this.recordOfCode(codes[codes.length - 1]!) >= end) {
      const code = codes.pop()!
      this.codesByRecord.delete(this.recordOfCode(code))
      this.recordsByCode.delete(code)
    }
  }

  private addCode(code: Code): number {
    const record = this.operand(BigInt(this.codes.length)).add(KIND_CODE)
    this.setField(record, CODE_SIZE, code.bytes.length)
    if (code.delegate) {
      this.setField(record, IS_DELEGATION, 1)
      this.setWord(record, DELEGATE, BigInt(code.delegate))
    }
    this.codes.push(code)
    this.recordsByCode.set(code, record)
    this.codesByRecord.set(record, code)
    return record
  }
}
