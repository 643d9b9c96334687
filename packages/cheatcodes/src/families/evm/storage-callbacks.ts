import { andFinally, andThen, type Frame, type Host, type MaybePromise } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import type { Family } from '../../define.ts'
import type { Dispatcher } from '../../dispatcher.ts'
import { assumeNoRevert } from './assume.ts'
import { expectCall } from './expect-call.ts'
import { expectCreate } from './expect-create.ts'
import { expectEmit } from './expect-emit.ts'
import { expectRevert } from './expect-revert.ts'
import { gasSnapshots } from './gas-snapshots.ts'
import { mappingSlots } from './mapping-slots.ts'
import { mockCall } from './mock-call.ts'
import { mockFunction } from './mock-function.ts'
import { recordLogs } from './record-logs.ts'
import { recordStorage } from './record-storage.ts'
import { accessSteps, storageHooks } from './storage-hooks.ts'

/** A callback finds these as they are before any use, and what it does to them is dropped. */
const HIDDEN: readonly Family[] = [
  accessSteps,
  assumeNoRevert,
  expectCall,
  expectCreate,
  expectEmit,
  expectRevert,
  gasSnapshots,
  mappingSlots,
  mockCall,
  mockFunction,
  recordLogs,
  recordStorage,
  storageHooks,
]

/** Makes the callback that a storage hook has asked for, if any. It gives the data of a failure. */
export function runDueCallback(
  host: Host,
  dispatcher: Dispatcher,
  { gasLeft, depth }: Frame,
): MaybePromise<Uint8Array | undefined> {
  const { due } = dispatcher.stateOf(storageHooks)
  if (!due) return undefined
  dispatcher.update(storageHooks, (state) => {
    state.due = undefined
  })
  const restore = dispatcher.setAside(HIDDEN)
  const request = { ...due, caller: VM_ADDRESS, gasLimit: gasLeft, depth: depth + 1 }
  const ended = andFinally(() => host.callAside(request), restore)
  return andThen(ended, ({ status, output }) => (status === 'success' ? undefined : output))
}
