import type { Address, World } from '../../../../evm/src/index.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'
import { readSlotState, writeSlotState } from './slot-state.ts'

function warmAgain(world: World, target: Address, slot: bigint): void {
  if (!world.accessedSlots(target).includes(slot)) return
  writeSlotState(world, target, slot, { ...readSlotState(world, target, slot), isWarm: true })
}

/** Changes what later reads and writes of storage cost (EIP-2929). */
export const warmth = defineCheatcodes({
  name: 'warmth',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    cheat(
      'cool(address target)',
      'Makes every slot of an account cold. As in forge, the account itself stays warm.',
      ({ world }, [target]) => {
        for (const slot of world.accessedSlots(target)) world.coolSlot(target, slot)
      },
    ),
    cheat(
      'coolSlot(address target, bytes32 slot)',
      'Makes a slot cold.',
      ({ world }, [target, slot]) => world.coolSlot(target, BigInt(slot)),
    ),
    cheat(
      'warmSlot(address target, bytes32 slot)',
      'Makes a slot warm again. As in forge, one that this transaction has not used stays cold.',
      ({ world }, [target, slot]) => warmAgain(world, target, BigInt(slot)),
    ),
  ],
})
