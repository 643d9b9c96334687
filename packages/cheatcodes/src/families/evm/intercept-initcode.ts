import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'

export const interceptInitcode = defineCheatcodes({
  name: 'interceptInitcode',
  address: VM_ADDRESS,
  state: () => ({ isPending: false }),
  cheats: (cheat) => [
    cheat(
      'interceptInitcode()',
      'Makes the next creation revert, with its init code as the revert data.',
      ({ state }) => {
        if (state.isPending) throw new CheatError('vm.interceptInitcode() has already been called')
        state.isPending = true
      },
    ),
  ],
  isActive: (state) => state.isPending,
  watchedDepth: () => 0,
  enter({ state }, call) {
    if (!state.isPending || !call.isCreation) return undefined
    state.isPending = false
    return { status: 'revert', output: call.data }
  },
})
