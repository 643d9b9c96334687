import { Comparison, namesOf } from './comparison.ts'
import { overwrite, type Use } from './overwrite.ts'
import { addressOf, caseError, isRecord, isResult, refusePromise } from './values.ts'

/** Sends each of chai's assertions that compares or looks for a value through `Comparison`. */
export function compareValues(chai: Chai.ChaiStatic): void {
  const { assert, util } = chai
  const comparison = (isDeep: unknown): Comparison =>
    isDeep ? new Comparison('deep', util.eql) : new Comparison('shallow', Object.is)

  // These are built on `equal`, but ask what kind of value the subject is.
  const { isNull, isNotNull, isDefined, isUndefined, isNotTrue, isNotFalse } = assert
  const kindTests: unknown[] = [isNull, isNotNull, isDefined, isUndefined, isNotTrue, isNotFalse]
  overwrite(chai, 'equal equals eq', ({ subject, args, flag, proceed }) => {
    if (kindTests.includes(flag('ssfi'))) refusePromise(subject)
    // `deep.equal` goes on to `eql`.
    else if (!flag('deep')) return proceed(comparison(false).align(subject, args[0]))
    return proceed()
  })
  overwrite(chai, 'eql eqls', ({ subject, args, proceed }) =>
    proceed(comparison(true).align(subject, args[0])),
  )

  /** Aligns values with the items of a list, set or map, or with the parts of a text. */
  const alignWithin = ({ subject, flag }: Use, values: unknown[], needsOne = false): unknown[] => {
    refusePromise(subject)
    if (typeof subject === 'string') return values.map((value) => alignInText(subject, value))
    const isList = Array.isArray(subject) || subject instanceof Set || subject instanceof Map
    return isList ? comparison(flag('deep')).alignAmong(subject.values(), values, needsOne) : values
  }
  overwrite(chai, 'include includes contain contains', (use) => {
    const { subject, args } = use
    const [part] = args
    const names = isResult(subject) && isRecord(part) ? namesOf(subject) : []
    if (!Object.keys(Object(part)).some((key) => names.includes(key))) {
      refusePromise(isRecord(subject) && part)
      return use.proceed(...alignWithin(use, [part]))
    }
    return withFlags(chai, use, { object: Object(subject).toObject() })
  })
  overwrite(chai, 'members', (use) => {
    const [members] = use.args
    const isList = Array.isArray(members) || members instanceof Set
    const leading = isList ? [alignWithin(use, [...members])] : []
    if (!isResult(use.subject)) return use.proceed(...leading)
    // chai 4 changes a slice of the subject, and the slice of a Result is frozen.
    return withFlags(chai, use, { object: [...use.subject] }, leading)
  })
  overwrite(chai, 'oneOf', (use) => {
    const { subject, args, flag, proceed } = use
    const [list] = args
    if (!Array.isArray(list)) return proceed()
    if (flag('contains')) return proceed(alignWithin(use, list, true))
    return proceed(comparison(flag('deep')).alignAmong([subject], list, true))
  })
  overwrite(chai, 'keys key', ({ subject, args, flag, proceed }) => {
    refusePromise(subject)
    if (!(subject instanceof Map || subject instanceof Set)) return proceed()
    const keys = Array.isArray(args[0]) ? args[0] : args
    const aligned = comparison(flag('deep')).alignAmong(subject.keys(), keys, Boolean(flag('any')))
    return keys === args ? proceed(...aligned) : proceed(aligned)
  })
  overwrite(chai, 'property ownProperty haveOwnProperty', (use) => {
    const { subject, args, flag, proceed } = use
    const name = args[0] as string
    if (flag('negate')) refusePromise(subject)
    const isPath = flag('nested') && typeof name === 'string'
    const { parent, value } = isPath
      ? util.getPathInfo(Object(subject), name)
      : { parent: subject, value: Object(subject)[name] }
    const isCompared = args.length > 1 && (value !== undefined || isResult(parent))
    const leading = isCompared ? [name, comparison(flag('deep')).align(value, args[1])] : []
    if (!isResult(parent) || value === undefined) return proceed(...leading)
    // The named members of a Result can be read, but `in` does not find them.
    withFlags(chai, use, { object: { [name]: value }, nested: false }, leading)
    return util.flag(use.assertion, 'object', value)
  })

  const { containSubset } = chai.Assertion.prototype as { containSubset?(part: unknown): void }
  const hasSubset = (whole: unknown, part: unknown): boolean => {
    try {
      containSubset?.call(new chai.Assertion(whole), part)
      return true
    } catch (error) {
      if (error instanceof chai.AssertionError) return false
      throw error
    }
  }
  overwrite(chai, 'containSubset', ({ subject, args, proceed }) =>
    proceed(new Comparison('subset', hasSubset).align(subject, args[0])),
  )

  overwrite(chai, 'true false null undefined exist exists empty NaN match matches', (use) => {
    refusePromise(use.subject)
    return use.proceed()
  })
  overwrite(chai, 'change changes', ({ args: [read, property], proceed }) => {
    if (typeof read !== 'function' || property) return proceed()
    const readings: unknown[] = []
    return proceed(() => {
      const value = read()
      refusePromise(value)
      readings.push(value)
      return comparison(false).align(readings[0], value)
    })
  })

  // These three use JavaScript's operators, and none of the assertions above.
  const { equal, notEqual, operator } = assert
  const align = (actual: unknown, expected: unknown): never =>
    comparison(false).align(actual, expected) as never
  assert.equal = (actual, expected, message) => equal(actual, align(actual, expected), message)
  assert.notEqual = (actual, expected, message) =>
    notEqual(actual, align(actual, expected), message)
  assert.operator = (left, sign, right, message) =>
    operator(left, sign, align(left, right), message)
}

/** Runs chai's assertion with other flags, and leaves the rest of the chain as it was. */
function withFlags(
  { util }: Chai.ChaiStatic,
  { assertion, flag, proceed }: Use,
  flags: Record<string, unknown>,
  leading: unknown[] = [],
): void {
  const before = Object.keys(flags).map((name) => [name, flag(name)] as const)
  for (const [name, value] of Object.entries(flags)) util.flag(assertion, name, value)
  proceed(...leading)
  for (const [name, value] of before) util.flag(assertion, name, value)
}

function alignInText(text: string, part: unknown): unknown {
  refusePromise(part)
  const address = addressOf(part)
  if (!address || text.includes(address)) return address ?? part
  const [found] = text.match(new RegExp(address, 'i')) ?? []
  if (found && part === address) throw caseError(found, part)
  return found ?? address
}
