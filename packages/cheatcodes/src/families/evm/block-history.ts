// The history contract of EIP-2935. forge stores up to 8,191 hashes at each `roll`. Here a hash is
// stored when it is asked for, which gives the same answer and spares a fork from fetching the rest.

import { type Address, equalBytes, fromHex, isAtLeast, type Machine, toBigInt } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes, type HookContext } from '../../define.ts'
import type { Dispatcher } from '../../dispatcher.ts'
import { readSlotState } from './slot-state.ts'

export const HISTORY_ADDRESS: Address = '0x0000f90827f1c53a10cb7a02335b175320002935'
const HISTORY_CODE = fromHex(
  '0x3373fffffffffffffffffffffffffffffffffffffffe14604657602036036042575f35600143038111604257611fff81430311604257611fff9006545f5260205ff35b5f5ffd5b5f35611fff60014303065500',
)
const WINDOW = 8191n

interface State {
  /** Whether the stored hashes may be behind the block values. */
  isStale: boolean
  /** The slots that `store` has written since the last `roll` or `setBlockhash`. */
  readonly stored: Set<bigint>
}

function isInstalled({ world }: Machine): boolean {
  return equalBytes(world.code(HISTORY_ADDRESS), HISTORY_CODE)
}

/** Gives a chain that is no fork the contract, with the hashes before its first block. */
export function installBlockHistory(evm: Machine): void {
  const { world } = evm
  if (evm.forks?.activeId !== undefined || !isAtLeast(evm.hardfork, 'prague')) return
  world.setCode(HISTORY_ADDRESS, HISTORY_CODE)
  const { number } = world.block
  for (let past = number > WINDOW ? number - WINDOW : 0n; past < number; past++) {
    world.setStorage(HISTORY_ADDRESS, past % WINDOW, world.blockHash(past))
  }
}

/** For a chain that mines blocks. The contract answers for all of them, and mining stores nothing. */
export function serveBlockHistory(evm: Machine, dispatcher: Dispatcher): void {
  if (!isAtLeast(evm.hardfork, 'prague')) return
  if (evm.forks?.activeId === undefined) evm.world.setCode(HISTORY_ADDRESS, HISTORY_CODE)
  evm.watchCallsTo(HISTORY_ADDRESS)
  dispatcher.update(blockHistory, (state) => {
    state.isStale = true
  })
}

/** Comes after a change to the block number or to a block's hash. */
export function outdateHistory({ evm, settings, stateOf }: HookContext<unknown>): void {
  if (!settings.rules.hasBlockHistory || !isAtLeast(evm.hardfork, 'prague')) return
  evm.watchCallsTo(HISTORY_ADDRESS)
  stateOf(blockHistory).isStale = true
  stateOf(blockHistory).stored.clear()
}

/** Brings one slot of the contract up to date, and leaves its warmth as it is. */
export function refreshHistorySlot(
  { evm, world, block, stateOf }: HookContext<unknown>,
  slot: bigint,
): void {
  const { isStale, stored } = stateOf(blockHistory)
  if (!isStale || stored.has(slot) || slot >= WINDOW || slot >= block.number) return
  const number = block.number - 1n - ((block.number - 1n - slot) % WINDOW)
  if (!isInstalled(evm)) return
  const value = world.blockHash(number)
  world.setSlotState(HISTORY_ADDRESS, slot, {
    ...readSlotState(world, HISTORY_ADDRESS, slot),
    value,
  })
}

/** Comes before `etch` puts other code there, which starts with empty storage. */
export function clearHistory({ evm, world }: HookContext<unknown>, code: Uint8Array): void {
  if (!isInstalled(evm) || equalBytes(code, HISTORY_CODE)) return
  if (evm.forks?.activeId !== undefined) return
  for (let slot = 0n; slot < WINDOW; slot++) world.setStorage(HISTORY_ADDRESS, slot, 0n)
}

export const blockHistory = defineCheatcodes({
  name: 'blockHistory',
  address: VM_ADDRESS,
  state: (): State => ({ isStale: false, stored: new Set() }),
  isActive: (state) => state.isStale,
  watchedDepth: () => 0,
  enter(context, call) {
    if (call.isCreation || call.codeAddress !== HISTORY_ADDRESS || call.data.length !== 32) return
    refreshHistorySlot(context, toBigInt(call.data) % WINDOW)
  },
})
