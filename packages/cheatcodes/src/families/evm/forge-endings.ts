import type { Call } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes, type HookContext } from '../../define.ts'
import { isEndOfTest } from './calls.ts'
import { gasOfForwardedRevert } from './forwarded-revert.ts'

interface Ending {
  gas: { readonly gasUsed: bigint; readonly gasRefund: bigint } | undefined
}

/** Under forge an expected revert inside a cheatcode ends the test. Unless a call follows, that gas holds. */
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

/** Notes the gas that the test would end with if this cheat call failed with data of this size. */
export function noteEnding({ evm, stateOf }: HookContext<unknown>, call: Call, size: number): void {
  const { frame } = evm
  if (frame?.depth !== 0 || evm.isGasPaused) return
  const rest = gasOfForwardedRevert(frame, size)
  if (rest === undefined) return
  const gasUsed = frame.gasLimit - frame.gasLeft - call.gasLimit + rest
  stateOf(forgeEndings).gas = { gasUsed, gasRefund: frame.gasRefund }
}
