import {
  type Address,
  type Answer,
  equalBytes,
  fromHex,
  type Hex,
  startsWith,
} from '../../../../evm/src/index.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import { transferredValue } from './calls.ts'

/** Frozen, so that fuzz runs share the mocks of `setUp` instead of copying them. */
interface Mock {
  readonly prefix: Uint8Array
  readonly value: bigint | undefined
  /** Given in turn. The last one repeats. */
  readonly answers: readonly Answer[]
}

/** By callee, the most specific first. */
type State = Map<Address, Mock[]>

const STOP = Uint8Array.of(0)

function bySpecificity(left: Mock, right: Mock): number {
  const longerFirst = right.prefix.length - left.prefix.length
  return longerFirst || Number(right.value !== undefined) - Number(left.value !== undefined)
}

function mock(
  { state, world }: CheatContext<State>,
  { callee, value, data }: { callee: Address; value?: bigint; data: Hex },
  status: Answer['status'],
  outputs: readonly Hex[],
): void {
  world.warm(callee)
  // Solidity refuses to call an account that has no code.
  if (world.code(callee).length === 0) world.setCode(callee, STOP)
  const prefix = fromHex(data)
  const answers = outputs.map((output) => ({ status, output: fromHex(output) }))
  const mocks = (state.get(callee) ?? []).filter(
    (other) => other.value !== value || !equalBytes(other.prefix, prefix),
  )
  mocks.push(Object.freeze({ prefix, value, answers }))
  state.set(callee, mocks.sort(bySpecificity))
}

const DATA_TYPES = ['bytes', 'bytes4'] as const

export const mockCall = defineCheatcodes({
  name: 'mockCall',
  address: VM_ADDRESS,
  state: (): State => new Map(),
  cheats: (cheat) => [
    ...DATA_TYPES.flatMap((type) => [
      cheat(
        `mockCall(address callee, ${type} data, bytes returnData)`,
        'Answers calls whose calldata starts with `data`. The longest match wins.',
        (context, [callee, data, output]) => mock(context, { callee, data }, 'success', [output]),
      ),
      cheat(
        `mockCall(address callee, uint256 msgValue, ${type} data, bytes returnData)`,
        'Answers calls with this value whose calldata starts with `data`.',
        (context, [callee, value, data, output]) =>
          mock(context, { callee, value, data }, 'success', [output]),
      ),
      cheat(
        `mockCallRevert(address callee, ${type} data, bytes revertData)`,
        'Reverts calls whose calldata starts with `data`.',
        (context, [callee, data, output]) => mock(context, { callee, data }, 'revert', [output]),
      ),
      cheat(
        `mockCallRevert(address callee, uint256 msgValue, ${type} data, bytes revertData)`,
        'Reverts calls with this value whose calldata starts with `data`.',
        (context, [callee, value, data, output]) =>
          mock(context, { callee, value, data }, 'revert', [output]),
      ),
    ]),
    cheat(
      'mockCalls(address callee, bytes data, bytes[] returnData)',
      'Answers matching calls with each result in turn, and then repeats the last.',
      (context, [callee, data, outputs]) => mock(context, { callee, data }, 'success', outputs),
    ),
    cheat(
      'mockCalls(address callee, uint256 msgValue, bytes data, bytes[] returnData)',
      'Answers matching calls with this value with each result in turn, and then repeats the last.',
      (context, [callee, value, data, outputs]) =>
        mock(context, { callee, value, data }, 'success', outputs),
    ),
    cheat('clearMockedCalls()', 'Removes every mocked call.', ({ state }) => state.clear()),
  ],
  isActive: (state) => state.size > 0,
  enter({ state }, call) {
    const mocks = call.isCreation ? undefined : state.get(call.codeAddress)
    if (!mocks) return undefined
    const index = mocks.findIndex(
      ({ prefix, value }) =>
        startsWith(call.data, prefix) && (value === undefined || value === transferredValue(call)),
    )
    const found = mocks[index]
    if (found && found.answers.length > 1) {
      mocks[index] = Object.freeze({ ...found, answers: found.answers.slice(1) })
    }
    return found?.answers[0]
  },
})
