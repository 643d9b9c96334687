import { type Address, copyBytes, copyReversedWord } from '../../bytes.ts'
import type { Frame } from '../../inspector.ts'
import type { Account } from '../../state/account.ts'
import { Code } from '../../state/code.ts'
import { OWNER } from '../../state/records.ts'
import type { Store } from '../../state/store.ts'
import { readWord, writeWord } from '../../state/words.ts'
import type { MessageCall } from '../message-call.ts'
import type { CoreExports, Heap } from './module.ts'
import { FRAME_HEADER_SIZE, STACK_SIZE } from './protocol.ts'

// The fields of assembly/frame.ts, as indexes of 64-bit cells...
const GAS_LEFT = 0
const CHILD_GAS = 1
const HELD_GAS = 2
const GAS_LIMIT = 3
const REFUND = 4
// ...and of 32-bit cells.
const PROGRAM_COUNTER = 10
const STACK_TOP = 11
const CODE = 12
const BLOCK_TABLE = 14
const CALL_DATA = 15
const CALL_DATA_SIZE = 16
const MEMORY_SIZE = 17
const IS_STATIC = 20
const DATA_START = 21
const DATA_SIZE = 22
const OUTPUT_SIZE = 24
const PARENT = 26
export const LEVEL = 27
const DEPTH = 28
const PLAIN_OPCODE = 29
const CHECKPOINT = 30
const LOG_COUNT = 31
const ACCOUNT = 32
const CALLER = 33
const CODE_ACCOUNT = 34
const CODE_RECORD = 35
const CALLEE = 36
const REVISION = 39
const VALUE = 56
const CHILD_VALUE = 64
const CHILD_SALT = 72

const STACK_BASE = FRAME_HEADER_SIZE + STACK_SIZE

/** A view of one frame in the core's memory. It is used again for later frames at its level. */
export class CoreFrame implements Frame {
  /** The index of its header's first cell. */
  cell = 0
  /** Out of date while the frame has a `plainOpcode`. */
  call!: MessageCall
  /** What a creation runs, which is not worth a record. */
  private initCode = Code.EMPTY
  private readonly heap: Heap
  private readonly store: Store
  private readonly core: CoreExports

  constructor(store: Store, core: CoreExports) {
    this.heap = store.heap
    this.store = store
    this.core = core
  }

  /** Completes a frame that has just been opened for a message. */
  fill(call: MessageCall, initCode: Code): void {
    this.call = call
    this.initCode = initCode
    if (call.message.value !== 0n) writeWord(this.heap.words, this.cell + VALUE, call.message.value)
  }

  /** Makes the core leave the end of a plain call to the host. */
  takeOver(call: MessageCall): void {
    this.call = call
    this.heap.words[this.cell + PLAIN_OPCODE] = 0
  }

  pointAtCode(code: number, blockTable: number): void {
    this.heap.words[this.cell + CODE] = code
    this.heap.words[this.cell + BLOCK_TABLE] = blockTable
  }

  /** A copy of the calldata, init code or output that the frame has just handed over. */
  takeData(): Uint8Array {
    return copyBytes(
      this.heap.view,
      this.heap.words[this.cell + DATA_START]!,
      this.heap.words[this.cell + DATA_SIZE]!,
    )
  }

  /** Makes the innermost frame go on after a call or creation. */
  resume(unusedGas: bigint, returnData: Uint8Array, hasSucceeded: boolean): void {
    if (returnData.length > 0) {
      const start = this.core.reserveReturnData(returnData.length)
      this.heap.bytes.set(returnData, start)
    }
    this.core.resume(unusedGas, hasSucceeded)
  }

  /** Replaces the top of the stack. */
  setResult(word: bigint): void {
    writeWord(this.heap.words, this.heap.words[this.cell + STACK_TOP]! >> 2, word)
  }

  /** The account whose storage and balance it works on. */
  get account(): Account {
    return this.store.accountAt(this.heap.words[this.cell + ACCOUNT]!)
  }

  set account({ record }: Account) {
    this.heap.words[this.cell + ACCOUNT] = record
  }

  get space(): number {
    return this.store.field(this.heap.words[this.cell + ACCOUNT]!, OWNER) >> 2
  }

  get caller(): Account {
    return this.store.accountAt(this.heap.words[this.cell + CALLER]!)
  }

  get codeAccount(): Account {
    return this.store.accountAt(this.heap.words[this.cell + CODE_ACCOUNT]!)
  }

  /** The account that it has just asked to call. */
  get callee(): Account {
    return this.store.accountAt(this.heap.words[this.cell + CALLEE]!)
  }

  get runningCode(): Code {
    const record = this.heap.words[this.cell + CODE_RECORD]!
    return record === 0 ? this.initCode : this.store.codeAt(record)
  }

  get revision(): number {
    return this.heap.words[this.cell + REVISION]!
  }

  get parent(): number {
    return this.heap.words[this.cell + PARENT]!
  }

  get plainOpcode(): number {
    return this.heap.words[this.cell + PLAIN_OPCODE]!
  }

  get checkpoint(): number {
    return this.heap.words[this.cell + CHECKPOINT]!
  }

  get logCount(): number {
    return this.heap.words[this.cell + LOG_COUNT]!
  }

  get isStatic(): boolean {
    return this.heap.words[this.cell + IS_STATIC]! !== 0
  }

  get value(): bigint {
    return readWord(this.heap.words, this.cell + VALUE)
  }

  get callData(): Uint8Array {
    return copyBytes(
      this.heap.view,
      this.heap.words[this.cell + CALL_DATA]!,
      this.heap.words[this.cell + CALL_DATA_SIZE]!,
    )
  }

  get childGas(): bigint {
    return this.heap.longs[(this.cell >> 1) + CHILD_GAS]!
  }

  set childGas(gas: bigint) {
    this.heap.longs[(this.cell >> 1) + CHILD_GAS] = gas
  }

  set heldGas(gas: bigint) {
    this.heap.longs[(this.cell >> 1) + HELD_GAS] = gas
  }

  get childValue(): bigint {
    return readWord(this.heap.words, this.cell + CHILD_VALUE)
  }

  get childSalt(): Uint8Array {
    return copyReversedWord(this.heap.view, (this.cell + CHILD_SALT) * 4)
  }

  get depth(): number {
    return this.heap.words[this.cell + DEPTH]!
  }

  get address(): Address {
    return this.account.hex
  }

  get codeAddress(): Address {
    return this.codeAccount.hex
  }

  get code(): Uint8Array {
    return this.runningCode.bytes
  }

  get programCounter(): number {
    return this.heap.words[this.cell + PROGRAM_COUNTER]!
  }

  get opcode(): number {
    return this.code[this.programCounter] ?? 0
  }

  get gasLimit(): bigint {
    return this.heap.longs[(this.cell >> 1) + GAS_LIMIT]!
  }

  set gasLimit(gas: bigint) {
    this.heap.longs[(this.cell >> 1) + GAS_LIMIT] = gas
  }

  get gasLeft(): bigint {
    return this.heap.longs[(this.cell >> 1) + GAS_LEFT]!
  }

  set gasLeft(gas: bigint) {
    this.heap.longs[(this.cell >> 1) + GAS_LEFT] = gas
  }

  get gasRefund(): bigint {
    if (
      (this.heap.words[this.cell + REFUND * 2]! | this.heap.words[this.cell + REFUND * 2 + 1]!) ===
      0
    )
      return 0n
    return BigInt.asIntN(64, this.heap.longs[(this.cell >> 1) + REFUND]!)
  }

  set gasRefund(refund: bigint) {
    this.heap.longs[(this.cell >> 1) + REFUND] = refund
  }

  get outputSize(): number {
    return this.heap.words[this.cell + OUTPUT_SIZE]!
  }

  get stackSize(): number {
    return (this.cell * 4 + STACK_BASE - this.heap.words[this.cell + STACK_TOP]!) >> 5
  }

  peek(depth: number): bigint {
    return depth < this.stackSize
      ? readWord(this.heap.words, (this.heap.words[this.cell + STACK_TOP]! >> 2) + depth * 8)
      : 0n
  }

  get pairHash(): bigint | undefined {
    const word = this.core.hashPair(this.cell * 4)
    return word === 0 ? undefined : readWord(this.heap.words, word >> 2)
  }

  get memory(): Uint8Array {
    const start = this.cell * 4 + STACK_BASE
    return this.heap.bytes.subarray(start, start + this.heap.words[this.cell + MEMORY_SIZE]!)
  }
}
