import { type Address, type FailureReason, type Frame, NO_BYTES, Opcode } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import type { CheatSettings } from '../../settings.ts'
import { MEMORY_READS, type RangeOperands, rangeOf, readMemory } from './memory-ranges.ts'

interface Step {
  readonly stack: readonly bigint[]
  readonly memoryInput: Uint8Array
  readonly opcode: number
  readonly depth: number
  isOutOfGas: boolean
  readonly contractAddr: Address
}

interface State {
  /** Undefined while nothing is being recorded. */
  steps: Step[] | undefined
}

const MEMORY_INPUTS = new Map<number, RangeOperands>([
  ...MEMORY_READS,
  [Opcode.MCopy, { offsetAt: 1, sizeAt: 2 }],
  [Opcode.Call, { offsetAt: 3, sizeAt: 4 }],
  [Opcode.CallCode, { offsetAt: 3, sizeAt: 4 }],
  [Opcode.DelegateCall, { offsetAt: 2, sizeAt: 3 }],
  [Opcode.StaticCall, { offsetAt: 2, sizeAt: 3 }],
])

/** No frame can pay for more memory than this, so a larger input is never read. */
const LARGEST_INPUT = 1n << 27n

/** For each row of sixteen opcodes, how many words each takes from the stack. */
const STACK_INPUTS: Record<number, string> = {
  0: '0222222233220000',
  1: '2222212221222210',
  2: '2000000000000000',
  3: '0100010303014031',
  4: '1000000001000000',
  5: '1122121200001230',
  10: '2345600000000000',
  15: '3772640000600201',
}
const DUP_ROW = 8
const SWAP_ROW = 9

const OUT_OF_GAS: readonly (FailureReason | undefined)[] = [
  'OutOfGas',
  'MemoryOOG',
  'MemoryLimitOOG',
  'InvalidOperandOOG',
]

function stackInputCount(opcode: number): number {
  const [row, column] = [opcode >> 4, opcode & 15]
  if (row === DUP_ROW) return column + 1
  if (row === SWAP_ROW) return column + 2
  return Number(STACK_INPUTS[row]?.[column] ?? 0)
}

function describeStep(frame: Frame): Step {
  const operands = MEMORY_INPUTS.get(frame.opcode)
  const input = operands && rangeOf(frame, operands)
  const length = Math.min(stackInputCount(frame.opcode), frame.stackSize)
  return {
    stack: Array.from({ length }, (_, depth) => frame.peek(depth)),
    memoryInput: input && input.size <= LARGEST_INPUT ? readMemory(frame, input) : NO_BYTES,
    opcode: frame.opcode,
    depth: frame.depth + 1,
    isOutOfGas: false,
    contractAddr: frame.address,
  }
}

function requireTracer({ isTracing }: CheatSettings): void {
  if (!isTracing) throw new CheatError('no tracer initiated, consider adding -vvv flag')
}

export const debugTrace = defineCheatcodes({
  name: 'debugTrace',
  address: VM_ADDRESS,
  types: [
    'struct DebugStep { uint256[] stack; bytes memoryInput; uint8 opcode; uint64 depth; bool isOutOfGas; address contractAddr; }',
  ],
  state: (): State => ({ steps: undefined }),
  cheats: (cheat) => [
    cheat(
      'startDebugTraceRecording()',
      'Starts recording every instruction. It needs a verbosity of 3 or more.',
      ({ state, settings }) => {
        requireTracer(settings)
        if (state.steps) throw new CheatError('debug trace recording was already started')
        state.steps = []
      },
    ),
    cheat(
      'stopAndReturnDebugTraceRecording() returns (DebugStep[] step)',
      'Stops recording instructions and lists them with their inputs.',
      ({ state, settings }) => {
        requireTracer(settings)
        const { steps } = state
        if (!steps) throw new CheatError('nothing recorded')
        state.steps = undefined
        return steps
      },
    ),
  ],
  isActive: (state) => state.steps !== undefined,
  step({ state }, frame) {
    state.steps?.push(describeStep(frame))
  },
  exit({ state }, call, { reason }) {
    const last = state.steps?.at(-1)
    if (last?.depth === call.depth + 1 && OUT_OF_GAS.includes(reason)) last.isOutOfGas = true
  },
})
