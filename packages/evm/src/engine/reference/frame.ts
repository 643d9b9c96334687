import { type Address, toBigInt } from '../../bytes.ts'
import type { Frame } from '../../inspector.ts'
import { keccak256 } from '../../scan.ts'
import type { MessageCall } from '../message-call.ts'
import type { Interpreter, RunState } from './stock.ts'

const PAIR_SIZE = 64

/** A frame of the stock interpreter. */
export class StockFrame implements Frame {
  readonly call: MessageCall
  readonly interpreter: Interpreter
  /** The EVM memory that frames further out hold. */
  readonly outerMemory: number
  /** The gas of the call in progress, which ethereumjs takes only once that call has ended. */
  lentGas = 0n
  outputSize = 0
  /** How things stood before the current instruction, from which a halt gets its name. */
  before = { programCounter: 0, gasLeft: 0n, memoryWordCount: 0n, memoryCost: 0n }
  private readonly state: RunState

  constructor(call: MessageCall, interpreter: Interpreter, parent: StockFrame | undefined) {
    this.call = call
    this.interpreter = interpreter
    this.state = interpreter._runState
    this.outerMemory = parent ? parent.outerMemory + parent.memorySize : 0
  }

  get depth(): number {
    return this.call.depth
  }

  get address(): Address {
    return this.call.target
  }

  get codeAddress(): Address {
    return this.call.codeAddress
  }

  get code(): Uint8Array {
    return this.state.code
  }

  get programCounter(): number {
    return this.before.programCounter
  }

  get opcode(): number {
    return this.code[this.programCounter] ?? 0
  }

  get gasLimit(): bigint {
    return this.call.gasLimit
  }

  get gasLeft(): bigint {
    return this.state.gasLeft - this.lentGas
  }

  set gasLeft(gas: bigint) {
    this.state.gasLeft = gas + this.lentGas
  }

  // ethereumjs counts the refund from the start of the transaction.
  get gasRefund(): bigint {
    return this.state.gasRefund - this.call.message.gasRefund
  }

  set gasRefund(refund: bigint) {
    this.state.gasRefund = this.call.message.gasRefund + refund
  }

  get stackSize(): number {
    return this.state.stack.length
  }

  peek(depth: number): bigint {
    return depth < this.stackSize ? this.state.stack.peek(depth + 1)[depth]! : 0n
  }

  replaceTop(word: bigint): void {
    this.state.stack.pop()
    this.state.stack.push(word)
  }

  get pairHash(): bigint | undefined {
    if (this.peek(1) !== BigInt(PAIR_SIZE)) return undefined
    const pair = new Uint8Array(PAIR_SIZE)
    const start = Number(this.peek(0))
    pair.set(this.memory.subarray(start, start + PAIR_SIZE))
    return toBigInt(keccak256(pair))
  }

  get memorySize(): number {
    return Number(this.state.memoryWordCount) * 32
  }

  /** ethereumjs allocates memory only when it is written. */
  get memory(): Uint8Array {
    const { memorySize } = this
    const allocated = this.state.memory._store
    if (allocated.length >= memorySize) return allocated.subarray(0, memorySize)
    const memory = new Uint8Array(memorySize)
    memory.set(allocated)
    return memory
  }
}
