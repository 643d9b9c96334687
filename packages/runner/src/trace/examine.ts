import { hasFailedAssertion, type Unmet, unmetExpectation } from '../../../cheatcodes/src/index.ts'
import {
  andFinally,
  asBuffer,
  fromHex,
  type Mark,
  type MaybePromise,
  type TransactionResult,
} from '../../../evm/src/index.ts'
import type { Executor } from '../executor.ts'
import { blame, EXPECTING } from './blame.ts'
import { CallRecorder, type RecordedCall } from './call-recorder.ts'
import { TraceDecoder } from './decoder.ts'
import type { Wishes } from './explain.ts'
import { traceFlame } from './flame.ts'
import { describeMismatch } from './mismatch.ts'
import { isSameResult, replay, unwatched } from './replay.ts'
import { traceStack } from './stack-trace.ts'
import type { Explanation, Trace } from './types.ts'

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

/** Replays the last transaction as often as it takes to find what is wished for. */
export function examine(...args: Parameters<typeof investigate>): Promise<Explanation> {
  return unwatched(args[0], () => investigate(...args))
}

/** Runs a transaction for real, and makes its call tree. */
export async function traceLive<Result>(
  executor: Executor,
  phase: Trace['phase'],
  run: () => MaybePromise<Result>,
): Promise<{ result: Result; trace?: Trace }> {
  const { calls, stop } = new CallRecorder(executor.chain)
  const result = await andFinally(run, stop)
  const root = calls[0] && new TraceDecoder(executor, calls).decodeCall(calls[0])
  return { result, trace: root && { phase, root } }
}

async function investigate(
  executor: Executor,
  start: Mark,
  result: TransactionResult,
  wishes: Wishes,
): Promise<Explanation> {
  const { chain, cheats } = executor
  let flagRaiser: RecordedCall | undefined
  const recorder = new CallRecorder(chain, (call) => {
    if (call.isCheat && !flagRaiser && hasFailedAssertion(cheats, chain.world)) flagRaiser = call
    return undefined
  })
  const replayed = await replay(executor, start).finally(recorder.stop)
  const { calls } = recorder
  const [root] = calls
  if (!root || !isSameResult(result, replayed)) {
    return { stackTrace: { frames: [], note: WENT_ASTRAY } }
  }

  const decoder = new TraceDecoder(executor, calls)
  const found: Explanation = {}
  if (wishes.tree) found.traces = [{ phase: wishes.phase, root: decoder.decodeCall(root) }]
  if (wishes.flame) found.flame = await traceFlame(executor, start, decoder)
  if (!wishes.stack) return found

  const unmet = unmetExpectation(cheats)
  const culprit = root.judged.replacedBy ? findExpecter(unmet, calls, decoder) : flagRaiser
  const blamed = blame(root, culprit)
  // An expectation may have failed inside a `try`, long before something else ended the test.
  const isAtFault = ({ judged }: RecordedCall): boolean => judged.replacedBy !== undefined
  const forbidsLog = unmet?.kind === 'emit' && unmet.count === 0
  if (unmet && (blamed.calls.some(isAtFault) || forbidsLog)) {
    found.mismatch = describeMismatch(unmet, executor, calls, decoder, culprit)
  }
  found.stackTrace = await traceStack(executor, start, blamed, decoder)
  return found
}
