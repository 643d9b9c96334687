import type { Hardfork, Machine, Snapshot, World } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { type CheatContext, type CheatOptions, defineCheatcodes } from '../../define.ts'
import type { Dispatcher } from '../../dispatcher.ts'
import { Trie } from '../../state/trie.ts'
import { FAILURE_SLOT } from '../utility/assertions.ts'
import { saveFees } from './cheated-fees.ts'
import { lendHardfork } from './hardfork.ts'

interface Saved {
  readonly snapshot: Snapshot
  readonly hardfork: Hardfork
  readonly isStrict: boolean
  readonly restoreFees: ReturnType<typeof saveFees> | undefined
}

interface State {
  /** By id. One that has been deleted is undefined. */
  snapshots: Trie<string, Saved | undefined>
  nextId: bigint
  /** Whether a restored snapshot has wiped the record of a failed assertion. */
  hasHiddenFailure: boolean
}

function isMarkedAsFailed(world: World): boolean {
  return world.storage(VM_ADDRESS, FAILURE_SLOT) !== 0n
}

function take(context: CheatContext<State>): bigint {
  const { state, world, settings, evm } = context
  const restoreFees = settings.rules.keepsCheatedFees ? saveFees(context) : undefined
  state.snapshots.set(
    String(state.nextId),
    Object.freeze({
      snapshot: world.snapshot(),
      hardfork: evm.hardfork,
      isStrict: evm.isStrict,
      restoreFees,
    }),
  )
  return state.nextId++
}

function restore(context: CheatContext<State>, id: bigint): boolean {
  const { state, world, call, evm } = context
  evm.forks?.own()
  const saved = state.snapshots.get(String(id))
  if (!saved) return false
  state.hasHiddenFailure ||= isMarkedAsFailed(world)
  saved.snapshot.restore(call.depth > 0)
  saved.restoreFees?.(context)
  lendHardfork(context, saved.hardfork)
  if (call.depth > 0) evm.isStrict = saved.isStrict
  return true
}

function remove({ snapshots }: State, id: bigint): boolean {
  if (!snapshots.get(String(id))) return false
  snapshots.set(String(id), undefined)
  return true
}

/** forge deletes none until the test has taken one or tried to restore one, or has used a fork. */
function mayDelete({ forks }: Machine): boolean {
  return !forks?.isBorrowed
}

const NAMINGS = [
  { take: 'snapshotState', revert: 'revertToState', remove: 'deleteStateSnapshot' },
  { take: 'snapshot', revert: 'revertTo', remove: 'deleteSnapshot' },
] as const
const [CURRENT] = NAMINGS

export const stateSnapshots = defineCheatcodes({
  name: 'stateSnapshots',
  address: VM_ADDRESS,
  state: (): State => ({ snapshots: new Trie(), nextId: 0n, hasHiddenFailure: false }),
  cheats: (cheat) =>
    NAMINGS.flatMap((names) => {
      const successor = (name: string): CheatOptions =>
        names === CURRENT ? {} : { replacedBy: name }
      return [
        cheat(
          `${names.take}() returns (uint256 snapshotId)`,
          'Saves the state and the block values.',
          take,
          successor(CURRENT.take),
        ),
        cheat(
          `${names.revert}(uint256 snapshotId) returns (bool success)`,
          'Goes back to a snapshot, which can be used again.',
          (context, [id]) => restore(context, id),
          successor(CURRENT.revert),
        ),
        cheat(
          `${names.revert}AndDelete(uint256 snapshotId) returns (bool success)`,
          'Goes back to a snapshot and deletes it.',
          (context, [id]) => restore(context, id) && remove(context.state, id),
          successor(`${CURRENT.revert}AndDelete`),
        ),
        cheat(
          `${names.remove}(uint256 snapshotId) returns (bool success)`,
          'Deletes a snapshot without going back to it.',
          ({ state, evm }, [id]) => mayDelete(evm) && remove(state, id),
          successor(CURRENT.remove),
        ),
        cheat(
          `${names.remove}s()`,
          'Deletes every snapshot.',
          ({ state, evm }) => void (mayDelete(evm) && state.snapshots.clear()),
          successor(`${CURRENT.remove}s`),
        ),
      ]
    }),
})

/** Whether an assertion has failed without reverting, or a user's hook has. Ask before rolling the test back. */
export function hasFailedAssertion(dispatcher: Dispatcher, world: World): boolean {
  if (dispatcher.fault) return true
  return dispatcher.stateOf(stateSnapshots).hasHiddenFailure || isMarkedAsFailed(world)
}
