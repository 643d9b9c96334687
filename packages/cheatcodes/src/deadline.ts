import { blockedMilliseconds } from '#evm'
import { asFatal } from './faults.ts'

export const DEFAULT_HANDLER_TIMEOUT_SECONDS = 120

/** The longest that a timer can be set for. */
const MAX_MILLISECONDS = 2 ** 31 - 1

const waiting = new Set<(reason: string) => void>()

function giveUpAll(): void {
  for (const giveUp of waiting)
    giveUp('never settled: it waits for nothing that could still happen')
  // Node exits after this event unless the loop has work again, and the next test may wait too.
  setImmediate(() => {})
}

/**
 * Waits for a user's handler, but not for longer than `seconds` (0 is no limit), nor once the event
 * loop has run dry. `toError` gets the end of a sentence that says which it was.
 */
export function withDeadline<Value>(
  pending: PromiseLike<Value>,
  seconds: number,
  toError: (reason: string) => Error,
): Promise<Value> {
  return new Promise((resolve, reject) => {
    const stopWaiting = (): void => {
      clearTimeout(timer)
      waiting.delete(giveUp)
      if (waiting.size === 0) process.off('beforeExit', giveUpAll)
    }
    const giveUp = (reason: string): void => {
      stopWaiting()
      // The handler may yet go on.
      reject(asFatal(toError(reason)))
    }
    const wait = (milliseconds: number): NodeJS.Timeout => {
      const before = blockedMilliseconds()
      const expire = (): void => {
        const blocked = blockedMilliseconds() - before
        if (blocked > 0) timer = wait(blocked)
        else giveUp(`did not settle within ${seconds} s. If it needs longer, raise the timeout.`)
      }
      return setTimeout(expire, Math.min(milliseconds, MAX_MILLISECONDS)).unref()
    }
    let timer = wait(seconds * 1000 || Infinity)
    if (waiting.size === 0) process.on('beforeExit', giveUpAll)
    waiting.add(giveUp)
    Promise.resolve(pending).finally(stopWaiting).then(resolve, reject)
  })
}
