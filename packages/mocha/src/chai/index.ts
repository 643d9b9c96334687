// The `cheatvm/chai` entry.

import type {} from 'chai'
import type { AddressLike, BaseContract, Interface, Provider } from 'ethers'
import type { ExpectedValues, MemberName } from '#runtime'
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
import { describeHex } from './hex.ts'
import { compareOrder } from './ordering.ts'
import { guardVerdicts } from './overwrite.ts'
import { addCheck, type Check, link, makeAwaitable } from './pending.ts'
import { providerOf } from './receipt.ts'
import * as reverts from './reverts.ts'

export { anyUint, anyValue } from './arguments.ts'
export { finishUnawaited } from './pending.ts'
export { PANIC_CODES } from './reverts.ts'

type Bound = bigint | number | string
type HasProvider = { provider: Provider | null }

/** Hardhat 3 puts its `ethers` before the other arguments. */
interface Matcher<Args extends unknown[]> {
  (...args: Args): Chai.AsyncAssertion
  (ethers: HasProvider, ...args: Args): Chai.AsyncAssertion
}

declare global {
  namespace Chai {
    interface Assertion {
      reverted: AsyncAssertion
      revert(ethers?: HasProvider): AsyncAssertion
      revertedWith(reason: string | RegExp): AsyncAssertion
      revertedWithoutReason(ethers?: HasProvider): AsyncAssertion
      revertedWithPanic(code?: bigint | number): AsyncAssertion
      revertedWithCustomError<Instance extends { interface: Interface }, Name extends string>(
        contract: Instance,
        name: MemberName<Instance, 'errors', Name>,
      ): ArgumentsAssertion<ExpectedValues<Instance, 'errors', Name>>
      emit<Instance extends BaseContract, Name extends string>(
        contract: Instance,
        name: MemberName<Instance, 'events', Name>,
      ): ArgumentsAssertion<ExpectedValues<Instance, 'events', Name>>
      changeEtherBalance: Matcher<[account: AddressLike, change: Change, options?: FeeOptions]>
      changeEtherBalances: Matcher<
        [accounts: AddressLike[], changes: Changes, options?: FeeOptions]
      >
      changeTokenBalance: Matcher<[token: AddressLike, account: AddressLike, change: Change]>
      changeTokenBalances: Matcher<[token: AddressLike, accounts: AddressLike[], changes: Changes]>
      hexEqual(other: string): Assertion
      properHex(digits: number): Assertion
      properAddress: Assertion
      properPrivateKey: Assertion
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

    interface ArgumentsAssertion<Args extends unknown[] = unknown[]> extends AsyncAssertion {
      /** Each argument is a value, or a function that says whether it accepts one. */
      withArgs(...args: Args): AsyncAssertion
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
  revert: () => reverts.reverted,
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

/** Takes away a first argument that only says which chain to ask. */
function splitProvider(name: string, args: unknown[]): [Provider | undefined, unknown[]] {
  const [first, ...rest] = args
  // The revert matchers need it only for a hash, so tests also give the plain ethers package.
  const isChain = name.startsWith('change')
    ? Object(first).getSigners
    : /^revert(edWithoutReason)?$/.test(name) && typeof (first ?? {}) === 'object'
  return isChain ? [providerOf(first), rest] : [undefined, args]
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
  describeHex(chai)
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
    addMatcher(name, (assertion, given) => {
      const [provider, args] = splitProvider(name, given)
      if (args.length > limit) {
        const remedy = 'The arguments of an event or error go in withArgs.'
        throw new TypeError(`${name} takes ${limit} arguments, but got ${args.length}. ${remedy}`)
      }
      const made = makeCheck(...(args as never[]))
      const [check, expected] = Array.isArray(made) ? made : [made]
      util.flag(assertion, ARGUMENTS_FLAG, expected)
      return addCheck(chai, assertion, `${name}(…)`, (subject) => check({ ...subject, provider }))
    })
  }
  addMatcher('withArgs', (assertion, values) => {
    const expected: ExpectedArguments | undefined = util.flag(assertion, ARGUMENTS_FLAG)
    if (!expected) throw new TypeError('withArgs must follow `emit` or `revertedWithCustomError`')
    if (util.flag(assertion, 'negate')) {
      throw new TypeError('withArgs cannot be negated. Put the `not` before the event or error.')
    }
    expected.set(values)
    return makeAwaitable(util, assertion)
  })
}
