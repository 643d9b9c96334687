// Under `dynamic_test_linking` a `new` is compiled as `deployCode`. forge runs that creation one
// level deeper, where pranks and expectations miss it, and so passes tests that should fail. Here
// it takes the place of the cheat call, and only the gas stays forge's.

import { type Address, andThen, isAtLeast, type MaybePromise, NO_BYTES, ZERO_ADDRESS } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import { isEndOfTest, isJudged } from './calls.ts'
import { expectRevert } from './expect-revert.ts'
import { gasOfForwardedRevert } from './forwarded-revert.ts'

export interface Creation {
  readonly data: Uint8Array
  readonly value: bigint | undefined
  readonly salt: bigint | undefined
}

interface Ending {
  gas: { readonly gasUsed: bigint; readonly gasRefund: bigint } | undefined
}

/** Under forge a constructor's expected revert ends the test. Unless a call follows, that gas holds. */
export const forgeEndings = defineCheatcodes({
  name: 'forgeEndings',
  address: VM_ADDRESS,
  state: (): Ending => ({ gas: undefined }),
  isActive: (state) => state.gas !== undefined,
  watchedDepth: () => 1,
  enter({ state }) {
    state.gas = undefined
  },
  exit({ state }, call, outcome) {
    const { gas } = state
    if (call.depth > 0) return undefined
    state.gas = undefined
    if (outcome.status !== 'success' || !isEndOfTest(call, outcome)) return undefined
    return { status: 'success', output: outcome.output, ...gas }
  },
})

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

function noteEnding({ evm, call, stateOf }: CheatContext<unknown>): void {
  const { frame } = evm
  const size = stateOf(expectRevert).lastRevertSize
  if (frame?.depth !== 0 || size === undefined || evm.isGasPaused) return
  const rest = gasOfForwardedRevert(frame, size)
  if (rest === undefined) return
  const gasUsed = frame.gasLimit - frame.gasLeft - call.gasLimit + rest
  stateOf(forgeEndings).gas = { gasUsed, gasRefund: frame.gasRefund }
}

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
    if (status !== 'success' || !createdAddress) {
      throw new CheatError('the constructor failed', { data: output })
    }
    if (isJudged(outcome)) noteEnding(context)
    return createdAddress
  })
}
