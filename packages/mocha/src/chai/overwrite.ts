import { inspect } from 'node:util'
import { refusePromise } from './values.ts'

/** One use of an assertion of chai's own. */
export interface Use {
  readonly assertion: Chai.AssertionPrototype
  readonly subject: unknown
  readonly args: unknown[]
  flag(name: string): unknown
  /** Runs chai's assertion with the first arguments replaced. */
  proceed(...leading: unknown[]): unknown
}

type Method = (this: Chai.AssertionPrototype, ...args: unknown[]) => unknown

/** Puts `run` in front of those of the named assertions that this version of chai has. */
export function overwrite(
  { Assertion, util }: Chai.ChaiStatic,
  names: string,
  run: (use: Use) => unknown,
): void {
  const wrap = (original: Method): Method =>
    function wrapped(...args) {
      const subject = util.flag(this, 'object')
      if (!util.flag(this, 'eventually')) {
        return run({
          assertion: this,
          subject,
          args,
          flag: (name) => util.flag(this, name),
          proceed: (...leading) => original.call(this, ...leading, ...args.slice(leading.length)),
        })
      }
      // chai-as-promised was installed first, and would go straight to chai's assertion.
      const result = Promise.resolve('then' in this ? this : subject).then((value) => {
        util.flag(this, 'object', value)
        util.flag(this, 'eventually', false)
        wrapped.apply(this, args)
        return util.flag(this, 'object')
      })
      const next = new Assertion(result)
      util.transferFlags(this as never, next, false)
      // biome-ignore lint/suspicious/noThenProperty: tests await the assertion itself
      return Object.assign(next, { then: result.then.bind(result) })
    }
  const keep = (chaining: unknown): unknown => chaining
  for (const name of names.split(' ')) {
    const existing = Object.getOwnPropertyDescriptor(Assertion.prototype, name)
    if (name in Reflect.get(Assertion.prototype, '__methods')) {
      Assertion.overwriteChainableMethod(name, wrap as never, keep as never)
    } else if (existing?.get) Assertion.overwriteProperty(name, wrap as never)
    else if (existing) Assertion.overwriteMethod(name, wrap as never)
  }
}

function hasBigInt(value: unknown): boolean {
  return /\dn\b/.test(inspect(value, { depth: 8, maxArrayLength: null, maxStringLength: 0 }))
}

/** Guards the one method through which every assertion of chai gives its verdict. */
export function guardVerdicts({ Assertion }: Chai.ChaiStatic): void {
  const { assert } = Assertion.prototype
  Assertion.prototype.assert = function (...args) {
    refusePromise(args[0])
    try {
      assert.apply(this, args)
    } catch (error) {
      // mocha cannot write a bigint as JSON, and then loses the report of the whole file or run.
      const { actual, expected } = error as Record<string, unknown>
      if (!hasBigInt([actual, expected])) throw error
      const text = (value: unknown): string => inspect(value, { depth: 8, compact: false })
      throw Object.assign(error as Error, { actual: text(actual), expected: text(expected) })
    }
  }
}
