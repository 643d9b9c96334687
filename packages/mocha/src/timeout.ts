import type { Session } from '#runner'
import type { MochaRunnable } from './globals.ts'

/**
 * Finding the lines of a failure may need the compiler, and a timeout would hide the reason. So a
 * test that has failed has no more limit. Another invariant's failure only stops the clock.
 */
export function liftingTimeout(running: MochaRunnable, signature: string): Session['onFailure'] {
  return (invariant) => {
    const limit = running.timeout()
    const start = Date.now()
    running.timeout(0)
    if (limit === 0 || invariant === undefined || invariant === signature) return undefined
    return () => {
      if (!running.timedOut) running.timeout(limit + Date.now() - start)
    }
  }
}
