import { type Hardfork, isAtLeast } from '../hardfork.ts'
import type { CallRequest } from '../machine.ts'
import { delegateOf } from '../state/code.ts'
import type { World } from '../world.ts'

/** Warms what a transaction starts with: its parties, the coinbase and its access list. */
export function warmAtStart(
  world: World,
  hardfork: Hardfork,
  { caller, target }: Pick<CallRequest, 'caller' | 'target'>,
): void {
  world.warm(caller)
  if (isAtLeast(hardfork, 'shanghai')) world.warm(world.block.coinbase)
  for (const { address, slots } of world.transaction.accessList) {
    world.warm(address)
    for (const slot of slots) world.warmSlot(address, slot)
  }
  if (!target) return
  world.warm(target)
  const delegate = delegateOf(world.code(target))
  if (delegate && isAtLeast(hardfork, 'prague')) world.warm(delegate)
}
