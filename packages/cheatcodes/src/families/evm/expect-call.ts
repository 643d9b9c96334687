import { type Address, type Call, checksumAddress, type Hex, toHex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import { Trie } from '../../state/trie.ts'
import { isEndOfTest, revertWith, transferredValue } from './calls.ts'
import { noteUnmet } from './unmet.ts'

interface Constraints {
  value?: bigint
  gas?: bigint
  minGas?: bigint
  isDelegated?: boolean
  /** The exact number of calls. Without it, each use of the cheatcode asks for at least one more. */
  count?: bigint
}

interface ExpectedCall extends Readonly<Constraints> {
  readonly isExact: boolean
  readonly count: bigint
  readonly seen: bigint
}

/** By callee, then by the start of the calldata. */
type Table = Trie<Address, Trie<Hex, ExpectedCall>>

interface State {
  /** Calls of any kind. */
  readonly calls: Table
  readonly delegatecalls: Table
  /** Spares the end of a test from going through them all. */
  unmetCount: number
}

/** The gas that the EVM adds to a call that moves value. */
const CALL_STIPEND = 2300n

function isUnmet({ isExact, count, seen }: ExpectedCall): boolean {
  return isExact ? seen !== count : seen < count
}

function tableOf(state: State, isDelegated = false): Table {
  return isDelegated ? state.delegatecalls : state.calls
}

function put(state: State, callee: Address, data: Hex, expected: ExpectedCall): void {
  const calls = tableOf(state, expected.isDelegated).open(callee)
  const earlier = calls.get(data)
  state.unmetCount += Number(isUnmet(expected)) - Number(earlier !== undefined && isUnmet(earlier))
  calls.set(data, expected)
}

function expect(
  { state, evm }: CheatContext<State>,
  callee: Address,
  data: Hex,
  { value, gas, minGas, count, isDelegated }: Constraints,
): void {
  evm.watchCallsTo(callee)
  const existing = tableOf(state, isDelegated).get(callee)?.get(data)
  if (existing) {
    if (count !== undefined) throw new CheatError('counted expected calls can only bet set once')
    if (existing.isExact) {
      throw new CheatError('cannot overwrite a counted expectCall with a non-counted expectCall')
    }
    put(state, callee, data, { ...existing, count: existing.count + 1n })
    return
  }
  const stipend = value ? CALL_STIPEND : 0n
  put(state, callee, data, {
    value,
    isDelegated,
    gas: gas === undefined ? undefined : gas + stipend,
    minGas: minGas === undefined ? undefined : minGas + stipend,
    isExact: count !== undefined,
    count: count ?? 1n,
    seen: 0n,
  })
}

function matches({ value, gas, minGas }: ExpectedCall, call: Call): boolean {
  return (
    (value === undefined || value === transferredValue(call)) &&
    (gas === undefined || gas === call.gasLimit) &&
    (minGas === undefined || minGas <= call.gasLimit)
  )
}

function countCall(state: State, table: Table, call: Call): void {
  const calls = table.get(call.codeAddress)
  if (!calls) return
  for (const data of calls.prefixesOf(toHex(call.data))) {
    const expected = calls.get(data) as ExpectedCall
    if (!matches(expected, call)) continue
    put(state, call.codeAddress, data, { ...expected, seen: expected.seen + 1n })
  }
}

function times(count: bigint): string {
  return count === 1n ? '1 time' : `${count} times`
}

function describeUnmet(callee: Address, data: Hex, call: ExpectedCall, hasHalted: boolean): string {
  const details = Object.entries({
    data,
    value: call.value,
    gas: call.gas,
    'minimum gas': call.minGas,
    'call type': call.isDelegated ? 'DelegateCall' : undefined,
  })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name} ${value}`)
  const instead = hasHalted
    ? "the call reverted instead; ensure you're testing the happy path when using `expectCall`"
    : `was called ${times(call.seen)}`
  return (
    `expected call to ${checksumAddress(callee)} with ${details.join(', ')} ` +
    `to be called ${times(call.count)}, but ${instead}`
  )
}

export const expectCall = defineCheatcodes({
  name: 'expectCall',
  address: VM_ADDRESS,
  state: (): State => ({ calls: new Trie(), delegatecalls: new Trie(), unmetCount: 0 }),
  cheats: (cheat) => [
    cheat(
      'expectCall(address callee, bytes data)',
      'Expects a call whose calldata starts with `data` before the test ends.',
      (context, [callee, data]) => expect(context, callee, data, {}),
    ),
    cheat(
      'expectCall(address callee, bytes data, uint64 count)',
      'Expects exactly `count` calls whose calldata starts with `data`.',
      (context, [callee, data, count]) => expect(context, callee, data, { count }),
    ),
    cheat(
      'expectCall(address callee, uint256 msgValue, bytes data)',
      'Expects a call with this value and calldata.',
      (context, [callee, value, data]) => expect(context, callee, data, { value }),
    ),
    cheat(
      'expectCall(address callee, uint256 msgValue, bytes data, uint64 count)',
      'Expects exactly `count` calls with this value and calldata.',
      (context, [callee, value, data, count]) => expect(context, callee, data, { value, count }),
    ),
    cheat(
      'expectCall(address callee, uint256 msgValue, uint64 gas, bytes data)',
      'Expects a call with this value, gas and calldata.',
      (context, [callee, value, gas, data]) => expect(context, callee, data, { value, gas }),
    ),
    cheat(
      'expectCall(address callee, uint256 msgValue, uint64 gas, bytes data, uint64 count)',
      'Expects exactly `count` calls with this value, gas and calldata.',
      (context, [callee, value, gas, data, count]) =>
        expect(context, callee, data, { value, gas, count }),
    ),
    cheat(
      'expectCallMinGas(address callee, uint256 msgValue, uint64 minGas, bytes data)',
      'Expects a call with this value and calldata that is given at least `minGas`.',
      (context, [callee, value, minGas, data]) => expect(context, callee, data, { value, minGas }),
    ),
    cheat(
      'expectCallMinGas(address callee, uint256 msgValue, uint64 minGas, bytes data, uint64 count)',
      'Expects exactly `count` calls with this value and calldata that are given at least `minGas`.',
      (context, [callee, value, minGas, data, count]) =>
        expect(context, callee, data, { value, minGas, count }),
    ),
    cheat(
      'expectDelegateCall(address callee, bytes data)',
      'Expects a delegatecall whose calldata starts with `data` before the test ends.',
      (context, [callee, data]) => expect(context, callee, data, { isDelegated: true }),
    ),
  ],
  isActive: (state) => state.calls.size + state.delegatecalls.size > 0,
  watchedDepth: () => 0,
  enter({ state }, call) {
    if (!call.isCreation) countCall(state, state.calls, call)
    if (call.kind === 'delegatecall') countCall(state, state.delegatecalls, call)
  },
  ignoresCheatCalls: true,
  exit(context, call, outcome) {
    if (!isEndOfTest(call, outcome) || context.state.unmetCount === 0) return undefined
    for (const [callee, calls] of [...context.state.calls, ...context.state.delegatecalls]) {
      for (const [data, expected] of calls) {
        if (!isUnmet(expected)) continue
        noteUnmet(context, { kind: 'call', callee, data, ...expected })
        return revertWith(describeUnmet(callee, data, expected, outcome.status === 'halt'))
      }
    }
    return undefined
  },
})
