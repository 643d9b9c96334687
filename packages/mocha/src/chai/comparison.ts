import { isRecord, isResult, isSameValue, KindError } from './values.ts'

/** How far an assertion looks into objects: not at all, at all members, or at the expected ones. */
export type Depth = 'shallow' | 'deep' | 'subset'

type Equals = (actual: unknown, expected: unknown) => boolean

interface Search {
  readonly value: unknown
  readonly isFound: boolean
  readonly error?: unknown
}

/**
 * Rewrites an expected value in the actual value's spelling wherever the two mean the same, and
 * throws where they cannot be compared. chai then gives the verdict and the message, so values that
 * have one spelling are treated just as they are without the plugin.
 */
export class Comparison {
  private readonly depth: Depth
  private readonly equals: Equals
  /** The pairs of objects met so far, which ends cycles. */
  private readonly aligned = new Map<unknown, Map<unknown, unknown>>()

  /** `equals` is chai's own comparison at this depth. */
  constructor(depth: Depth, equals: Equals) {
    this.depth = depth
    this.equals = equals
  }

  align(actual: unknown, expected: unknown): unknown {
    if (Object.is(actual, expected)) return expected
    if (this.depth === 'subset' && typeof expected === 'function') return expected
    const isSame = isSameValue(actual, expected)
    if (isSame !== undefined) return isSame ? actual : expected
    const areObjects = typeof actual === 'object' && typeof expected === 'object'
    if (actual === null || expected === null) return expected
    if (this.depth === 'shallow' || !areObjects) {
      if (!isResult(actual) && !isResult(expected)) return expected
      throw new KindError(actual, expected, 'Compare one member, or all with `deep`.')
    }
    const known = this.aligned.get(expected) ?? new Map<unknown, unknown>()
    if (known.has(actual)) return known.get(actual)
    this.aligned.set(expected, known.set(actual, expected))
    try {
      return known.set(actual, this.alignMembers(actual, expected)).get(actual)
    } catch (error) {
      known.delete(actual)
      throw error
    }
  }

  /** Aligns each value with a candidate that equals it. With `needsOne`, one such pair is enough. */
  alignAmong(
    candidates: Iterable<unknown>,
    values: Iterable<unknown>,
    needsOne = false,
  ): unknown[] {
    const queue = [...candidates]
    const searches = Array.from(values, (value) => this.search(queue, value))
    const failed = searches.find(({ error }) => error)
    if (failed && !(needsOne && searches.some(({ isFound }) => isFound))) throw failed.error
    return searches.map(({ value }) => value)
  }

  /** A list may mix kinds, so it is enough that one candidate is of the expected kind. */
  private search(queue: unknown[], expected: unknown): Search {
    const errors: unknown[] = []
    if (queue.includes(expected)) return { value: expected, isFound: true }
    for (const [index, candidate] of queue.entries()) {
      try {
        const value = this.align(candidate, expected)
        if (!this.equals(candidate, value)) continue
        // A value that is expected twice should take another candidate next.
        queue.push(...queue.splice(index, 1))
        return { value, isFound: true }
      } catch (error) {
        errors.push(error)
      }
    }
    const error = errors.find(
      (one) => !(one instanceof KindError) || errors.length === queue.length,
    )
    return { value: expected, isFound: false, error }
  }

  private alignMembers(actual: object, expected: object): unknown {
    if (Array.isArray(actual) && Array.isArray(expected)) {
      if (this.depth === 'subset') return this.alignAmong(actual, expected)
      if (actual.length !== expected.length) return expected
      return Array.from(expected, (member, index) => this.align(actual[index], member))
    }
    if (this.depth === 'deep' && (isResult(actual) || isResult(expected))) {
      const [left, right] = isResult(actual)
        ? [actual, inOrderOf(actual, expected)]
        : [inOrderOf(expected, actual), expected]
      return this.equals(left, this.align(left, right)) ? actual : expected
    }
    if (actual instanceof Set && expected instanceof Set) {
      const members = new Set(this.alignAmong(actual, expected))
      return members.size === expected.size ? members : expected
    }
    if (actual instanceof Map && expected instanceof Map) {
      const keys = this.alignAmong(actual.keys(), expected.keys())
      const entries = [...expected.values()].map((member, index): [unknown, unknown] => {
        const key = keys[index]
        return [key, actual.has(key) ? this.align(actual.get(key), member) : member]
      })
      return new Set(keys).size === expected.size ? new Map(entries) : expected
    }
    if (!isRecord(expected) || !(isRecord(actual) || this.depth === 'subset')) return expected
    const changed = Object.entries(expected).flatMap(([key, member]) => {
      if (!(key in actual) && !isResult(actual)) return []
      const value = this.align(Reflect.get(actual, key), member)
      return Object.is(value, member) ? [] : [[key, value]]
    })
    if (changed.length === 0) return expected
    return Object.setPrototypeOf(
      { ...expected, ...Object.fromEntries(changed) },
      Object.getPrototypeOf(expected),
    )
  }
}

/** The members of an object that stands for a struct, in the struct's order. */
function inOrderOf(struct: object, record: object): unknown[] {
  const names = isResult(struct) ? namesOf(struct) : []
  const hasAll = names.length > 0 && names.every((name) => name in record)
  if (hasAll && Object.keys(record).length === names.length) {
    return names.map((name) => Reflect.get(record, name))
  }
  throw new KindError(struct, record, 'Give a list, or an object with the name of each member.')
}

export function namesOf(struct: { toObject(): object }): string[] {
  try {
    return Object.keys(struct.toObject())
  } catch {
    // It is an array, or has unnamed members.
    return []
  }
}
