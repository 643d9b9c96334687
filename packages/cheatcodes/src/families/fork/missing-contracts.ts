import { type Address, checksumAddress, type Forks } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes, type HookContext } from '../../define.ts'
import { revertWith } from '../evm/calls.ts'
import { labelOf } from '../utility/labels.ts'

interface State {
  hasSeveralForks: boolean
  /** The target of the last call, if it had no code. */
  missing: { readonly address: Address; readonly isPersistent: boolean } | undefined
}

function explain(
  context: HookContext<State>,
  forks: Forks,
  { address, isPersistent }: NonNullable<State['missing']>,
): string {
  const hasIt = (id: number): boolean => id !== forks.activeId && forks.hasCode(id, address)
  const holders = Array.from({ length: forks.count }, (_, id) => id).filter(hasIt)
  const subject = `Contract ${labelOf(context, address) ?? checksumAddress(address)} does not exist`
  if (holders.length > 0) {
    return `${subject} on active fork with id \`${forks.activeId}\`\n        But exists on non active forks: \`[${holders.join(', ')}]\``
  }
  return isPersistent
    ? subject
    : `${subject} and is not marked as persistent, see \`vm.makePersistent()\``
}

/** Explains the bare revert that follows a call to a contract which only another fork has. */
export const missingContracts = defineCheatcodes({
  name: 'missingContracts',
  address: VM_ADDRESS,
  state: (): State => ({ hasSeveralForks: false, missing: undefined }),
  isActive: (state) => state.hasSeveralForks,
  exit(context, call, outcome) {
    const { state, world, evm } = context
    if (call.isCheat || call.isCreation || evm.forks?.activeId === undefined) return undefined
    if (outcome.isFinal || evm.forks.count === 1) return undefined
    const { missing } = state
    const { target = call.target } = world.transaction
    const isMissing =
      outcome.status === 'success' &&
      call.target !== target &&
      !evm.forks.isReplaying &&
      world.code(call.codeAddress).length === 0 &&
      !evm.isPrecompile(call.codeAddress) &&
      world.code(call.target).length === 0 &&
      !evm.forks.hasCode(evm.forks.activeId, call.target)
    state.missing = isMissing
      ? { address: call.target, isPersistent: evm.forks.isPersistent(call.target) }
      : undefined
    return missing && outcome.status === 'revert' && !outcome.replacedBy
      ? revertWith(explain(context, evm.forks, missing))
      : undefined
  },
})
