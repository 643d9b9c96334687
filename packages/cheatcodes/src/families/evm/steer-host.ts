import type { Address, Machine } from '#evm'
import type { Dispatcher } from '../../dispatcher.ts'
import { arbitraryStorage } from './arbitrary-storage.ts'
import { broadcasts } from './broadcast.ts'
import { prankAt, pranks } from './prank.ts'

/** The factory that a CREATE2 at this depth must go through, since a transaction has no salt. */
function create2FactoryAt(dispatcher: Dispatcher, depth: number): Address | undefined {
  const { alwaysUsesCreate2Factory, create2Deployer } = dispatcher.settings
  const broadcast = dispatcher.stateOf(broadcasts).active
  if (!broadcast && !alwaysUsesCreate2Factory) return undefined
  const sender = prankAt(dispatcher.stateOf(pranks), depth) ?? broadcast
  return depth === (sender?.depth ?? 1) ? create2Deployer : undefined
}

/** Answers what the EVM must know of cheatcode state outside any hook. */
export function steerHost(host: Machine, dispatcher: Dispatcher): void {
  host.create2Factory = (depth) => create2FactoryAt(dispatcher, depth)
  // A cold slot that holds zero would pass for untouched, and get an arbitrary value.
  host.staysWarm = (address) => dispatcher.stateOf(arbitraryStorage).accounts.has(address)
}
