import { inspect } from 'node:util'
import { hexlify, Indexed, id, isAddressable, isHexString, keccak256, type ParamType } from 'ethers'

/** Matches any argument in `withArgs`. */
export function anyValue(): boolean {
  return true
}

export function show(value: unknown): string {
  return inspect(value, { breakLength: Infinity, depth: 3, maxArrayLength: 20 })
}

/** An indexed string or byte string is logged as its hash. */
function matchesHash(expected: unknown, hash: string | null): boolean {
  if (expected instanceof Uint8Array) return keccak256(expected) === hash
  if (typeof expected !== 'string') return false
  return id(expected) === hash || (isHexString(expected, true) && keccak256(expected) === hash)
}

/** Compares a value that a test has written with one that ethers has decoded as `type`. */
export async function matches(
  expected: unknown,
  actual: unknown,
  type: ParamType,
): Promise<boolean> {
  if (typeof expected === 'function') return (await expected(actual)) === true
  if (Indexed.isIndexed(actual)) return matchesHash(expected, actual.hash)
  if (type.isArray()) {
    const elements = actual as unknown[]
    return matchesAll(
      expected,
      elements,
      elements.map(() => type.arrayChildren),
    )
  }
  if (type.isTuple()) {
    const isByName = typeof expected === 'object' && expected !== null && !Array.isArray(expected)
    const members = isByName
      ? type.components.map(({ name }) => Reflect.get(expected, name))
      : expected
    return matchesAll(members, actual as unknown[], type.components)
  }
  if (typeof actual === 'bigint') return actual === asBigInt(expected)
  if (typeof actual !== 'string' || type.baseType === 'string') return expected === actual
  const text = isAddressable(expected)
    ? await expected.getAddress()
    : expected instanceof Uint8Array
      ? hexlify(expected)
      : expected
  return typeof text === 'string' && text.toLowerCase() === actual.toLowerCase()
}

export async function matchesAll(
  expected: unknown,
  actual: readonly unknown[],
  types: readonly ParamType[],
): Promise<boolean> {
  if (!Array.isArray(expected) || expected.length !== types.length) return false
  for (const [index, type] of types.entries()) {
    if (!(await matches(expected[index], actual[index], type))) return false
  }
  return true
}

/** A whole number as a bigint, and anything else as it is. */
export function asBigInt(value: unknown): unknown {
  return Number.isSafeInteger(value) ? BigInt(value as number) : value
}
