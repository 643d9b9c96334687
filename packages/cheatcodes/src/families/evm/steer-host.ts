import type { Address, Host } from '#evm'
import type { Dispatcher } from '../../dispatcher.ts'
import { arbitraryStorage } from './arbitrary-storage.ts'
import { broadcasts } from './broadcast.ts'
import { cheatedFees, feesInForce } from './cheated-fees.ts'
import { prankAt, pranks } from './prank.ts'
import { runDueCallback } from './storage-callbacks.ts'

/** The factory that a CREATE2 at this depth must go through, since a transaction has no salt. */
function create2FactoryAt(dispatcher: Dispatcher, depth: number): Address | undefined {
  const { alwaysUsesCreate2Factory, create2Deployer } = dispatcher.settings
  const broadcast = dispatcher.stateOf(broadcasts).active
  if (!broadcast && !alwaysUsesCreate2Factory) return undefined
  const sender = prankAt(dispatcher.stateOf(pranks), depth) ?? broadcast
  return depth === (sender?.depth ?? 1) ? create2Deployer : undefined
}

/** Answers what the EVM must know of cheatcode state outside any hook. */
export function steerHost(host: Host, dispatcher: Dispatcher): void {
  host.create2Factory = (depth) => create2FactoryAt(dispatcher, depth)
  // A cold slot that holds zero would pass for untouched, and get an arbitrary value.
  host.staysWarm = () => [...dispatcher.stateOf(arbitraryStorage).accounts.keys()]
  host.inspectors.interlude = (frame) => runDueCallback(host, dispatcher, frame)
  if (dispatcher.settings.rules.keepsCheatedFees) {
    host.keepFees(() => feesInForce(dispatcher.stateOf(cheatedFees), host))
  }
}
