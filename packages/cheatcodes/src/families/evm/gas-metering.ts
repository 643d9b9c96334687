import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'

interface State {
  isPaused: boolean
  /** By depth, the figures at which each running frame is held. */
  readonly held: Map<number, { gasLeft: bigint; gasRefund: bigint }>
}

function resume(state: State): void {
  state.isPaused = false
  state.held.clear()
}

export const gasMetering = defineCheatcodes({
  name: 'gasMetering',
  address: VM_ADDRESS,
  state: (): State => ({ isPaused: false, held: new Map() }),
  cheats: (cheat) => [
    cheat('pauseGasMetering()', 'Stops charging gas, in every frame.', ({ state }) => {
      state.isPaused = true
    }),
    cheat('resumeGasMetering()', 'Charges gas again after a pause.', ({ state }) => resume(state)),
    cheat('resetGasMetering()', 'Gives the calling frame all its gas back.', (context) => {
      resume(context.state)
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
