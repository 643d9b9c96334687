import { asBigInt } from './values.ts'

type Method = (this: Chai.Assertion, expected: unknown, ...rest: unknown[]) => unknown

const NAMES = ['equal', 'equals', 'eq', 'eql', 'eqls']

/** Under `not`, plain chai passes both of `expect(promise).to.not.equal(0n)` and `expect(0n).to.not.equal(0)`. */
export function guardEquality({ Assertion, util }: Chai.ChaiStatic): void {
  const guard = (original: Method): Method =>
    function (expected, ...rest) {
      const actual: unknown = util.flag(this, 'object')
      // chai-as-promised sets `eventually`, and waits for the subject itself.
      const isUnawaited = actual instanceof Promise !== expected instanceof Promise
      if (isUnawaited && !util.flag(this, 'eventually')) {
        throw new TypeError('missing await: a promise is being compared with a value')
      }
      if (typeof expected === 'bigint') util.flag(this, 'object', asBigInt(actual))
      return original.call(
        this,
        typeof actual === 'bigint' ? asBigInt(expected) : expected,
        ...rest,
      )
    }
  for (const name of NAMES) Assertion.overwriteMethod(name, guard as never)
}
