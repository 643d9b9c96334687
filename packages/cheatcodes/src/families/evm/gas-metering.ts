import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'

export const gasMetering = defineCheatcodes({
  name: 'gasMetering',
  address: VM_ADDRESS,
  needsInterceptor: true,
  cheats: (cheat) => [
    cheat('pauseGasMetering()', 'Stops charging gas, in every frame.', ({ evm }) => {
      evm.isGasPaused = true
    }),
    cheat('resumeGasMetering()', 'Charges gas again after a pause.', ({ evm }) => {
      evm.isGasPaused = false
    }),
    cheat('resetGasMetering()', 'Gives the calling frame all its gas back.', ({ evm, call }) => {
      evm.isGasPaused = false
      const { frame } = evm
      if (!frame) return
      // What this call was given returns to the frame when it ends.
      frame.gasLeft = frame.gasLimit - call.gasLimit
      frame.gasRefund = 0n
    }),
  ],
})
