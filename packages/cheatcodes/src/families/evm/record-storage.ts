import { type Address, type Hex, toWordHex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'
import { Trail } from '../../state/trail.ts'

interface State {
  isRecording: boolean
  readonly slots: Map<Address, { reads: Trail<bigint>; writes: Trail<bigint> }>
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
        const slots = state.slots.get(target)
        const hexOf = (trail?: Trail<bigint>): Hex[] => trail?.toArray().map(toWordHex) ?? []
        return [hexOf(slots?.reads), hexOf(slots?.writes)]
      },
    ),
  ],
  isActive: (state) => state.isRecording,
  storage({ state }, { address, slot, newValue }) {
    let slots = state.slots.get(address)
    if (!slots) {
      slots = { reads: new Trail(), writes: new Trail() }
      state.slots.set(address, slots)
    }
    slots.reads.push(slot)
    if (newValue !== undefined) slots.writes.push(slot)
  },
})
