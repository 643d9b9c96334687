import { overwrite } from './overwrite.ts'
import { integerOf, KindError, refusePromise, untyped } from './values.ts'

type Holds = (value: bigint, first: bigint, second: bigint) => boolean

/** The names of each assertion, its words with a `%` for each bound, and when it holds. */
const ORDERINGS: [names: string, words: string, Holds][] = [
  ['above gt greaterThan', 'above %', (value, bound) => value > bound],
  ['below lt lessThan', 'below %', (value, bound) => value < bound],
  ['least gte greaterThanOrEqual', 'at least %', (value, bound) => value >= bound],
  ['most lte lessThanOrEqual', 'at most %', (value, bound) => value <= bound],
  ['within', 'within %..%', (value, low, high) => low <= value && value <= high],
  [
    'closeTo approximately',
    'close to % +/- %',
    (value, target, delta) => target - delta <= value && value <= target + delta,
  ],
]

/** chai 4 cannot order bigints, and later versions round their difference to twelve digits. */
export function compareOrder(chai: Chai.ChaiStatic): void {
  for (const [names, words, holds] of ORDERINGS) {
    const count = words.split('%').length - 1
    overwrite(chai, names, ({ assertion, subject, args, flag, proceed }) => {
      const given = [subject, args[0], args[count - 1]].map(untyped)
      if (!given.some((value) => typeof value === 'bigint')) return proceed()
      if (flag('doLength')) return proceed(...args.slice(0, count).map(Number))
      const [value, first, second] = given.map((operand, index) => {
        refusePromise(operand)
        const integer = integerOf(operand)
        if (integer !== undefined) return integer
        throw new KindError(subject, given[index || 1], 'Give whole numbers.')
      }) as Parameters<Holds>
      if (count === 2 && ![first, second].some((bound) => holds(bound, first, second))) {
        throw new TypeError(`no number is ${describe(words, first, second)}`)
      }
      if (args[count]) chai.util.flag(assertion, 'message', args[count])
      const claim = `be ${describe(words, first, second)}`
      return assertion.assert(
        holds(value, first, second),
        `expected ${value} to ${claim}`,
        `expected ${value} not to ${claim}`,
        undefined,
      )
    })
  }
  overwrite(chai, 'length lengthOf', ({ args: [length], proceed }) => {
    refusePromise(length)
    if (integerOf(length) === undefined) throw new KindError('a length', length, 'Give a number.')
    return proceed()
  })
}

function describe(words: string, first: bigint, second: bigint): string {
  return words.replace('%', `${first}`).replace('%', `${second}`)
}
