import { setImmediate } from 'node:timers/promises'
import type { Extensions } from './load.ts'

function toError(reason: unknown): Error {
  const error = new Error(`a promise that nothing awaits was rejected with ${reason}`)
  error.stack =
    reason instanceof Error ? reason.stack?.replace(/.*/, () => String(error)) : String(error)
  return error
}

/**
 * Throws for a rejection that users' code has left unhandled during `work`. Node reports one only
 * at the next turn of the event loop, which a short run never reaches, and mocha drops it.
 */
export async function failOnStrayRejection<Result>(
  { file }: Extensions,
  work: () => Promise<Result>,
): Promise<Result> {
  if (file === undefined) return work()
  const reasons: unknown[] = []
  const collect = (reason: unknown): number => reasons.push(reason)
  process.on('unhandledRejection', collect)
  try {
    const result = await work().finally(setImmediate)
    if (reasons.length > 0) throw toError(reasons[0])
    return result
  } finally {
    process.off('unhandledRejection', collect)
  }
}
