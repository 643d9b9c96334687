import type { Dispatcher } from '#cheatcodes'
import type { Build, Config } from '#compiler'
import { type Chain, equalBytes, type Mark, type MaybePromise, type TransactionResult } from '#evm'

/** A chain with cheatcodes, and the project whose code runs on it. */
export interface Scene {
  readonly chain: Chain
  readonly cheats: Dispatcher
  readonly build: Build
  readonly config: Config
}

/** Runs one transaction on a scene's chain. It is called again for each replay. */
export type Send = () => MaybePromise<TransactionResult>

/** The transaction that has run since the dispatcher's tape last started recording. */
export interface RecordedTransaction extends Scene {
  /** A mark made just before it. */
  readonly start: Mark
  readonly send: Send
  readonly result: TransactionResult
}

/** Runs replays, which the fuzzer and other watchers must not take for the real thing. */
export async function unwatched<Result>(
  chain: Chain,
  work: () => Promise<Result>,
): Promise<Result> {
  const resumers = [chain.inspectors.suspendWatchers(), chain.feedback?.pause()]
  try {
    return await work()
  } finally {
    for (const resume of resumers) resume?.()
  }
}

/** Runs the transaction again, with no effect on the outside. */
export async function replay({
  cheats,
  start,
  send,
}: RecordedTransaction): Promise<TransactionResult> {
  start.rollBack()
  return cheats.tape.play(send)
}

export function isSameResult(left: TransactionResult, right: TransactionResult): boolean {
  return (
    left.status === right.status &&
    left.gasUsed === right.gasUsed &&
    equalBytes(left.output, right.output)
  )
}
