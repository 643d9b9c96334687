import { examine, type Scene, type Send, traceLive } from '#analysis'
import type { Mark, MaybePromise, TransactionResult, UnsignedRequest } from '#evm'
import { usersStack } from '#project'
import {
  type Explanation,
  isInspectorFailure,
  type Trace,
  type Verdict,
} from '../results/results.ts'
import type { Executor } from './executor.ts'

/** forge's levels: the verbosity from which each call tree is shown. */
const TREE_LEVELS = {
  test: { failed: 3, passed: 4 },
  setUp: { failed: 4, passed: 5 },
}

export function sceneOf({ chain, cheats, project: { build, config } }: Executor): Scene {
  return { chain, cheats, build, config }
}

/** Each replay has the whole timeout to itself. */
export function senderOf({ chain, pacer }: Executor, request: UnsignedRequest): Send {
  return () => {
    pacer.startCall()
    return chain.transact(request)
  }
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
  {
    phase = 'test',
    hasFailed,
    invariant,
  }: { phase?: Trace['phase']; hasFailed?: boolean; invariant?: string } = {},
): Promise<Explanation> {
  if (executor.settings.givesOnlyVerdicts) return {}
  const { fault } = executor
  if (phase === 'setUp') executor.witness?.countRun()
  const stack = hasFailed ?? !(await executor.hasPassed(result))
  // A hook fails a test for what came before, which the stack does not show.
  const tree = fault !== undefined || showsTree(executor, 'test', stack)
  const flame = executor.settings.drawsFlames === true && phase === 'test'
  if (!stack && !tree && !flame) return {}
  const onExplained = stack ? executor.onFailure?.(invariant) : undefined
  const send = senderOf(executor, executor.lastRequest as UnsignedRequest)
  const transaction = { ...sceneOf(executor), start, send, result }
  const { tree: root, ...found } = await examine(transaction, { stack, tree, flame })
  onExplained?.()
  return {
    ...found,
    ...(root && { traces: [{ phase, root }] }),
    ...(fault && !isInspectorFailure(fault.error) && { hookStack: usersStack(fault.error) }),
  }
}

/** Traces a transaction as it runs, if a failure may have to show it: its state is needed afterwards. */
export async function traceAlong<Result>(
  executor: Executor,
  run: () => MaybePromise<Result>,
  phase: Trace['phase'] = 'test',
): Promise<{ result: Result; trace?: Trace }> {
  if (!showsTree(executor, phase, true)) return { result: await run() }
  const { result, tree } = await traceLive(sceneOf(executor), run)
  return { result, trace: tree && { phase, root: tree } }
}

/** Puts the trace of `setUp` before those of a test, if the verbosity asks for it. */
export function withSetUpTrace(executor: Executor, verdict: Verdict, trace?: Trace): Verdict {
  if (!trace || !showsTree(executor, 'setUp', verdict.status === 'Failure')) return verdict
  return { ...verdict, traces: [trace, ...(verdict.traces ?? [])] }
}
