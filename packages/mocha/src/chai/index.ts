// The `cheatvm/chai` entry.

import type {} from 'chai'
import type { AddressLike, BaseContract, Interface } from 'ethers'
import { ExpectedArguments } from './arguments.ts'
import { type Change, changeBalances, emit, etherChange, tokenChange } from './effects.ts'
import { guardEquality } from './equality.ts'
import { addCheck, type Check, keepAwaitable } from './pending.ts'
import * as reverts from './reverts.ts'

export { anyValue } from './values.ts'

interface FeeOptions {
  /** Counts the fee that the sender pays as part of its change. */
  includeFee?: boolean
}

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
        changes: Change[],
        options?: FeeOptions,
      ): AsyncAssertion
      changeTokenBalance(token: AddressLike, account: AddressLike, change: Change): AsyncAssertion
      changeTokenBalances(
        token: AddressLike,
        accounts: AddressLike[],
        changes: Change[],
      ): AsyncAssertion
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
  revertedWithCustomError({ interface: abi }: BaseContract, name: string) {
    const fragment = required('error', name, abi?.getError(name))
    const args = new ExpectedArguments(fragment)
    return [reverts.revertedWithCustomError(abi, fragment, args), args]
  },
  emit(contract: BaseContract, name: string) {
    const fragment = required('event', name, contract.interface?.getEvent(name))
    if (fragment.anonymous)
      throw new TypeError(`${name} is anonymous, so its logs cannot be told apart`)
    const args = new ExpectedArguments(fragment)
    return [emit(contract, fragment, args), args]
  },
  changeEtherBalance: (account: AddressLike, change: Change, options?: FeeOptions) =>
    changeBalances('ether', etherChange(options?.includeFee ?? false), [account], [change]),
  changeEtherBalances: (accounts: AddressLike[], changes: Change[], options?: FeeOptions) =>
    changeBalances('ether', etherChange(options?.includeFee ?? false), accounts, changes),
  changeTokenBalance: (token: AddressLike, account: AddressLike, change: Change) =>
    changeBalances('token', tokenChange(token), [account], [change]),
  changeTokenBalances: (token: AddressLike, accounts: AddressLike[], changes: Change[]) =>
    changeBalances('token', tokenChange(token), accounts, changes),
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
  guardEquality(chai)
  Assertion.addProperty('reverted', function () {
    util.flag(this, ARGUMENTS_FLAG, undefined)
    return addCheck(chai, this, 'be.reverted', reverts.reverted)
  })
  for (const [name, makeCheck] of Object.entries(MATCHERS)) {
    Assertion.addMethod(name, function (...args: unknown[]) {
      const made = makeCheck(...(args as never[]))
      const [check, expected] = Array.isArray(made) ? made : [made]
      util.flag(this, ARGUMENTS_FLAG, expected)
      return addCheck(chai, this, `${name}(…)`, check)
    })
  }
  Assertion.addMethod('withArgs', function (...values: unknown[]) {
    const expected: ExpectedArguments | undefined = util.flag(this, ARGUMENTS_FLAG)
    if (!expected) throw new TypeError('withArgs must follow `emit` or `revertedWithCustomError`')
    expected.set(values)
    return keepAwaitable(chai, this)
  })
}
