import { type Address, checksumAddress, type Forks, Opcode } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes, type HookContext } from '../../define.ts'
import { revertWith } from '../evm/calls.ts'
import { labelOf } from '../utility/labels.ts'

/** How things stood when an account with no code was called. */
interface Missing {
  readonly address: Address
  readonly isPersistent: boolean
  readonly activeId: number
  /** The other forks that have its code. */
  readonly holders: readonly number[]
}

interface State {
  hasSeveralForks: boolean
  /** The target of the last call, if it had no code. */
  missing: Missing | undefined
  /** The account whose frame is ending by another instruction than STOP, and so is not missing. */
  returning: Address | undefined
}

function survey(forks: Forks, activeId: number, address: Address): Missing {
  const hasIt = (id: number): boolean => id !== activeId && forks.hasCode(id, address)
  const holders = Array.from({ length: forks.count }, (_, id) => id).filter(hasIt)
  return Object.freeze({ address, isPersistent: forks.isPersistent(address), activeId, holders })
}

function explain(context: HookContext<State>, missing: Missing): string {
  const { address, isPersistent, activeId, holders } = missing
  const subject = `Contract ${labelOf(context, address) ?? checksumAddress(address)} does not exist`
  if (holders.length > 0) {
    return `${subject} on active fork with id \`${activeId}\`\n        But exists on non active forks: \`[${holders.join(', ')}]\``
  }
  return isPersistent
    ? subject
    : `${subject} and is not marked as persistent, see \`vm.makePersistent()\``
}

/** Explains the bare revert that follows a call to a contract which only another fork has. */
export const missingContracts = defineCheatcodes({
  name: 'missingContracts',
  address: VM_ADDRESS,
  state: (): State => ({ hasSeveralForks: false, missing: undefined, returning: undefined }),
  isActive: (state) => state.hasSeveralForks,
  ignoresCheatCalls: true,
  stepsOn: [Opcode.Return, Opcode.SelfDestruct],
  step({ state }, frame) {
    state.returning = frame.address
    return undefined
  },
  exit(context, call, outcome) {
    const { state, world, evm } = context
    const { missing, returning } = state
    state.returning = undefined
    if (call.isCreation || evm.forks?.activeId === undefined) return undefined
    if (outcome.isFinal || evm.forks.count === 1) return undefined
    const { target = call.target } = world.transaction
    const isMissing =
      outcome.status === 'success' &&
      outcome.output.length === 0 &&
      call.target !== returning &&
      !outcome.isAnswered &&
      call.target !== target &&
      !evm.forks.isReplaying &&
      world.code(call.target).length === 0 &&
      !evm.forks.hasCode(evm.forks.activeId, call.target)
    state.missing = isMissing ? survey(evm.forks, evm.forks.activeId, call.target) : undefined
    return missing && outcome.status === 'revert' && !outcome.replacedBy
      ? revertWith(explain(context, missing))
      : undefined
  },
})
