import type { Address } from '../../../../evm/src/index.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import { isJudged } from './calls.ts'

export interface CallHistory {
  /** Undefined until a call has ended. */
  lastGasLimit: bigint | undefined
  lastGasUsed: bigint
  lastGasRefund: bigint
  /** The target of the first call in this transaction that reverted. */
  firstReverter: Address | undefined
}

export function requireLastCall(history: CallHistory): {
  gasLimit: bigint
  gasUsed: bigint
  gasRefund: bigint
} {
  const { lastGasLimit, lastGasUsed, lastGasRefund } = history
  if (lastGasLimit === undefined) throw new CheatError('no external call was made yet')
  return { gasLimit: lastGasLimit, gasUsed: lastGasUsed, gasRefund: lastGasRefund }
}

/** What cheatcodes ask about calls after the fact. It is the one family that is never idle. */
export const callHistory = defineCheatcodes({
  name: 'callHistory',
  address: VM_ADDRESS,
  types: [
    'struct Gas { uint64 gasLimit; uint64 gasTotalUsed; uint64 gasMemoryUsed; int64 gasRefunded; uint64 gasRemaining; }',
  ],
  state: (): CallHistory => ({
    lastGasLimit: undefined,
    lastGasUsed: 0n,
    lastGasRefund: 0n,
    firstReverter: undefined,
  }),
  cheats: (cheat) => [
    cheat(
      'lastCallGas() view returns (Gas gas)',
      'Reads the gas figures of the last call, as its callee saw them.',
      ({ state }) => {
        const { gasLimit, gasUsed, gasRefund } = requireLastCall(state)
        return {
          gasLimit,
          gasTotalUsed: gasUsed,
          gasMemoryUsed: 0n,
          gasRefunded: gasRefund,
          gasRemaining: gasLimit - gasUsed,
        }
      },
    ),
  ],
  exit({ state }, call, outcome) {
    const wasJudged = isJudged(outcome)
    if (call.depth === 0) state.firstReverter = undefined
    else if (!call.isCreation && (wasJudged || outcome.status === 'revert')) {
      state.firstReverter ??= call.target
    }
    if (call.isCheat || call.isCreation || wasJudged) return
    state.lastGasLimit = call.gasLimit
    state.lastGasUsed = outcome.gasUsed
    state.lastGasRefund = outcome.gasRefund
  },
})
