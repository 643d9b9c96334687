import { type Address, andFinally, type MaybePromise } from '../../../../evm/src/index.ts'
import type { Dispatcher } from '../../dispatcher.ts'
import { expectCall } from './expect-call.ts'
import { pranks } from './prank.ts'

/**
 * Runs a transaction as the next call of a test that is not a contract, and so uses cheatcodes at
 * depth 0. Its prank covers whichever account sends, and its expected calls are due at once.
 */
export function callFromOutside<Result>(
  dispatcher: Dispatcher,
  sender: Address,
  transact: () => MaybePromise<Result>,
): MaybePromise<Result> {
  dispatcher.update(pranks, (state) => {
    state[0] &&= { ...state[0], prankster: sender }
  })
  return andFinally(transact, () => dispatcher.update(expectCall, (state) => state.clear()))
}
