import { type Address, type Answer, type Call, fromHex, type Hex, toHex, type World } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import { Trie } from '../../state/trie.ts'
import { transferredValue } from './calls.ts'

interface Mock {
  /** Given in turn. The last one repeats. */
  readonly answers: readonly Answer[]
  readonly next: number
}

/** By callee, then by the start of the calldata, then by value. */
type State = Trie<Address, Trie<Hex, Trie<string, Mock>>>

interface Request {
  callee: Address
  value?: bigint
  data: Hex
  injectsCode?: boolean
}

const STOP = Uint8Array.of(0)
const ANY_VALUE = ''

function mock(
  { state, world, evm }: CheatContext<State>,
  { callee, value, data, injectsCode = true }: Request,
  status: Answer['status'],
  outputs: readonly Hex[],
): void {
  evm.watchCallsTo(callee)
  if (injectsCode) world.warm(callee)
  // Solidity refuses to call an account that has no code.
  if (injectsCode && world.code(callee).length === 0) world.setCode(callee, STOP)
  const answers = outputs.map((output) => ({ status, output: fromHex(output) }))
  state
    .open(callee)
    .open(data)
    .set(String(value ?? ANY_VALUE), { answers, next: 0 })
}

/** A call whose value cannot be moved fails before it takes an answer. */
function movesValue(world: World, call: Call): boolean {
  const value = transferredValue(call)
  if (!value) return true
  const fits = call.caller === call.target || world.balance(call.target) + value < 1n << 256n
  return fits && world.balance(call.caller) >= value
}

const DATA_TYPES = ['bytes', 'bytes4'] as const

export const mockCall = defineCheatcodes({
  name: 'mockCall',
  address: VM_ADDRESS,
  state: (): State => new Trie(),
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
      'mockCall(address callee, bytes data, bytes returnData, bool injectCode)',
      'Answers calls whose calldata starts with `data`. Without `injectCode`, an empty callee gets no code.',
      (context, [callee, data, output, injectsCode]) =>
        mock(context, { callee, data, injectsCode }, 'success', [output]),
    ),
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
  watchedDepth: () => 0,
  enter({ state, world }, call) {
    const mocks = call.isCreation ? undefined : state.get(call.codeAddress)
    if (!mocks) return undefined
    // The longest calldata wins, and then a mock with a value beats one without.
    for (const data of mocks.prefixesOf(toHex(call.data))) {
      for (const value of [String(transferredValue(call) ?? ANY_VALUE), ANY_VALUE]) {
        const found = mocks.get(data)?.get(value)
        if (!found) continue
        const { answers, next } = found
        if (next + 1 < answers.length && movesValue(world, call)) {
          state
            .open(call.codeAddress)
            .open(data)
            .set(value, { answers, next: next + 1 })
        }
        return answers[next]
      }
    }
    return undefined
  },
})
