import type { Frame } from '../../../../evm/src/index.ts'

/** The instructions that `step` hooks look for. */
export const OPCODES = {
  KECCAK256: 0x20,
  BALANCE: 0x31,
  CALLDATACOPY: 0x37,
  CODECOPY: 0x39,
  EXTCODESIZE: 0x3b,
  EXTCODECOPY: 0x3c,
  RETURNDATACOPY: 0x3e,
  EXTCODEHASH: 0x3f,
  MLOAD: 0x51,
  MSTORE: 0x52,
  MSTORE8: 0x53,
  MCOPY: 0x5e,
  LOG0: 0xa0,
  CREATE: 0xf0,
  CALL: 0xf1,
  CALLCODE: 0xf2,
  RETURN: 0xf3,
  DELEGATECALL: 0xf4,
  CREATE2: 0xf5,
  STATICCALL: 0xfa,
  REVERT: 0xfd,
  SELFDESTRUCT: 0xff,
} as const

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
  [OPCODES.MLOAD, { offsetAt: 0, size: 32n }],
  [OPCODES.KECCAK256, { offsetAt: 0, sizeAt: 1 }],
  [OPCODES.RETURN, { offsetAt: 0, sizeAt: 1 }],
  [OPCODES.REVERT, { offsetAt: 0, sizeAt: 1 }],
  [OPCODES.CREATE, { offsetAt: 1, sizeAt: 2 }],
  [OPCODES.CREATE2, { offsetAt: 1, sizeAt: 2 }],
  ...[0, 1, 2, 3, 4].map((topics) => [OPCODES.LOG0 + topics, { offsetAt: 0, sizeAt: 1 }] as const),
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
  const bytes = new Uint8Array(Number(size))
  bytes.set(frame.memory.subarray(Number(offset), Number(offset + size)))
  return bytes
}
