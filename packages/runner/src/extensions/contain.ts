import { setImmediate } from 'node:timers/promises'
import type { Pacer } from '../pacer.ts'
import type { Extensions } from './load.ts'

function strayError(what: string, reason: unknown): Error {
  const error = new Error(`${what} ${reason}`)
  error.stack =
    reason instanceof Error ? reason.stack?.replace(/.*/, () => String(error)) : String(error)
  return error
}

/**
 * Fails `work` for what users' code does meanwhile that no caller can catch: a rejection that
 * nothing awaits, a throw in a callback, or a loop that holds the thread past the timeout.
 */
export async function containUsersCode<Result>(
  { file }: Extensions,
  pacer: Pacer,
  work: () => Promise<Result>,
): Promise<Result> {
  if (file === undefined) return work()
  const { watchForEndlessLoop } = await import('./watchdog.ts')
  let fail!: (error: Error) => void
  const failure = new Promise<never>((_, reject) => {
    fail = (error) => {
      pacer.abandon(error)
      reject(error)
    }
  })
  const onRejection = (reason: unknown): void =>
    fail(strayError('a promise that nothing awaits was rejected with', reason))
  const onThrow = (reason: unknown): void => fail(strayError('a timer or callback threw', reason))
  process.on('unhandledRejection', onRejection).on('uncaughtException', onThrow)
  const stopWatching = watchForEndlessLoop(pacer.timeoutSeconds, fail)
  try {
    // Node reports a rejection at the next turn of the event loop, which a short run never reaches.
    return await Promise.race([failure, work().finally(setImmediate)])
  } finally {
    stopWatching()
    process.off('unhandledRejection', onRejection).off('uncaughtException', onThrow)
  }
}
