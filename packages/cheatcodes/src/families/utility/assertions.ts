import { startsWithTrue, startsWithTwins } from '../../abi/decode.ts'
import { type AbiValue, parseAbiType } from '../../abi/types.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type Cheat, type CheatContext, defineCheatcodes } from '../../define.ts'
import { absolute, formatPlainValue, formatUnits } from '../../format/values.ts'
import { SCALAR_TYPES } from '../data/scalar-types.ts'
import { printLine, testLogs } from './test-logs.ts'

/** One assertion on one type. It becomes two cheatcodes, with and without a message. */
interface Assertion<Args> {
  readonly name: string
  readonly parameters: readonly string[]
  /** Completes the sentence "Fails unless". */
  readonly condition: string
  holds(args: Args): boolean
  explain?(args: Args): string
  isIdle?(data: Uint8Array): boolean
}

interface Comparison {
  readonly name: string
  readonly phrase: string
  /** The operator that a failure shows: the one that turned out to be true. */
  readonly opposite: string
  holds(args: readonly [bigint, bigint, ...bigint[]]): boolean
  isIdle?(data: Uint8Array): boolean
}

type Approximation = readonly [left: bigint, right: bigint, maxDelta: bigint, decimals: bigint]

/** `bytes32("failed")`. A test has failed when this slot of the `Vm` address is set. */
export const FAILURE_SLOT = 0x6661696c6564n << 208n

const INTEGER_TYPES = ['uint256', 'int256']
const EQUATABLE_TYPES = ['', '[]'].flatMap((end) => SCALAR_TYPES.map(({ type }) => type + end))
const ONE_HUNDRED_PERCENT = 10n ** 18n
const PERCENT_DECIMALS = 16n
const DECIMALS_NOTE = ', and shows them with `decimals` places'

/** Decoded scalars are primitives, and no assertion takes nested arrays. */
function areEqual([left, right]: readonly AbiValue[]): boolean {
  if (!Array.isArray(left) || !Array.isArray(right)) return left === right
  return left.length === right.length && left.every((item, index) => item === right[index])
}

const EQUALITIES: readonly Comparison[] = [
  { name: 'Eq', phrase: 'equals', opposite: '!=', holds: areEqual, isIdle: startsWithTwins },
  { name: 'NotEq', phrase: 'differs from', opposite: '==', holds: (args) => !areEqual(args) },
]

const ORDERINGS: readonly Comparison[] = [
  { name: 'Gt', phrase: 'is above', opposite: '<=', holds: ([left, right]) => left > right },
  { name: 'Ge', phrase: 'is at least', opposite: '<', holds: ([left, right]) => left >= right },
  { name: 'Lt', phrase: 'is below', opposite: '>=', holds: ([left, right]) => left < right },
  { name: 'Le', phrase: 'is at most', opposite: '>', holds: ([left, right]) => left <= right },
]

function fail({ settings, world, stateOf }: CheatContext<undefined>, message: string): void {
  stateOf(testLogs).failedAssertion = Object.freeze({ message })
  if (settings.assertionsRevert) throw new CheatError(message, { isVerbatim: true })
  printLine(stateOf(testLogs), message)
  world.warmSlot(VM_ADDRESS, FAILURE_SLOT)
  world.setStorage(VM_ADDRESS, FAILURE_SLOT, 1n)
}

function declare<Args extends readonly unknown[]>(assertion: Assertion<Args>): Cheat<undefined>[] {
  const { name, parameters, condition, holds, explain, isIdle } = assertion
  const handle = (context: CheatContext<undefined>, values: readonly unknown[]): void => {
    if (holds(values as Args)) return
    const heading = (values[parameters.length] as string | undefined) ?? 'assertion failed'
    fail(context, explain ? `${heading}: ${explain(values as Args)}` : heading)
  }
  const opening = `assert${name}(${parameters.join(', ')}`
  const description = `Fails unless ${condition}.`
  return [
    { signature: `${opening}) pure`, description, handle, isIdle },
    {
      signature: `${opening}, string err) pure`,
      description: `${description} The message starts with \`err\`.`,
      handle,
      isIdle,
    },
  ]
}

function truth(name: string, expected: boolean): Cheat<undefined>[] {
  return declare<[boolean]>({
    name,
    parameters: ['bool condition'],
    condition: `\`condition\` is ${expected}`,
    holds: ([condition]) => condition === expected,
    isIdle: (data) => startsWithTrue(data) === expected,
  })
}

function comparison(
  { name, phrase, opposite, holds, isIdle }: Comparison,
  type: string,
): Cheat<undefined>[] {
  const show = (value: AbiValue): string => formatPlainValue(parseAbiType({ type }), value)
  const parameters = [`${type} left`, `${type} right`]
  const condition = `\`left\` ${phrase} \`right\``
  const plain = declare<[bigint, bigint]>({
    name,
    parameters,
    condition,
    holds,
    isIdle,
    explain: ([left, right]) => `${show(left)} ${opposite} ${show(right)}`,
  })
  if (!INTEGER_TYPES.includes(type)) return plain
  const decimal = declare<[bigint, bigint, bigint]>({
    name: `${name}Decimal`,
    parameters: [...parameters, 'uint256 decimals'],
    condition: condition + DECIMALS_NOTE,
    holds,
    explain: ([left, right, decimals]) =>
      `${formatUnits(left, decimals)} ${opposite} ${formatUnits(right, decimals)}`,
  })
  return [...plain, ...decimal]
}

/** How far `left` is from `right`, as a share of `right`. Undefined when that divides by zero. */
function relativeDelta(left: bigint, right: bigint): bigint | undefined {
  if (right === 0n) return left === 0n ? 0n : undefined
  return (absolute(left - right) * ONE_HUNDRED_PERCENT) / absolute(right)
}

function formatPercent(share: bigint | undefined): string {
  return share === undefined ? 'undefined' : `${formatUnits(share, PERCENT_DECIMALS)}%`
}

interface Tolerance {
  readonly name: string
  readonly parameter: string
  readonly condition: string
  holds(args: Approximation): boolean
  explain(args: Approximation, show: (value: bigint) => string): string
}

function describeGap(left: string, right: string, allowed: string, found: string): string {
  return `${left} !~= ${right} (max delta: ${allowed}, real delta: ${found})`
}

const TOLERANCES: readonly Tolerance[] = [
  {
    name: 'ApproxEqAbs',
    parameter: 'maxDelta',
    condition: '`left` is within `maxDelta` of `right`',
    holds: ([left, right, maxDelta]) => absolute(left - right) <= maxDelta,
    explain: ([left, right, maxDelta], show) =>
      describeGap(show(left), show(right), show(maxDelta), show(absolute(left - right))),
  },
  {
    name: 'ApproxEqRel',
    parameter: 'maxPercentDelta',
    condition: '`left` is within `maxPercentDelta` (1e18 is 100%) of `right`',
    holds([left, right, maxDelta]) {
      const delta = relativeDelta(left, right)
      return delta !== undefined && delta <= maxDelta
    },
    explain([left, right, maxDelta], show) {
      const delta = relativeDelta(left, right)
      if (delta !== undefined && delta >> 256n > 0n) return 'overflow in delta calculation'
      return describeGap(show(left), show(right), formatPercent(maxDelta), formatPercent(delta))
    },
  },
]

function approximation(tolerance: Tolerance, type: string): Cheat<undefined>[] {
  const { name, parameter, condition, holds, explain } = tolerance
  const parameters = [`${type} left`, `${type} right`, `uint256 ${parameter}`]
  return [
    ...declare({ name, parameters, condition, holds, explain: (args) => explain(args, String) }),
    ...declare({
      name: `${name}Decimal`,
      parameters: [...parameters, 'uint256 decimals'],
      condition: condition + DECIMALS_NOTE,
      holds,
      explain: (args) => explain(args, (value) => formatUnits(value, args[3])),
    }),
  ]
}

export const assertions = defineCheatcodes({
  name: 'assertions',
  address: VM_ADDRESS,
  cheats: () => [
    ...truth('True', true),
    ...truth('False', false),
    ...EQUALITIES.flatMap((kind) => EQUATABLE_TYPES.flatMap((type) => comparison(kind, type))),
    ...ORDERINGS.flatMap((kind) => INTEGER_TYPES.flatMap((type) => comparison(kind, type))),
    ...TOLERANCES.flatMap((kind) => INTEGER_TYPES.flatMap((type) => approximation(kind, type))),
  ],
})
