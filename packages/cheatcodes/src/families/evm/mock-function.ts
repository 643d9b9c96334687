import { type Address, type Hex, toHex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'
import { Trie } from '../../state/trie.ts'

export const mockFunction = defineCheatcodes({
  name: 'mockFunction',
  address: VM_ADDRESS,
  state: () => new Trie<Address, Trie<Hex, Address>>(),
  cheats: (cheat) => [
    cheat(
      'mockFunction(address callee, address target, bytes data)',
      'Runs the code of `target` for calls to `callee` with exactly this calldata or this selector.',
      ({ state, evm }, [callee, target, data]) => {
        evm.watchCallsTo(callee)
        state.open(callee).set(data, target)
      },
    ),
  ],
  isActive: (state) => state.size > 0,
  watchedDepth: () => 0,
  enter({ state, world }, call) {
    const targets = call.isCreation ? undefined : state.get(call.codeAddress)
    if (!targets) return
    const target = targets.get(toHex(call.data)) ?? targets.get(toHex(call.data.subarray(0, 4)))
    if (!target) return
    world.warm(target)
    call.codeAddress = target
    // forge takes the target's code as it is.
    call.ignoresDelegation = true
  },
})
