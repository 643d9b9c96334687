// The `cheatvm/chai` entry.

import type {} from 'chai'
import type { AddressLike, BaseContract, Interface } from 'ethers'
import { ExpectedArguments } from './arguments.ts'
import {
  type Change,
  type Changes,
  changeEther,
  changeTokens,
  emit,
  type FeeOptions,
} from './effects.ts'
import { compareValues } from './equality.ts'
import { compareOrder } from './ordering.ts'
import { guardVerdicts } from './overwrite.ts'
import { addCheck, type Check, keepAwaitable, link } from './pending.ts'
import * as reverts from './reverts.ts'

export { anyValue } from './arguments.ts'

type Bound = bigint | number | string

declare global {
  namespace Chai {
    interface Assertion {
      reverted: AsyncAssertion
      revertedWith(reason: string | RegExp): AsyncAssertion
      revertedWithoutReason(): AsyncAssertion
      revertedWithPanic(code?: bigint | number): AsyncAssertion
      revertedWithCustomError(contract: { interface: Interface }, name: string): ArgumentsAssertion
      emit(contract: BaseContract, name: string): ArgumentsAssertion
      changeEtherBalance(account: AddressLike, change: Change, options?: FeeOptions): AsyncAssertion
      changeEtherBalances(
        accounts: AddressLike[],
        changes: Changes,
        options?: FeeOptions,
      ): AsyncAssertion
      changeTokenBalance(token: AddressLike, account: AddressLike, change: Change): AsyncAssertion
      changeTokenBalances(
        token: AddressLike,
        accounts: AddressLike[],
        changes: Changes,
      ): AsyncAssertion
    }

    interface NumberComparer {
      // biome-ignore lint/style/useShorthandFunctionType: it merges with chai's interface
      (value: Bound, message?: string): Assertion
    }

    interface NumericComparison {
      within(start: Bound, finish: Bound, message?: string): Assertion
    }

    interface CloseTo {
      // biome-ignore lint/style/useShorthandFunctionType: it merges with chai's interface
      (expected: Bound, delta: Bound, message?: string): Assertion
    }

    interface AsyncAssertion extends Assertion, Pick<Promise<void>, 'then' | 'catch'> {}

    interface ArgumentsAssertion extends AsyncAssertion {
      /** Each argument is a value, or a function that says whether it accepts one. */
      withArgs(...args: unknown[]): AsyncAssertion
    }
  }
}

const ARGUMENTS_FLAG = 'cheatvm.arguments'

function required<Fragment>(
  kind: string,
  name: string,
  fragment: Fragment | null | undefined,
): Fragment {
  if (fragment) return fragment
  throw new TypeError(
    `the contract has no ${kind} named "${name}". Give the contract first, then the name.`,
  )
}

/** Each makes the check of one matcher, and the arguments that `withArgs` may then fill in. */
const MATCHERS: Record<string, (...args: never[]) => Check | [Check, ExpectedArguments]> = {
  revertedWith: reverts.revertedWith,
  revertedWithPanic: reverts.revertedWithPanic,
  revertedWithoutReason: () => reverts.revertedWithoutReason,
  revertedWithCustomError(contract: BaseContract, name: string) {
    const fragment = required('error', name, contract?.interface?.getError(name))
    const args = new ExpectedArguments(fragment)
    return [reverts.revertedWithCustomError(fragment, args), args]
  },
  emit(contract: BaseContract, name: string) {
    const fragment = required('event', name, contract?.interface?.getEvent(name))
    if (fragment.anonymous)
      throw new TypeError(`${name} is anonymous, so its logs cannot be told apart`)
    const args = new ExpectedArguments(fragment)
    return [emit(contract, fragment, args), args]
  },
  changeEtherBalance: (account: AddressLike, change: Change, options?: FeeOptions) =>
    changeEther([account], [change], options),
  changeEtherBalances: changeEther,
  changeTokenBalance: (token: AddressLike, account: AddressLike, change: Change) =>
    changeTokens(token, [account], [change]),
  changeTokenBalances: changeTokens,
}

/**
 * The chai plugin, with the matchers that Hardhat users know.
 *
 * @example
 * use(matchers)
 * await expect(token.transfer(bob, 5n)).to.emit(token, 'Transfer').withArgs(alice, bob, 5n)
 */
export function matchers(chai: Chai.ChaiStatic): void {
  const { Assertion, util } = chai
  guardVerdicts(chai)
  compareValues(chai)
  compareOrder(chai)
  Assertion.addProperty('reverted', function () {
    util.flag(this, ARGUMENTS_FLAG, undefined)
    return link(chai, this, () => addCheck(chai, this, 'be.reverted', reverts.reverted))
  })
  const addMatcher = (name: string, add: (assertion: object, args: unknown[]) => object): void => {
    Assertion.addMethod(name, function (...args: unknown[]) {
      return link(chai, this, () => add(this, args))
    })
    // Without its parentheses a matcher is a function, and awaiting that would check nothing.
    Reflect.set(Reflect.get(Assertion.prototype, name), 'then', () => {
      throw new TypeError(`${name} is a method. Write ${name}(…).`)
    })
  }
  for (const [name, makeCheck] of Object.entries(MATCHERS)) {
    const limit = name === 'revertedWithPanic' ? 1 : makeCheck.length
    addMatcher(name, (assertion, args) => {
      if (args.length > limit) {
        const remedy = 'The arguments of an event or error go in withArgs.'
        throw new TypeError(`${name} takes ${limit} arguments, but got ${args.length}. ${remedy}`)
      }
      const made = makeCheck(...(args as never[]))
      const [check, expected] = Array.isArray(made) ? made : [made]
      util.flag(assertion, ARGUMENTS_FLAG, expected)
      return addCheck(chai, assertion, `${name}(…)`, check)
    })
  }
  addMatcher('withArgs', (assertion, values) => {
    const expected: ExpectedArguments | undefined = util.flag(assertion, ARGUMENTS_FLAG)
    if (!expected) throw new TypeError('withArgs must follow `emit` or `revertedWithCustomError`')
    if (util.flag(assertion, 'negate')) {
      throw new TypeError('withArgs cannot be negated. Put the `not` before the event or error.')
    }
    expected.set(values)
    return keepAwaitable(chai, assertion)
  })
}
