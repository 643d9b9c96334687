import type { Address } from '../../../../evm/src/index.ts'
import type { Dispatcher } from '../../dispatcher.ts'
import { broadcasts } from './broadcast.ts'
import { prankAt, pranks } from './prank.ts'

/** The factory that a CREATE2 at this depth must go through, since a transaction has no salt. */
export function create2FactoryAt(dispatcher: Dispatcher, depth: number): Address | undefined {
  const { alwaysUsesCreate2Factory, create2Deployer } = dispatcher.settings
  const broadcast = dispatcher.stateOf(broadcasts).active
  if (!broadcast && !alwaysUsesCreate2Factory) return undefined
  const sender = prankAt(dispatcher.stateOf(pranks), depth) ?? broadcast
  return depth === (sender?.depth ?? 1) ? create2Deployer : undefined
}
