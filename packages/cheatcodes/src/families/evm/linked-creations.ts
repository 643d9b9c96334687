// Under `dynamic_test_linking` a `new` is compiled as `deployCode`. forge runs that creation one
// level deeper, where pranks and expectations miss it, and so passes tests that should fail. Here
// it takes the place of the cheat call, and only the gas stays forge's.

import {
  type Address,
  type Answer,
  andThen,
  EVERY_DEPTH,
  equalBytes,
  fromHex,
  isAtLeast,
  type MaybePromise,
  NO_BYTES,
  toWordHex,
  ZERO_ADDRESS,
} from '#evm'
import { selectorOf } from '../../abi/decode.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import { attemptedSelector } from '../../linked-attempts.ts'
import { isJudged } from './calls.ts'
import { expectRevert } from './expect-revert.ts'
import { noteEnding } from './forge-endings.ts'

export interface Creation {
  readonly data: Uint8Array
  readonly value: bigint | undefined
  readonly salt: bigint | undefined
}

/** Fails the frame that a CREATE would have halted, before it can catch that. */
export const haltedCreators = defineCheatcodes({
  name: 'haltedCreators',
  address: VM_ADDRESS,
  state: () => ({ isDue: false }),
  isActive: (state) => state.isDue,
  step({ state }) {
    state.isDue = false
    return NO_BYTES
  },
})

interface Attempt {
  /** Set if the constructor has failed, or has been judged by an expectation. */
  readonly answer: Answer | undefined
}

/**
 * In forge's code for `try new X() returns`, the call that is tried comes after the creation, and only
 * gives its argument back. It runs for the sake of its gas, but ends as the creation did.
 */
export const linkedAttempts = defineCheatcodes({
  name: 'linkedAttempts',
  address: VM_ADDRESS,
  state: (): { due: Attempt | undefined } => ({ due: undefined }),
  isActive: (state) => state.due !== undefined,
  watchedDepth: () => EVERY_DEPTH,
  ignoresCheatCalls: true,
  enter: ({ state }) => state.due?.answer,
  exit({ state }, call, { output }) {
    const answer = state.due?.answer
    state.due = undefined
    // The creator has run out of gas before it could make that call.
    if (call.kind !== 'staticcall' || call.caller !== call.target) return undefined
    if (answer) return { ...answer, isFinal: true }
    // Under a constructor or a delegatecall, the account lacks the function.
    const address = call.data.slice(4)
    return equalBytes(output, address) ? undefined : { status: 'success', output: address }
  },
})

export function createLinked(
  context: CheatContext<unknown>,
  creation: Creation,
): MaybePromise<Address> {
  const { evm, call, stateOf } = context
  const isTooLong =
    creation.data.length > evm.initCodeSizeLimit && isAtLeast(evm.hardfork, 'shanghai')
  if (call.isStatic || isTooLong) {
    stateOf(haltedCreators).isDue = true
    return ZERO_ADDRESS
  }
  const { caller, gasLimit, depth } = call
  const ended = evm.call({ ...creation, caller, gasLimit, depth, standsFor: call })
  return andThen(ended, (outcome) => {
    const { status, output, createdAddress } = outcome
    const isAttempt = attemptedSelector(selectorOf(call.data)) !== undefined
    if (status !== 'success' || !createdAddress) {
      if (!isAttempt) throw new CheatError('the constructor failed', { data: output })
      stateOf(linkedAttempts).due = { answer: { status: 'revert', output } }
      return ZERO_ADDRESS
    }
    const size = isJudged(outcome) ? stateOf(expectRevert).lastRevertSize : undefined
    if (size !== undefined) noteEnding(context, call, size)
    if (isAttempt) {
      const answer = {
        status: 'success',
        output: fromHex(toWordHex(BigInt(createdAddress))),
      } as const
      stateOf(linkedAttempts).due = { answer: size === undefined ? undefined : answer }
    }
    return createdAddress
  })
}
