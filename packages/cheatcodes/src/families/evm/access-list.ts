import type { AccessListItem } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'

interface State {
  items: readonly AccessListItem[] | undefined
}

/** Only calls that run as transactions, under `isolate`, pay for the list and are warmed by it. */
export const accessList = defineCheatcodes({
  name: 'accessList',
  address: VM_ADDRESS,
  types: ['struct AccessListItem { address target; bytes32[] storageKeys; }'],
  state: (): State => ({ items: undefined }),
  cheats: (cheat) => [
    cheat(
      'accessList(AccessListItem[] access)',
      'Gives later calls an EIP-2930 access list. It takes effect under `isolate`.',
      ({ state }, [access]) => {
        state.items = Object.freeze(
          access.map(({ target, storageKeys }) => ({
            address: target,
            slots: storageKeys.map(BigInt),
          })),
        )
      },
    ),
    cheat('noAccessList()', 'Removes the access list from later calls.', ({ state }) => {
      state.items &&= []
    }),
  ],
  isActive: (state) => state.items !== undefined,
  enter({ state: { items }, world }) {
    if (items) world.transaction.accessList = items
  },
})
