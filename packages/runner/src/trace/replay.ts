import {
  equalBytes,
  type Mark,
  type TransactionResult,
  type UnsignedRequest,
} from '../../../evm/src/index.ts'
import type { Executor } from '../executor.ts'

/** Runs replays, which the fuzzer and other watchers must not take for the real thing. */
export async function unwatched<Result>(
  { chain }: Executor,
  work: () => Promise<Result>,
): Promise<Result> {
  const resumers = [chain.inspectors.suspendWatchers(), chain.feedback?.pause()]
  try {
    return await work()
  } finally {
    for (const resume of resumers) resume?.()
  }
}

/** Runs the executor's last transaction again from `start`, with no effect on the outside. */
export async function replay(
  { chain, cheats, pacer, lastRequest }: Executor,
  start: Mark,
): Promise<TransactionResult> {
  start.rollBack()
  pacer.startCall()
  return cheats.tape.play(() => chain.transact(lastRequest as UnsignedRequest))
}

export function isSameResult(left: TransactionResult, right: TransactionResult): boolean {
  return (
    left.status === right.status &&
    left.gasUsed === right.gasUsed &&
    equalBytes(left.output, right.output)
  )
}
