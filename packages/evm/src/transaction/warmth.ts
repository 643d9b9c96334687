import type { Address } from '../bytes.ts'
import { type Hardfork, isAtLeast } from '../hardfork.ts'
import type { CallRequest } from '../machine.ts'
import { delegateOf } from '../state/code.ts'
import type { World } from '../world.ts'
import type { Transaction } from './rules.ts'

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

/** Reads all that a transaction touches before its code runs, so that a StateMiss comes first. */
export function readParties(
  world: World,
  request: Pick<Transaction, 'caller' | 'target' | 'accessList' | 'authorizations'>,
): void {
  const { caller, target, accessList = world.transaction.accessList, authorizations = [] } = request
  const authorized = authorizations.flatMap(({ authority, address }) => [authority, address])
  for (const address of [caller, world.block.coinbase, ...authorized]) {
    if (address) world.nonce(address)
  }
  for (const { address, slots } of accessList) {
    world.nonce(address)
    for (const slot of slots) world.storage(address, slot)
  }
  if (target) readCallee(world, target)
}

/** Reads an account that is about to be called, and the one whose code it may run (EIP-7702). */
export function readCallee(world: World, address: Address): void {
  const delegate = delegateOf(world.code(address))
  if (delegate) world.code(delegate)
}
