import { type CheatedFees, type Machine, showFees } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes, type HookContext } from '../../define.ts'

interface State {
  /** By the id of the fork. It is replaced and never changed, so that snapshots can share it. */
  byFork: Readonly<Record<number | 'local', CheatedFees | undefined>>
}

/** What `fee`, `txGasPrice` and `blobhashes` have set, under the rule `keepsCheatedFees`. */
export const cheatedFees = defineCheatcodes({
  name: 'cheatedFees',
  address: VM_ADDRESS,
  state: (): State => ({ byFork: Object.freeze({ local: undefined }) }),
})

export function feesInForce({ byFork }: Readonly<State>, { forks }: Machine): CheatedFees {
  return byFork[forks?.activeId ?? 'local'] ?? {}
}

export function cheatFees(context: HookContext<unknown>, fees: CheatedFees): void {
  const { evm, settings, stateOf } = context
  showFees(evm.world, fees)
  if (!settings.rules.keepsCheatedFees) return
  const state = stateOf(cheatedFees)
  const kept = { ...feesInForce(state, evm), ...fees }
  state.byFork = Object.freeze({ ...state.byFork, [evm.forks?.activeId ?? 'local']: kept })
}

/** Comes after a fork has replaced the block values. */
export function showCheatedFees({ evm, stateOf }: HookContext<unknown>): void {
  showFees(evm.world, feesInForce(stateOf(cheatedFees), evm))
}

/** For a state snapshot. The function that it returns brings the fees back. */
export function saveFees({
  world,
  stateOf,
}: HookContext<unknown>): (context: HookContext<unknown>) => void {
  const { byFork } = stateOf(cheatedFees)
  const { gasPrice, blobHashes } = world.transaction
  return (later) => {
    later.stateOf(cheatedFees).byFork = byFork
    showFees(later.world, { gasPrice, blobHashes })
  }
}
