import { type Address, allocateBytes, NO_BYTES } from '../../bytes.ts'
import type { Frame } from '../../inspector.ts'
import type { Account } from '../../state/account.ts'
import { Code } from '../../state/code.ts'
import type { Store } from '../../state/store.ts'
import { readWord, writeWord } from '../../state/words.ts'
import type { Limits } from '../engine.ts'
import type { MessageCall } from '../message-call.ts'
import type { Heap } from './module.ts'
import { FRAME_HEADER_SIZE, STACK_SIZE } from './protocol.ts'

// The fields of assembly/frame.ts, as indexes of 64-bit cells...
const GAS_LEFT = 0
const CHILD_GAS = 1
const HELD_GAS = 10
// ...and of 32-bit cells.
const PROGRAM_COUNTER = 4
const STACK_TOP = 5
const CODE = 6
const CODE_SIZE = 7
const BLOCK_TABLE = 8
const CALL_DATA = 9
const CALL_DATA_SIZE = 10
const MEMORY_SIZE = 11
const RETURN_DATA_SIZE = 12
const IS_STATIC = 13
const DATA_START = 14
const DATA_SIZE = 15
const OUTPUT_START = 16
const OUTPUT_SIZE = 17
const MEMORY_LIMIT = 18
const INIT_CODE_SIZE_LIMIT = 19
const RECIPIENT = 24
const CALLER = 32
const VALUE = 40
const CHILD_VALUE = 48
const CHILD_SALT = 56

const STACK_BASE = FRAME_HEADER_SIZE + STACK_SIZE
/** Up to this size a loop beats making a view to copy from. */
const SHORT_COPY = 48

/** One frame in the core's memory. The object is used again for later frames at its depth. */
export class CoreFrame implements Frame {
  call!: MessageCall
  /** The account whose storage and balance it works on. */
  account!: Account
  runningCode = Code.EMPTY
  /** The address of its header. */
  start = 0
  refund = 0
  returnData = NO_BYTES
  /** The core's generation in which its code was last placed. */
  generation = -1
  /** The opcodes that it started with. */
  revision = -1
  private readonly heap: Heap
  private readonly store: Store
  private cell = 0
  /** The bytes of the call that it is making, which are still in its memory. */
  private handedOver: Uint8Array | undefined = undefined

  constructor(heap: Heap, store: Store) {
    this.heap = heap
    this.store = store
  }

  /** Lays the frame out from `free` on, above `parent`. */
  open(
    call: MessageCall,
    account: Account,
    code: Code,
    free: number,
    limits: Limits,
    parent?: CoreFrame,
  ): void {
    const { heap } = this
    const { message } = call
    const data = call.isCreation ? NO_BYTES : message.data
    // A call reads its data straight from its caller's memory.
    const isShared = parent?.handedOver === data
    const start = isShared ? free : free + ((data.length + 31) & ~31)
    heap.reach(start + STACK_BASE)
    if (!isShared && data.length > 0) heap.bytes.set(data, free)

    this.call = call
    this.account = account
    this.runningCode = code
    this.start = start
    this.refund = 0
    this.returnData = NO_BYTES
    this.generation = -1
    this.handedOver = undefined
    const cell = start >> 2
    this.cell = cell
    const { words } = heap
    heap.longs[(start >> 3) + GAS_LEFT] = message.gasLimit
    heap.longs[(start >> 3) + HELD_GAS] = 0n
    words[cell + PROGRAM_COUNTER] = 0
    words[cell + STACK_TOP] = start + STACK_BASE
    words[cell + CODE_SIZE] = code.bytes.length
    words[cell + CALL_DATA] = isShared ? words[parent.cell + DATA_START]! : free
    words[cell + CALL_DATA_SIZE] = data.length
    words[cell + MEMORY_SIZE] = 0
    words[cell + RETURN_DATA_SIZE] = 0
    words[cell + IS_STATIC] = message.isStatic ? 1 : 0
    words[cell + MEMORY_LIMIT] = parent ? parent.memoryLeft : limits.memory
    words[cell + INIT_CODE_SIZE_LIMIT] = limits.initCodeSize
    this.store.writeAddress(account, words, cell + RECIPIENT)
    this.store.writeAddress(this.store.accountOf(message.caller), words, cell + CALLER)
    writeWord(words, cell + VALUE, message.value)
  }

  pointAtCode(code: number, blockTable: number, generation: number): void {
    this.heap.words[this.cell + CODE] = code
    this.heap.words[this.cell + BLOCK_TABLE] = blockTable
    this.generation = generation
  }

  /** Where the next frame may go. */
  get end(): number {
    return this.start + STACK_BASE + this.field(MEMORY_SIZE)
  }

  get childGas(): bigint {
    return this.heap.longs[(this.start >> 3) + CHILD_GAS]!
  }

  set heldGas(gas: bigint) {
    this.heap.longs[(this.start >> 3) + HELD_GAS] = gas
  }

  get childValue(): bigint {
    return readWord(this.heap.words, this.cell + CHILD_VALUE)
  }

  get childSalt(): Uint8Array {
    const start = this.start + CHILD_SALT * 4
    return this.heap.bytes.slice(start, start + 32).reverse()
  }

  /** A copy of the calldata, init code or output that the frame has just handed over. */
  takeData(): Uint8Array {
    this.handedOver = this.copyOut(this.field(DATA_START), this.field(DATA_SIZE))
    return this.handedOver
  }

  copyOut(start: number, size: number): Uint8Array {
    if (size === 0) return NO_BYTES
    const { bytes } = this.heap
    const copy = allocateBytes(size)
    if (size > SHORT_COPY) copy.set(bytes.subarray(start, start + size))
    else for (let index = 0; index < size; index++) copy[index] = bytes[start + index]!
    return copy
  }

  /** Goes on after a call or creation. `result` is left on the stack, or zero if there is none. */
  resume(unusedGas: bigint, returnData: Uint8Array, result: Account | boolean): void {
    const { words, longs } = this.heap
    const { cell } = this
    this.handedOver = undefined
    this.returnData = returnData
    words[cell + RETURN_DATA_SIZE] = returnData.length
    words[cell + PROGRAM_COUNTER]!++
    longs[(this.start >> 3) + GAS_LEFT]! += unusedGas
    const top = words[cell + STACK_TOP]! >> 2
    if (result === true) words[top] = 1
    else if (result) this.store.writeAddress(result, words, top)
  }

  /** Copies what a call returned to where the frame asked for it. */
  writeOutput(output: Uint8Array): void {
    const size = Math.min(this.field(OUTPUT_SIZE), output.length)
    if (size === 0) return
    const fitting = size === output.length ? output : output.subarray(0, size)
    this.heap.bytes.set(fitting, this.field(OUTPUT_START))
  }

  get depth(): number {
    return this.call.depth
  }

  get address(): Address {
    return this.account.hex
  }

  get codeAddress(): Address {
    return this.call.codeAddress
  }

  get code(): Uint8Array {
    return this.runningCode.bytes
  }

  get programCounter(): number {
    return this.field(PROGRAM_COUNTER)
  }

  get opcode(): number {
    return this.code[this.programCounter] ?? 0
  }

  get gasLimit(): bigint {
    return this.call.gasLimit
  }

  get gasLeft(): bigint {
    return this.heap.longs[(this.start >> 3) + GAS_LEFT]!
  }

  set gasLeft(gas: bigint) {
    this.heap.longs[(this.start >> 3) + GAS_LEFT] = gas
  }

  get gasRefund(): bigint {
    return this.refund === 0 ? 0n : BigInt(this.refund)
  }

  set gasRefund(refund: bigint) {
    this.refund = Number(refund)
  }

  get stackSize(): number {
    return (this.start + STACK_BASE - this.field(STACK_TOP)) >> 5
  }

  peek(depth: number): bigint {
    return depth < this.stackSize
      ? readWord(this.heap.words, (this.field(STACK_TOP) >> 2) + depth * 8)
      : 0n
  }

  get memory(): Uint8Array {
    return this.heap.bytes.subarray(this.start + STACK_BASE, this.end)
  }

  private get memoryLeft(): number {
    return Math.max(this.field(MEMORY_LIMIT) - this.field(MEMORY_SIZE), 0)
  }

  private field(index: number): number {
    return this.heap.words[this.cell + index]!
  }
}
