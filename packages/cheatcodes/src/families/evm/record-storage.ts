import { type Address, toWordHex } from '../../../../evm/src/index.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'

interface State {
  isRecording: boolean
  readonly slots: Map<Address, { reads: bigint[]; writes: bigint[] }>
}

export const recordStorage = defineCheatcodes({
  name: 'recordStorage',
  address: VM_ADDRESS,
  state: (): State => ({ isRecording: false, slots: new Map() }),
  cheats: (cheat) => [
    cheat('record()', 'Starts a new recording of storage reads and writes.', ({ state }) => {
      state.isRecording = true
      state.slots.clear()
    }),
    cheat('stopRecord()', 'Stops recording storage, and keeps what was recorded.', ({ state }) => {
      state.isRecording = false
    }),
    cheat(
      'accesses(address target) view returns (bytes32[] readSlots, bytes32[] writeSlots)',
      'Lists the recorded slots of an account. A write also counts as a read.',
      ({ state }, [target]) => {
        const { reads = [], writes = [] } = state.slots.get(target) ?? {}
        return [reads.map(toWordHex), writes.map(toWordHex)]
      },
    ),
  ],
  isActive: (state) => state.isRecording,
  storage({ state }, { address, slot, newValue }) {
    const slots = state.slots.get(address) ?? { reads: [], writes: [] }
    state.slots.set(address, slots)
    slots.reads.push(slot)
    if (newValue !== undefined) slots.writes.push(slot)
  },
})
