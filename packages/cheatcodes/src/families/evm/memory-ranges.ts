import { allocateBytes, type Frame, Opcode } from '#evm'

/** Where an instruction finds a range of memory: places on the stack, or a size that is fixed. */
export type RangeOperands =
  | { readonly offsetAt: number; readonly sizeAt: number }
  | { readonly offsetAt: number; readonly size: bigint }

export interface MemoryRange {
  readonly offset: bigint
  readonly size: bigint
}

/** The instructions that take their input from memory, calls and MCOPY aside. */
export const MEMORY_READS: ReadonlyMap<number, RangeOperands> = new Map<number, RangeOperands>([
  [Opcode.MLoad, { offsetAt: 0, size: 32n }],
  [Opcode.Keccak256, { offsetAt: 0, sizeAt: 1 }],
  [Opcode.Return, { offsetAt: 0, sizeAt: 1 }],
  [Opcode.Revert, { offsetAt: 0, sizeAt: 1 }],
  [Opcode.Create, { offsetAt: 1, sizeAt: 2 }],
  [Opcode.Create2, { offsetAt: 1, sizeAt: 2 }],
  ...[0, 1, 2, 3, 4].map((topics) => [Opcode.Log0 + topics, { offsetAt: 0, sizeAt: 1 }] as const),
])

/** Undefined when the stack is too short, in which case the instruction is about to fail. */
export function rangeOf(frame: Frame, operands: RangeOperands): MemoryRange | undefined {
  const hasFixedSize = 'size' in operands
  if (frame.stackSize <= (hasFixedSize ? operands.offsetAt : operands.sizeAt)) return undefined
  const size = hasFixedSize ? operands.size : frame.peek(operands.sizeAt)
  return { offset: frame.peek(operands.offsetAt), size }
}

/** A copy of a range of memory, with zeroes for what is not allocated yet. */
export function readMemory(frame: Frame, { offset, size }: MemoryRange): Uint8Array {
  const bytes = allocateBytes(Number(size))
  bytes.set(frame.memory.subarray(Number(offset), Number(offset + size)))
  return bytes
}

export function wordsOf(size: bigint): bigint {
  return (size + 31n) / 32n
}

function memoryGas(size: bigint): bigint {
  const words = wordsOf(size)
  return 3n * words + (words * words) / 512n
}

/** What it would cost the frame to make its memory hold a range. */
export function expansionGas({ memory }: Frame, { offset, size }: MemoryRange): bigint {
  if (size === 0n || offset + size <= memory.length) return 0n
  return memoryGas(offset + size) - memoryGas(BigInt(memory.length))
}
