import type { Address, SlotState, World } from '#evm'

export function readSlotState(world: World, address: Address, slot: bigint): SlotState {
  return {
    value: world.storage(address, slot),
    original: world.originalStorage(address, slot),
    isWarm: world.isSlotWarm(address, slot),
  }
}

/** Writes a slot as SSTORE would, and so warms it. */
export function storeSlot(world: World, address: Address, slot: bigint, value: bigint): void {
  world.warm(address)
  world.warmSlot(address, slot)
  world.setStorage(address, slot, value)
}
