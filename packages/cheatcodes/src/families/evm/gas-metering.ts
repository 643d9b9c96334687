import type { Call, Outcome } from '../../../../evm/src/index.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'

const CODE_DEPOSIT_COST = 200n

function depositCost(call: Call, { status, output }: Outcome): bigint {
  return call.isCreation && status === 'success' ? CODE_DEPOSIT_COST * BigInt(output.length) : 0n
}

/**
 * Once gas has been paused or reset, a frame can have earned a larger refund than it has spent.
 * Forge then counts neither. This is a family of its own so that it needs no `step` hook.
 */
export const excessRefunds = defineCheatcodes({
  name: 'excessRefunds',
  address: VM_ADDRESS,
  state: () => ({ isPossible: false }),
  isActive: (state) => state.isPossible,
  exit(_, call, outcome) {
    const { status, output, gasUsed, gasRefund, createdAddress } = outcome
    const deposit = depositCost(call, outcome)
    if (status === 'halt' || gasUsed - deposit >= gasRefund || gasRefund <= 0n) return undefined
    return { status, output, gasUsed: deposit, gasRefund: 0n, createdAddress }
  },
})

interface State {
  isPaused: boolean
  /** By depth, the figures at which each running frame is held. */
  readonly held: Map<number, { gasLeft: bigint; gasRefund: bigint }>
}

function resume({ state, stateOf }: CheatContext<State>): void {
  state.isPaused = false
  state.held.clear()
  stateOf(excessRefunds).isPossible = true
}

export const gasMetering = defineCheatcodes({
  name: 'gasMetering',
  address: VM_ADDRESS,
  state: (): State => ({ isPaused: false, held: new Map() }),
  cheats: (cheat) => [
    cheat('pauseGasMetering()', 'Stops charging gas, in every frame.', ({ state }) => {
      state.isPaused = true
    }),
    cheat('resumeGasMetering()', 'Charges gas again after a pause.', (context) => {
      if (context.state.isPaused) resume(context)
    }),
    cheat('resetGasMetering()', 'Gives the calling frame all its gas back.', (context) => {
      resume(context)
      const { frame } = context.evm
      if (!frame) return
      // What this call was given returns to the frame when it ends.
      frame.gasLeft = frame.gasLimit - context.call.gasLimit
      frame.gasRefund = 0n
    }),
  ],
  isActive: (state) => state.isPaused,
  step({ state }, frame) {
    const held = state.held.get(frame.depth)
    if (held) {
      frame.gasLeft = held.gasLeft
      frame.gasRefund = held.gasRefund
    } else {
      state.held.set(frame.depth, { gasLeft: frame.gasLeft, gasRefund: frame.gasRefund })
    }
  },
  exit({ state }, call) {
    state.held.delete(call.depth)
  },
})
