import {
  AbiCoder,
  concat,
  type ErrorFragment,
  type EventFragment,
  getBytes,
  Indexed,
  isAddressable,
  keccak256,
  type ParamType,
  type Result,
  toBeHex,
  toUtf8Bytes,
  zeroPadBytes,
} from 'ethers'
import { bytesOf, integerOf, isRecord, show, untyped } from './values.ts'

type Predicate = (actual: unknown) => unknown

/** Matches any argument in `withArgs`. */
export function anyValue(): boolean {
  return true
}

/** Matches any integer that is not negative in `withArgs`. */
export function anyUint(value: unknown): boolean {
  return typeof value === 'bigint' && value >= 0n
}

function encode(type: ParamType, value: unknown): string {
  return AbiCoder.defaultAbiCoder().encode([type], [value])
}

function memberTypes(type: ParamType, length: number): readonly ParamType[] {
  if (!type.isArray()) return type.components ?? []
  return Array(type.arrayLength < 0 ? length : type.arrayLength).fill(type.arrayChildren)
}

function readScalar(type: ParamType, value: unknown): unknown {
  if (type.type === 'bool') return typeof value === 'boolean' ? value : undefined
  if (type.type === 'string') return typeof value === 'string' ? value : undefined
  if (type.type.includes('int')) return integerOf(value)
  return bytesOf(typeof value === 'bigint' && type.type === 'bytes32' ? toBeHex(value, 32) : value)
}

function fits(type: ParamType, value: unknown): boolean {
  try {
    return value !== undefined && Boolean(encode(type, value))
  } catch {
    return false
  }
}

/** A value of `type` in one spelling, with its predicates. Throws if no such value could equal it. */
export async function readExpected(type: ParamType, written: unknown): Promise<unknown> {
  const given = untyped(await written)
  if (typeof given === 'function' || (type.indexed && Indexed.isIndexed(given))) return given
  if (type.isArray() || type.isTuple()) {
    const isByName = isRecord(given) && Object.keys(given).length === type.components?.length
    const members = isByName ? type.components?.map(({ name }) => given[name]) : given
    const types = Array.isArray(members) && memberTypes(type, members.length)
    if (types && types.length === members.length) {
      return Promise.all(types.map((member, index) => readExpected(member, members[index])))
    }
  } else {
    const value = readScalar(type, isAddressable(given) ? await given.getAddress() : given)
    if (fits(type, value)) return value
  }
  throw new TypeError(`${show(given)} is not a value of \`${type.format('full')}\``)
}

/** What an indexed string, array or struct is the hash of: its members in place, with no lengths. */
function preimage(type: ParamType, value: unknown, isMember = false): string | Uint8Array {
  if (typeof value === 'function') {
    throw new TypeError(
      'an indexed array or struct is logged as one hash. Give all of its members.',
    )
  }
  if (Array.isArray(value)) {
    const types = memberTypes(type, value.length)
    return concat(types.map((member, index) => preimage(member, value[index], true)))
  }
  if (type.type !== 'string' && type.type !== 'bytes') return encode(type, value)
  const bytes = (type.type === 'string' ? toUtf8Bytes : getBytes)(value as string)
  return isMember ? zeroPadBytes(bytes, Math.ceil(bytes.length / 32) * 32) : bytes
}

/** A predicate may assert in place of returning false. Any other error is a fault in the test. */
async function satisfies(predicate: Predicate, actual: unknown): Promise<boolean> {
  try {
    const verdict = await predicate(actual)
    if (typeof verdict === 'boolean') return verdict
  } catch (error) {
    if (Object(error).name === 'AssertionError') return false
    throw error
  }
  throw new TypeError('a predicate must return true or false')
}

/** Compares what `readExpected` gave with a value that ethers has decoded as `type`. */
export async function matches(
  type: ParamType,
  expected: unknown,
  actual: unknown,
): Promise<boolean> {
  if (Indexed.isIndexed(actual)) {
    if (Indexed.isIndexed(expected)) return expected.hash === actual.hash
    const isPredicate = typeof expected === 'function'
    if (isPredicate && (await satisfies(expected as Predicate, actual))) return true
    if (!isPredicate && expected !== actual.hash) {
      return keccak256(preimage(type, expected)) === actual.hash
    }
    throw new TypeError(
      `\`${type.format('full')}\` is logged as a hash. Give the value before hashing.`,
    )
  }
  if (typeof expected === 'function') return satisfies(expected as Predicate, actual)
  if (!Array.isArray(actual)) return expected === readScalar(type, actual)
  return matchesAll(memberTypes(type, actual.length), expected as unknown[], actual)
}

async function matchesAll(
  types: readonly ParamType[],
  expected: readonly unknown[],
  actual: readonly unknown[],
): Promise<boolean> {
  if (expected.length !== actual.length) return false
  for (const [index, type] of types.entries()) {
    if (!(await matches(type, expected[index], actual[index]))) return false
  }
  return true
}

/** What `withArgs` has asked of an event or a custom error, if it has been used. */
export class ExpectedArguments {
  private readonly fragment: EventFragment | ErrorFragment
  private values: unknown[] | undefined

  constructor(fragment: EventFragment | ErrorFragment) {
    this.fragment = fragment
  }

  set(values: unknown[]): void {
    if (this.values) throw new TypeError('withArgs can be used once for each event or error')
    this.values = values
    if (values.length === this.fragment.inputs.length) return
    throw new TypeError(`withArgs got ${values.length} arguments for ${this.fragment.format()}`)
  }

  get isGiven(): boolean {
    return this.values !== undefined
  }

  /** Arguments that could never match are refused even if there is no candidate. */
  async matchOneOf(candidates: readonly Result[]): Promise<boolean> {
    const { values, fragment } = this
    if (!values) return candidates.length > 0
    const { inputs } = fragment
    const expected = await Promise.all(inputs.map((type, at) => readExpected(type, values[at])))
    const verdicts = await Promise.allSettled(
      candidates.map((actual) => matchesAll(inputs, expected, actual)),
    )
    if (verdicts.some((verdict) => verdict.status === 'fulfilled' && verdict.value)) return true
    for (const verdict of verdicts) if (verdict.status === 'rejected') throw verdict.reason
    return false
  }

  /** Such as `Transfer(1n, 2n)`, by default with the expected arguments. */
  describe(values: readonly unknown[] | undefined = this.values): string {
    const { name } = this.fragment
    return values ? `${name}(${Array.from(values, show).join(', ')})` : name
  }
}
