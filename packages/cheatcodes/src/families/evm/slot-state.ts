import type { Address, World } from '../../../../evm/src/index.ts'

/** A slot with all that the price of using it depends on. */
export interface SlotState {
  readonly value: bigint
  readonly original: bigint
  readonly isWarm: boolean
}

export function readSlotState(world: World, address: Address, slot: bigint): SlotState {
  return {
    value: world.storage(address, slot),
    original: world.originalStorage(address, slot),
    isWarm: world.isSlotWarm(address, slot),
  }
}

export function writeSlotState(
  world: World,
  address: Address,
  slot: bigint,
  state: SlotState,
): void {
  // Warming a cold slot takes what it then holds as its original value.
  world.coolSlot(address, slot)
  world.setStorage(address, slot, state.original)
  world.warmSlot(address, slot)
  world.setStorage(address, slot, state.value)
  if (!state.isWarm) world.coolSlot(address, slot)
}

/** Writes a slot as SSTORE would, and so warms it. */
export function storeSlot(world: World, address: Address, slot: bigint, value: bigint): void {
  world.warm(address)
  world.warmSlot(address, slot)
  world.setStorage(address, slot, value)
}
