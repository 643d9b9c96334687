import type { Mark, MaybePromise, TransactionResult } from '../../../evm/src/index.ts'
import type { Executor } from '../executor.ts'
import type { Verdict } from '../results.ts'
import type { Explanation, Trace } from './types.ts'

/** What to find out about a transaction. */
export interface Wishes {
  phase: Trace['phase']
  stack: boolean
  tree: boolean
  flame: boolean
}

/** forge's levels: the verbosity from which each call tree is shown. */
const TREE_LEVELS = {
  test: { failed: 3, passed: 4 },
  setUp: { failed: 4, passed: 5 },
}

function showsTree({ project }: Executor, phase: Trace['phase'], hasFailed: boolean): boolean {
  return project.config.verbosity >= TREE_LEVELS[phase][hasFailed ? 'failed' : 'passed']
}

/**
 * Replays the executor's last transaction, if it failed or a flag asks for its trace. `start` is a
 * mark made just before it. The chain is left in no useful state, so read all else first.
 */
export async function explain(
  executor: Executor,
  start: Mark,
  result: TransactionResult,
  { phase = 'test', hasFailed }: { phase?: Trace['phase']; hasFailed?: boolean } = {},
): Promise<Explanation> {
  const stack = hasFailed ?? !(await executor.hasPassed(result))
  const tree = showsTree(executor, 'test', stack)
  const flame = executor.settings.drawsFlames === true && phase === 'test'
  if (!stack && !tree && !flame) return {}
  if (stack) executor.onFailure()
  const { examine } = await import('./examine.ts')
  return examine(executor, start, result, { phase, stack, tree, flame })
}

/** Traces `setUp` as it runs, if any test may have to show it: its state is needed afterwards. */
export async function traceSetUp(
  executor: Executor,
  run: () => MaybePromise<TransactionResult>,
): Promise<{ result: TransactionResult; trace?: Trace }> {
  if (!showsTree(executor, 'setUp', true)) return { result: await run() }
  const { traceLive } = await import('./examine.ts')
  return traceLive(executor, 'setUp', run)
}

/** Traces a transaction on the way to a failing one as it runs, if the verbosity asks for that. */
export async function traceAlong<Result>(
  executor: Executor,
  run: () => MaybePromise<Result>,
): Promise<{ result: Result; trace?: Trace }> {
  if (!showsTree(executor, 'test', true)) return { result: await run() }
  const { traceLive } = await import('./examine.ts')
  return traceLive(executor, 'test', run)
}

/** Puts the trace of `setUp` before those of a test, if the verbosity asks for it. */
export function withSetUpTrace(executor: Executor, verdict: Verdict, trace?: Trace): Verdict {
  if (!trace || !showsTree(executor, 'setUp', verdict.status === 'Failure')) return verdict
  return { ...verdict, traces: [trace, ...(verdict.traces ?? [])] }
}
