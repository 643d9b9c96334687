import type { Dispatcher } from '#cheatcodes'
import type { Build, Config } from '#compiler'
import {
  andFinally,
  type Chain,
  equalBytes,
  type Mark,
  type MaybePromise,
  type TransactionResult,
} from '#evm'

/** A chain with cheatcodes, and the project whose code runs on it. */
export interface Scene {
  readonly chain: Chain
  readonly cheats: Dispatcher
  readonly build: Build
  readonly config: Config
  /** Stands in for `compileTraceTwin`, where a trace must be made without waiting. */
  readonly compileTwin?: (entries: string[]) => Build | undefined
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
export function unwatched<Result>(
  chain: Chain,
  work: () => MaybePromise<Result>,
): MaybePromise<Result> {
  const resumers = [chain.inspectors.suspendWatchers(), chain.feedback?.pause()]
  return andFinally(work, () => {
    for (const resume of resumers) resume?.()
  })
}

/** Runs the transaction again, with no effect on the outside, and then stops what has watched it. */
export function replay(
  { cheats, start, send }: RecordedTransaction,
  ...stops: (() => void)[]
): MaybePromise<TransactionResult> {
  const play = (): MaybePromise<TransactionResult> => {
    start.rollBack()
    return cheats.tape.play(send)
  }
  return andFinally(play, () => {
    for (const stop of stops) stop()
  })
}

export function isSameResult(left: TransactionResult, right: TransactionResult): boolean {
  return (
    left.status === right.status &&
    left.gasUsed === right.gasUsed &&
    equalBytes(left.output, right.output)
  )
}
