import { hasFailedAssertion, type Unmet, unmetExpectation } from '#cheatcodes'
import { andFinally, andThen, asBuffer, fromHex, type MaybePromise } from '#evm'
import { blame, EXPECTING } from './blame.ts'
import { CallRecorder, type RecordedCall } from './call-recorder.ts'
import { TraceDecoder } from './decoder.ts'
import { traceFlame } from './flame.ts'
import { describeMismatch } from './mismatch.ts'
import { isSameResult, type RecordedTransaction, replay, type Scene, unwatched } from './replay.ts'
import { traceStack } from './stack-trace.ts'
import type { Findings, TraceCall } from './types.ts'

/** What to find out about a transaction. */
interface Wishes {
  stack?: boolean
  tree?: boolean
  flame?: boolean
}

const WENT_ASTRAY = 'The test ended differently when it was replayed, so there is no trace.'

/** The cheatcode that set an expectation which the test's end found unmet. */
function findExpecter(
  unmet: Unmet | undefined,
  calls: readonly RecordedCall[],
  decoder: TraceDecoder,
): RecordedCall | undefined {
  const names = unmet ? EXPECTING[unmet.kind] : /^expect/
  const parts = unmet?.kind === 'call' ? [unmet.callee, unmet.data].map(fromHex) : []
  return calls.findLast(
    (call) =>
      call.isCheat &&
      names.test(decoder.functionName(call) ?? '') &&
      parts.every((part) => asBuffer(call.data).includes(asBuffer(part))),
  )
}

/** Runs transactions for real, and makes the call tree of the first. */
export async function traceLive<Result>(
  scene: Scene,
  run: () => MaybePromise<Result>,
): Promise<{ result: Result; tree?: TraceCall }> {
  const { calls, stop } = new CallRecorder(scene.chain)
  const result = await andFinally(run, stop)
  return { result, tree: calls[0] && new TraceDecoder(scene, calls).decodeCall(calls[0]) }
}

/**
 * Replays a transaction as often as it takes, and waits only if the chain or the compiler does. The
 * chain is left in no useful state.
 */
export function examine(transaction: RecordedTransaction, wishes: Wishes): MaybePromise<Findings> {
  const { chain, cheats, result } = transaction
  return unwatched(chain, () => {
    let flagRaiser: RecordedCall | undefined
    const { calls, stop } = new CallRecorder(chain, (call): undefined => {
      if (call.isCheat && !flagRaiser && hasFailedAssertion(cheats, chain.world)) flagRaiser = call
    })
    return andThen(replay(transaction, stop), (replayed): MaybePromise<Findings> => {
      const [root] = calls
      if (!root || !isSameResult(result, replayed)) {
        return { stackTrace: { frames: [], note: WENT_ASTRAY } }
      }
      const decoder = new TraceDecoder(transaction, calls)
      const found: Findings = wishes.tree ? { tree: decoder.decodeCall(root) } : {}
      return andThen(wishes.flame ? traceFlame(transaction, decoder) : undefined, (flame) => {
        if (flame) found.flame = flame
        if (!wishes.stack) return found
        const locating = locate(transaction, calls, decoder, flagRaiser)
        return andThen(locating, (located) => ({ ...found, ...located }))
      })
    })
  })
}

function locate(
  transaction: RecordedTransaction,
  calls: readonly RecordedCall[],
  decoder: TraceDecoder,
  flagRaiser: RecordedCall | undefined,
): MaybePromise<Findings> {
  const root = calls[0] as RecordedCall
  const unmet = unmetExpectation(transaction.cheats)
  const culprit = root.judged.replacedBy ? findExpecter(unmet, calls, decoder) : flagRaiser
  const mismatch = unmet && describeMismatch(unmet, calls, decoder, culprit)
  return andThen(blame(transaction, root, culprit), (blamed) => {
    // An expectation may have failed inside a `try`, long before something else ended the transaction.
    const isAtFault = ({ judged }: RecordedCall): boolean => judged.replacedBy !== undefined
    const forbidsLog = unmet?.kind === 'emit' && unmet.count === 0
    const found = mismatch && (blamed.calls.some(isAtFault) || forbidsLog) ? { mismatch } : {}
    return andThen(traceStack(transaction, blamed, decoder), (stackTrace) => ({
      ...found,
      stackTrace,
    }))
  })
}
