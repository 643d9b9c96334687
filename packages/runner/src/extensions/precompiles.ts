import { withDeadline } from '../../../cheatcodes/src/index.ts'
import type { Precompile } from '../../../evm/src/index.ts'

/** Gives a user's precompile the same time to settle as a user's cheatcode has. */
export function boundPrecompile(precompile: Precompile, seconds: number): Precompile {
  const toError = (reason: string): Error =>
    new Error(`the precompile at ${precompile.address} ${reason}`)
  return {
    ...precompile,
    run(...args) {
      const answer = precompile.run(...args)
      return answer instanceof Promise ? withDeadline(answer, seconds, toError) : answer
    },
  }
}
