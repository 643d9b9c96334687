import { CheatError } from '../../cheat-error.ts'

/** The result of `work`, or undefined where it would revert. */
export function unlessRefused<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch (error) {
    if (!(error instanceof CheatError)) throw error
    return undefined
  }
}
