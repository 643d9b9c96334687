import { setImmediate } from 'node:timers/promises'
import type { MaybePromise } from '#evm'
import type { Pacer } from '../chain/pacer.ts'
import type { Extensions } from './load.ts'
import { watchForEndlessLoop } from './watchdog.ts'

function strayError(what: string, reason: unknown): Error {
  const error = new Error(`${what} ${reason}`)
  error.stack =
    reason instanceof Error ? reason.stack?.replace(/.*/, () => String(error)) : String(error)
  return error
}

/** Fails `work` if users' code holds the thread past the timeout. Its chain is then of no more use. */
export async function containLoops<Result>(
  pacer: Pacer,
  work: (fail: (error: Error) => void) => MaybePromise<Result>,
): Promise<Result> {
  let stopWatching = (): void => {}
  return new Promise<Result>((resolve, reject) => {
    let loop: Error | undefined
    const fail = (error: Error): void => {
      pacer.abandon(loop ?? error)
      reject(loop ?? error)
    }
    stopWatching = watchForEndlessLoop(pacer.timeoutSeconds, (error) => {
      // An async handler's own deadline is overdue by now, and would be reported first.
      loop = error
      void setImmediate().then(() => fail(error))
    })
    Promise.resolve(fail).then(work).then(resolve, reject)
  }).finally(() => stopWatching())
}

/** Also fails it for what no caller can catch: a rejection that nothing awaits, or a throw in a callback. */
export async function containUsersCode<Result>(
  { file }: Extensions,
  pacer: Pacer,
  work: () => Promise<Result>,
): Promise<Result> {
  if (file === undefined) return work()
  let fail = (_: Error): void => {}
  const onRejection = (reason: unknown): void =>
    fail(strayError('a promise that nothing awaits was rejected with', reason))
  const onThrow = (reason: unknown): void => fail(strayError('a timer or callback threw', reason))
  process.on('unhandledRejection', onRejection).on('uncaughtException', onThrow)
  try {
    return await containLoops(pacer, (given) => {
      fail = given
      // Node reports a rejection at the next turn of the event loop, which a short run never reaches.
      return work().finally(setImmediate)
    })
  } finally {
    process.off('unhandledRejection', onRejection).off('uncaughtException', onThrow)
  }
}
