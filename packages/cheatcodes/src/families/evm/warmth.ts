import type { Address, World } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'
import { readSlotState } from './slot-state.ts'

function setWarmth(world: World, target: Address, slot: bigint, isWarm: boolean): void {
  world.setSlotState(target, slot, { ...readSlotState(world, target, slot), isWarm })
}

function setWarmthIfUsed(world: World, target: Address, slot: bigint, isWarm: boolean): void {
  if (world.accessedSlots(target).includes(slot)) setWarmth(world, target, slot, isWarm)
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
        world.untouch(target)
        for (const slot of world.accessedSlots(target)) setWarmth(world, target, slot, false)
      },
    ),
    cheat(
      'coolSlot(address target, bytes32 slot)',
      'Makes a slot cold.',
      ({ world }, [target, slot]) => setWarmthIfUsed(world, target, BigInt(slot), false),
    ),
    cheat(
      'warmSlot(address target, bytes32 slot)',
      'Makes a slot warm again. As in forge, one that this transaction has not used stays cold.',
      ({ world }, [target, slot]) => setWarmthIfUsed(world, target, BigInt(slot), true),
    ),
  ],
})
