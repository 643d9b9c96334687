import { AsyncLocalStorage } from 'node:async_hooks'
import type { MaybePromise } from '../../../evm/src/index.ts'

const WOULD_DEADLOCK =
  'a cheatcode, precompile or hook called the runtime that is running it. ' +
  'Use the `world` and `evm` that a handler is given.'

/** Runs jobs one at a time, in the order given, as a chain cannot interleave transactions. */
export class Queue {
  private readonly enclosingJob = new AsyncLocalStorage<object>()
  private runningJob: object | undefined
  private tail: Promise<unknown> = Promise.resolve()

  run<Result>(work: () => MaybePromise<Result>): Promise<Result> {
    if (this.runningJob && this.enclosingJob.getStore() === this.runningJob) {
      return Promise.reject(new Error(WOULD_DEADLOCK))
    }
    const result = this.tail.then(async () => {
      this.runningJob = {}
      try {
        return await this.enclosingJob.run(this.runningJob, work)
      } finally {
        this.runningJob = undefined
        // While it is enabled, every promise in the process pays for it.
        this.enclosingJob.disable()
      }
    })
    this.tail = result.catch(() => undefined)
    return result
  }
}
