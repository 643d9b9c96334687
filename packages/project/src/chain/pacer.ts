import { performance } from 'node:perf_hooks'
import { setImmediate } from 'node:timers/promises'
import { createContext, runInContext } from 'node:vm'
import { blockedMilliseconds, type MaybePromise } from '#evm'

const SLICE_MILLISECONDS = 20
const LONGEST_TIMEOUT_MILLISECONDS = 2 ** 32 - 1

let sandbox: object | undefined

/** A call ran for longer than the timeout allows. */
export class TimeoutError extends Error {
  override name = 'TimeoutError'
  /** Where the clock was read tells nothing. */
  override stack = String(this)
}

/** A clock that stands still while the thread waits, as for an RPC endpoint or a program. */
function busyMilliseconds(): number {
  return performance.now() - performance.nodeTiming.idleTime - blockedMilliseconds()
}

/** Lets timers, signals and messages through while tests run, as they mostly do synchronously. */
export class Pacer {
  /** 0 is no limit. */
  readonly timeoutSeconds: number
  private readonly signal: AbortSignal | undefined
  private failure: Error | undefined
  private sliceEnd = performance.now() + SLICE_MILLISECONDS
  /** Read when the call first takes long, which spares short calls the clock. */
  private callStart: number | undefined

  constructor(timeoutSeconds: number, signal?: AbortSignal) {
    this.timeoutSeconds = timeoutSeconds
    this.signal = signal
  }

  /** Between calls: yields to the event loop if that is due. Throws once the signal has aborted. */
  readonly beat = (): MaybePromise<void> => {
    this.startCall()
    return this.heartbeat()
  }

  /** The same in the middle of a call. It also throws when that call has had its time. */
  readonly heartbeat = (): MaybePromise<void> => {
    this.throwIfEnded()
    return performance.now() < this.sliceEnd ? undefined : this.pause()
  }

  /** Runs a computation that has no heartbeat and no effects, and cuts it off when time is up. */
  readonly bound = <Result>(compute: () => Result): Result => {
    const timeout = Math.ceil(Math.min(this.timeLeft(), LONGEST_TIMEOUT_MILLISECONDS))
    sandbox ??= createContext()
    try {
      return runInContext('compute()', Object.assign(sandbox, { compute }), { timeout })
    } catch (error) {
      throw Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? this.timeoutError() : error
    }
  }

  startCall(): void {
    if (this.failure) throw this.failure
    this.callStart = undefined
  }

  /** Makes whatever is still running throw at its next beat, and so every later call. */
  abandon(failure: Error): void {
    this.failure = failure
  }

  private throwIfEnded(): void {
    if (this.failure) throw this.failure
    this.signal?.throwIfAborted()
  }

  private timeoutError(): TimeoutError {
    return new TimeoutError(
      `one call ran for more than ${this.timeoutSeconds} s. If it is no endless loop, raise the timeout.`,
    )
  }

  /** In milliseconds. Throws if there is none. */
  private timeLeft(): number {
    const now = busyMilliseconds()
    this.callStart ??= now
    const left = this.callStart + (this.timeoutSeconds * 1000 || Infinity) - now
    if (left <= 0) throw this.timeoutError()
    return left
  }

  private async pause(): Promise<void> {
    this.timeLeft()
    await setImmediate()
    this.sliceEnd = performance.now() + SLICE_MILLISECONDS
    this.throwIfEnded()
  }
}
