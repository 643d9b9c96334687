import {
  type Address,
  type Call,
  checksumAddress,
  fromHex,
  type Hex,
  startsWith,
} from '../../../../evm/src/index.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import { isEndOfTest, revertWith, transferredValue } from './calls.ts'
import { noteUnmet } from './unmet.ts'

interface Constraints {
  value?: bigint
  gas?: bigint
  minGas?: bigint
  /** The exact number of calls. Without it, each use of the cheatcode asks for at least one more. */
  count?: bigint
}

interface ExpectedCall extends Constraints {
  readonly prefix: Uint8Array
  readonly isExact: boolean
  count: bigint
  seen: bigint
}

/** By callee, then by calldata. */
type State = Map<Address, Map<Hex, ExpectedCall>>

/** The gas that the EVM adds to a call that moves value. */
const CALL_STIPEND = 2300n

function expect(
  { state }: CheatContext<State>,
  callee: Address,
  data: Hex,
  { value, gas, minGas, count }: Constraints,
): void {
  const calls = state.get(callee) ?? new Map<Hex, ExpectedCall>()
  state.set(callee, calls)
  const existing = calls.get(data)
  if (existing) {
    if (count !== undefined) throw new CheatError('counted expected calls can only bet set once')
    if (existing.isExact) {
      throw new CheatError('cannot overwrite a counted expectCall with a non-counted expectCall')
    }
    existing.count++
    return
  }
  const stipend = value ? CALL_STIPEND : 0n
  calls.set(data, {
    prefix: fromHex(data),
    value,
    gas: gas === undefined ? undefined : gas + stipend,
    minGas: minGas === undefined ? undefined : minGas + stipend,
    isExact: count !== undefined,
    count: count ?? 1n,
    seen: 0n,
  })
}

function matches({ prefix, value, gas, minGas }: ExpectedCall, call: Call): boolean {
  return (
    startsWith(call.data, prefix) &&
    (value === undefined || value === transferredValue(call)) &&
    (gas === undefined || gas === call.gasLimit) &&
    (minGas === undefined || minGas <= call.gasLimit)
  )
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
  state: (): State => new Map(),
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
  ],
  isActive: (state) => state.size > 0,
  enter({ state }, call) {
    const calls = call.isCreation ? undefined : state.get(call.codeAddress)
    if (!calls) return
    for (const expected of calls.values()) {
      if (matches(expected, call)) expected.seen++
    }
  },
  exit(context, call, outcome) {
    if (!isEndOfTest(call, outcome)) return undefined
    for (const [callee, calls] of context.state) {
      for (const [data, expected] of calls) {
        const { isExact, count, seen } = expected
        if (isExact ? seen === count : seen >= count) continue
        noteUnmet(context, { kind: 'call', callee, data, ...expected })
        return revertWith(describeUnmet(callee, data, expected, outcome.status === 'halt'))
      }
    }
    return undefined
  },
})
