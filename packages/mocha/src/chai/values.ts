import { inspect, types } from 'node:util'
import { hexlify, isAddressable, isHexString, type Result, Typed } from 'ethers'

const INTEGER = /^-?(\d+|0x[\da-f]+)$/i

/** The two values are of different kinds, so `not` would pass whatever the contract did. */
export class KindError extends TypeError {
  constructor(actual: unknown, expected: unknown, remedy = 'Give a value of the same kind.') {
    const isAbsent = actual === undefined || expected === undefined
    const advice = isAbsent ? 'Check the name, or use `exist` to ask for any value.' : remedy
    super(`cannot compare ${show(actual)} with ${show(expected)}. ${advice}`)
  }
}

export function show(value: unknown): string {
  return inspect(addressOf(value) ?? value, { breakLength: Infinity, depth: 3, maxArrayLength: 20 })
}

export function refusePromise(value: unknown): void {
  if (types.isPromise(value)) throw new TypeError('missing await: a promise is used as a value')
}

/** By its methods, since the user's ethers may be another copy than ours. */
export function isResult(value: unknown): value is Result {
  return Array.isArray(value) && 'getValue' in value && 'toObject' in value
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]'
}

/** The address of a signer or a contract, or text that is an address. */
export function addressOf(value: unknown): string | undefined {
  if (!isAddressable(value)) return isHexString(value, 20) ? value : undefined
  return addressOf('target' in value ? value.target : Reflect.get(value, 'address'))
}

/** A value without the `Typed` that picks an overload in ethers. */
export function untyped(value: unknown): unknown {
  return isRecord(value) && '_typedSymbol' in value && Typed.isTyped(value) ? value.value : value
}

/** Reads a bigint, a whole number, or decimal or hex text. Undefined for other kinds. */
export function integerOf(value: unknown): bigint | undefined {
  if (typeof value === 'bigint') return value
  if (typeof value === 'string' && INTEGER.test(value)) {
    return value.startsWith('-') ? -BigInt(value.slice(1)) : BigInt(value)
  }
  if (typeof value !== 'number' || !Number.isInteger(value)) return undefined
  if (Number.isSafeInteger(value)) return BigInt(value)
  throw new TypeError(`${value} is too large to be exact as a number. Write it as a bigint.`)
}

/** Bytes or hex text as hex in lower case. Undefined for other kinds. */
export function bytesOf(value: unknown): string | undefined {
  if (value instanceof Uint8Array) return hexlify(value)
  return isHexString(value, true) ? value.toLowerCase() : undefined
}

/**
 * Whether two integers, addresses or byte strings are the same, however each is written.
 * Undefined for other values, which are chai's to compare.
 */
export function isSameValue(actual: unknown, expected: unknown): boolean | undefined {
  const pair = [untyped(actual), untyped(expected)]
  pair.forEach(refusePromise)
  if (pair.includes(null)) return undefined
  const isMethod = pair.some((value) => typeof value === 'function' && 'staticCall' in value)
  if (isMethod && pair.some((value) => value !== undefined && typeof value !== 'function')) {
    throw new TypeError("a contract's function is used as a value. Call it, and await the result.")
  }
  const compareAs = (read: (value: unknown) => unknown): boolean => {
    const [left, right] = pair.map(read)
    if (left === undefined || right === undefined) throw new KindError(actual, expected)
    return left === right
  }
  if (pair.some((value) => typeof value === 'bigint')) return compareAs(integerOf)
  const [left, right] = pair.map(bytesOf)
  if (pair.every((value) => typeof value === 'string')) {
    if (left && left === right && pair[0] !== pair[1]) throw caseError(actual, expected)
    // `0x0` is a common slip for the zero address.
    if (pair.includes('0x0') && pair.some(addressOf)) throw new KindError(actual, expected)
    return pair[0] === pair[1]
  }
  if (pair.some(addressOf)) return compareAs((value) => bytesOf(addressOf(value) ?? value))
  return left && right && pair.some((value) => typeof value === 'string')
    ? left === right
    : undefined
}

/** Nothing tells whether they are bytes, which have no case, or strings that a test is about. */
export function caseError(actual: unknown, expected: unknown): TypeError {
  const remedy = 'Write both in one case, or give the signer or contract itself.'
  return new TypeError(`${show(actual)} and ${show(expected)} differ only in case. ${remedy}`)
}
