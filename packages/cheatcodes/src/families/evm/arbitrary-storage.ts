import type { Address } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes, type HookContext } from '../../define.ts'
import { drawWord } from '../utility/random.ts'
import { readSlotState, storeSlot } from './slot-state.ts'

interface ArbitraryAccount {
  readonly overwrites: boolean
  /** The values made up so far, which copies of the account share. */
  readonly values: Map<bigint, bigint>
}

export interface ArbitraryStorage {
  readonly accounts: Map<Address, ArbitraryAccount>
  /** For each copy, the account that it was copied from. */
  readonly sources: Map<Address, Address>
  /** For each of both, the slots that `store` has written. */
  readonly stored: Map<Address, Set<bigint>>
}

/** Makes up a value for a slot, if its account has arbitrary storage or is a copy of one. */
export function fillArbitrarySlot(
  context: HookContext<unknown>,
  { accounts, sources, stored }: ArbitraryStorage,
  address: Address,
  slot: bigint,
): void {
  const source = accounts.has(address) ? address : sources.get(address)
  const values = source && accounts.get(source)?.values
  if (!source || !values || stored.get(address)?.has(slot)) return
  if (source === address && values.has(slot) && context.settings.rules.settlesArbitrarySlots) {
    storeSlot(context.world, address, slot, values.get(slot) as bigint)
    return
  }
  // Forge draws a word even when it has no use for it, which the values after it depend on.
  const drawn = drawWord(context)
  if (source === address || !values.has(slot)) {
    values.set(slot, drawn)
    storeSlot(context.world, source, slot, drawn)
  }
  storeSlot(context.world, address, slot, values.get(slot) ?? drawn)
}

/** Keeps a slot that `store` has written from getting an arbitrary value. */
export function settleSlot(
  { stateOf }: HookContext<unknown>,
  address: Address,
  slot: bigint,
): void {
  stateOf(arbitraryStorage).stored.get(address)?.add(slot)
}

function mark(
  { state }: CheatContext<ArbitraryStorage>,
  target: Address,
  overwrites: boolean,
): void {
  state.accounts.set(target, { overwrites, values: new Map() })
  state.stored.set(target, new Set())
}

/** Like forge, it replaces only the slots that this transaction has used, of either account. */
function copyStorage(
  { state, world }: CheatContext<ArbitraryStorage>,
  from: Address,
  to: Address,
): void {
  if (state.accounts.has(to)) throw new CheatError('target address cannot have arbitrary storage')
  world.warm(from)
  world.warm(to)
  const copied = world
    .accessedSlots(from)
    .map((slot) => ({ slot, ...readSlotState(world, from, slot) }))
  for (const slot of world.accessedSlots(to)) world.setSlotState(to, slot, undefined)
  for (const { slot, ...content } of copied) world.setSlotState(to, slot, content)
  if (!state.accounts.has(from)) return
  state.sources.set(to, from)
  state.stored.set(to, new Set(state.stored.get(from)))
}

export const arbitraryStorage = defineCheatcodes({
  name: 'arbitraryStorage',
  address: VM_ADDRESS,
  state: (): ArbitraryStorage => ({ accounts: new Map(), sources: new Map(), stored: new Map() }),
  cheats: (cheat) => [
    cheat(
      'setArbitraryStorage(address target)',
      'Gives each untouched slot of an account a random value when it is first read.',
      (context, [target]) => mark(context, target, false),
    ),
    cheat(
      'setArbitraryStorage(address target, bool overwrite)',
      'Gives slots a random value when first read, with `overwrite` even those that were set.',
      (context, [target, overwrites]) => mark(context, target, overwrites),
    ),
    cheat(
      'copyStorage(address from, address to)',
      'Copies the storage that this transaction has used from one account to another.',
      (context, [from, to]) => copyStorage(context, from, to),
      { needsInterceptor: false },
    ),
  ],
  isActive: (state) => state.accounts.size > 0,
  storage(context, { address, slot, value, newValue }) {
    if (newValue !== undefined) return
    const { state, world } = context
    if (state.stored.get(address)?.has(slot)) return
    const account = state.accounts.get(address)
    const isUntouched = value === 0n && !world.isSlotWarm(address, slot)
    // Forge looks at the slot ahead of every SLOAD, so that all of them are charged as warm.
    world.warmSlot(address, slot)
    if (isUntouched || (account?.overwrites && !account.values.has(slot))) {
      fillArbitrarySlot(context, state, address, slot)
    }
  },
})
