import { andFinally, andThen, type MaybePromise } from '../maybe-promise.ts'
import { StateMiss } from '../world.ts'

/**
 * Work that meets a StateMiss is undone and run again, but an effect outside the EVM cannot be
 * undone. So once such work has begun one, its reads wait on the spot, and one that cannot is an error.
 */
export class Reruns {
  /** Set by a user who vouches that their code has no such effects. */
  areAllowed = false
  private readonly remedy: string
  /** How many pieces of work are running, one inside another. */
  private open = 0
  /** How many of them, from the outermost on, must not run again. */
  private barred = 0
  /** What a read has thrown at a user's code within the innermost. */
  private failedRead: Error | undefined = undefined

  constructor(remedy: string) {
    this.remedy = remedy
  }

  /** Whether a read should hold the thread in place of throwing a StateMiss. */
  get areBarred(): boolean {
    return this.barred > 0
  }

  /** Runs work that its caller starts over after a StateMiss. */
  guard<Result>(work: () => MaybePromise<Result>): MaybePromise<Result> {
    const level = this.open++
    const outerRead = this.failedRead
    this.failedRead = undefined
    const check = (result: Result): Result => {
      if (this.failedRead) throw this.failedRead
      return result
    }
    const refuse = (thrown: unknown): never => {
      const error = this.failedRead ?? thrown
      if (!(error instanceof StateMiss) || level >= this.barred || this.areAllowed) throw error
      error.loading.catch(() => {})
      throw new Error(
        `cannot wait for ${error.what} without running a handler or hook a second time. ${this.remedy}`,
      )
    }
    const run = (): MaybePromise<Result> => {
      try {
        const result = andThen(work(), check)
        return result instanceof Promise ? result.catch(refuse) : result
      } catch (error) {
        return refuse(error)
      }
    }
    return andFinally(run, () => {
      this.barred = Math.min(this.barred, --this.open)
      this.failedRead = outerRead
    })
  }

  /** Runs a user's code, which may have outside effects at any point. */
  once<Result>(work: () => MaybePromise<Result>): MaybePromise<Result> {
    return this.guard(() => {
      this.barred = this.open
      return work()
    })
  }

  /** The running work ends with this error, even if it catches it and goes on with a value of its own. */
  noteFailedRead(error: Error): void {
    this.failedRead ??= error
  }

  /** Comes before a built-in cheatcode that has an outside effect, and reads no state after it. */
  barOuter(): void {
    this.barred = Math.max(this.barred, this.open - 1)
  }
}
