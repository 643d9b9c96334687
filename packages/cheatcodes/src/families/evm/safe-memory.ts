import { Buffer } from 'node:buffer'
import { type Frame, Opcode, toAddress, toBigInt } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import {
  MEMORY_READS,
  type MemoryRange,
  type RangeOperands,
  rangeOf,
  readMemory,
} from './memory-ranges.ts'

/** From the first offset up to, but not including, the second. */
type Bounds = readonly [bigint, bigint]

/** By the depth of the frames that they restrict. */
type State = Map<number, Bounds[]>

/** Solidity's scratch space and free memory pointer. */
const ALWAYS_SAFE: Bounds = [0n, 0x60n]
const STOP_SELECTOR = 0x0956441bn
const MAX_UINT64 = (1n << 64n) - 1n

// MCOPY is missing because forge does not check it.
const MEMORY_WRITES = new Map<number, RangeOperands>([
  [Opcode.MStore, { offsetAt: 0, size: 32n }],
  [Opcode.MStore8, { offsetAt: 0, size: 1n }],
  [Opcode.CallDataCopy, { offsetAt: 0, sizeAt: 2 }],
  [Opcode.CodeCopy, { offsetAt: 0, sizeAt: 2 }],
  [Opcode.ReturnDataCopy, { offsetAt: 0, sizeAt: 2 }],
  [Opcode.ExtCodeCopy, { offsetAt: 1, sizeAt: 3 }],
  [Opcode.Call, { offsetAt: 5, sizeAt: 6 }],
  [Opcode.CallCode, { offsetAt: 5, sizeAt: 6 }],
  [Opcode.DelegateCall, { offsetAt: 4, sizeAt: 5 }],
  [Opcode.StaticCall, { offsetAt: 4, sizeAt: 5 }],
])

function allow(state: State, depth: number, start: bigint, end: bigint): void {
  if (start >= end) {
    throw new CheatError(`memory range start (${start}) is greater than end (${end})`)
  }
  state.set(depth, [...(state.get(depth) ?? [ALWAYS_SAFE]), [start, end]])
}

/** Solidity builds the call to `stopExpectSafeMemory` in free memory, which is let through. */
function isCallToStop(frame: Frame): boolean {
  if (frame.opcode === Opcode.MStore) {
    return frame.stackSize < 2 || frame.peek(1) >> 224n === STOP_SELECTOR
  }
  if (frame.opcode !== Opcode.Call || toAddress(frame.peek(1)) !== VM_ADDRESS) return false
  return toBigInt(readMemory(frame, { offset: frame.peek(3), size: 4n })) === STOP_SELECTOR
}

function expandsMemory(frame: Frame, { offset, size }: MemoryRange): boolean {
  const reach = frame.opcode === Opcode.MLoad || size === 0n ? offset : offset + size - 1n
  return reach >= frame.memory.length
}

function findViolation(frame: Frame, allowed: readonly Bounds[]): MemoryRange | undefined {
  const write = MEMORY_WRITES.get(frame.opcode)
  const operands = write ?? MEMORY_READS.get(frame.opcode)
  const range = operands && rangeOf(frame, operands)
  if (!range) return undefined
  const last = range.size === 0n ? range.offset : range.offset + range.size - 1n
  if (allowed.some(([start, end]) => start <= range.offset && last < end)) return undefined
  const isViolation = write ? !isCallToStop(frame) : expandsMemory(frame, range)
  return isViolation ? range : undefined
}

function hex(value: bigint): string {
  const digits = (value < MAX_UINT64 ? value : MAX_UINT64).toString(16)
  return `0x${digits.toUpperCase().padStart(2, '0')}`
}

export const safeMemory = defineCheatcodes({
  name: 'safeMemory',
  address: VM_ADDRESS,
  state: (): State => new Map(),
  cheats: (cheat) => [
    cheat(
      'expectSafeMemory(uint64 min, uint64 max)',
      'Reverts if this frame writes or expands memory outside [0, 0x60) and [min, max).',
      ({ state, call }, [min, max]) => allow(state, call.depth - 1, min, max),
    ),
    cheat(
      'expectSafeMemoryCall(uint64 min, uint64 max)',
      'Reverts the calls of this frame that write or expand memory outside [0, 0x60) and [min, max).',
      ({ state, call }, [min, max]) => allow(state, call.depth, min, max),
    ),
    cheat('stopExpectSafeMemory()', 'Lets this frame use all memory again.', ({ state, call }) => {
      state.delete(call.depth - 1)
    }),
  ],
  isActive: (state) => state.size > 0,
  step({ state }, frame) {
    const allowed = state.get(frame.depth)
    const violation = allowed && findViolation(frame, allowed)
    if (!allowed || !violation) return undefined
    const safe = allowed.map(([start, end]) => `[${hex(start)}, ${hex(end)})`).join(' U ')
    return Buffer.from(
      `memory write at offset ${hex(violation.offset)} of size ${hex(violation.size)} ` +
        `not allowed; safe range: ${safe}`,
    )
  },
})
