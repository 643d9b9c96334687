// A test that is not a contract uses cheatcodes at depth 0, and each of its calls is a transaction.

import type { Address, Call, Outcome } from '#evm'
import type { Family } from '../../define.ts'
import type { Dispatcher } from '../../dispatcher.ts'
import { expectCall } from './expect-call.ts'
import { expectCreate } from './expect-create.ts'
import { expectEmit } from './expect-emit.ts'
import { expectRevert } from './expect-revert.ts'
import { pranks } from './prank.ts'

const DUE_AT_THE_END: readonly Family[] = [expectCall, expectEmit, expectCreate]
const EXPECTATIONS: readonly Family[] = [expectRevert, ...DUE_AT_THE_END]
const FOR_NEXT_CALL: readonly Family[] = [...EXPECTATIONS, pranks]
const END_OF_TEST = { depth: 0, isCheat: false, isCreation: false } as Call
const SUCCESS = { status: 'success' } as Outcome

function isWaiting(dispatcher: Dispatcher, family: Family): boolean {
  if (family !== pranks) return family.isActive?.(dispatcher.stateOf(family)) === true
  return dispatcher.stateOf(pranks)[0]?.isSingle === true
}

/** Makes a prank cover the next transaction, whichever account sends it. */
export function aimPrankAt(dispatcher: Dispatcher, sender: Address): void {
  if (!dispatcher.stateOf(pranks)[0]) return
  dispatcher.update(pranks, (state) => {
    state[0] &&= { ...state[0], prankster: sender }
  })
}

/** The names of the expectations, and of a single prank, that wait for a call. */
export function waitingCheats(dispatcher: Dispatcher): string[] {
  const names: string[] = []
  for (const family of FOR_NEXT_CALL) if (isWaiting(dispatcher, family)) names.push(family.name)
  return names
}

export function isExpecting(dispatcher: Dispatcher): boolean {
  return DUE_AT_THE_END.some((family) => isWaiting(dispatcher, family))
}

/** Returns whether there were any. */
export function dropExpectations(dispatcher: Dispatcher): boolean {
  const waiting = EXPECTATIONS.filter((family) => isWaiting(dispatcher, family))
  for (const family of waiting) dispatcher.reset(family)
  return waiting.length > 0
}

export function dropWaitingCheats(dispatcher: Dispatcher): void {
  dropExpectations(dispatcher)
  if (isWaiting(dispatcher, pranks)) dispatcher.reset(pranks)
}

/**
 * The message, as revert data, of an expectation that a call has not met. A transaction uses up
 * those that wait for the end of a test, also when it reverts or is a creation.
 */
export function judgeCall(
  dispatcher: Dispatcher,
  call: Call,
  { status, output, replacedBy }: Outcome,
): Uint8Array | undefined {
  const isUnmet = status !== 'success' && EXPECTATIONS.some(({ name }) => name === replacedBy)
  let message = isUnmet ? output : undefined
  if (call.depth > 0 || call.isCheat) return message
  for (const family of DUE_AT_THE_END.filter((family) => isWaiting(dispatcher, family))) {
    message ??= family.exit?.(dispatcher.contextOf(family, call), END_OF_TEST, SUCCESS)?.output
    dispatcher.reset(family)
  }
  return message
}
