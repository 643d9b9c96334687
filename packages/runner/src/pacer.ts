import { setImmediate } from 'node:timers/promises'
import type { MaybePromise } from '../../evm/src/index.ts'

const SLICE_MILLISECONDS = 20

/** A call ran for longer than the timeout allows. */
export class TimeoutError extends Error {
  override name = 'TimeoutError'
  /** Where the clock was read tells nothing. */
  override stack = String(this)
}

/** Lets timers, signals and messages through while tests run, as they mostly do synchronously. */
export class Pacer {
  private readonly signal: AbortSignal | undefined
  private readonly timeoutSeconds: number
  private sliceEnd = performance.now() + SLICE_MILLISECONDS
  /** Counted in slices, so that waiting for an RPC endpoint or a program does not count. */
  private slicesOfCall = 0

  /** A timeout of 0 is none. */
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
    this.signal?.throwIfAborted()
    return performance.now() < this.sliceEnd ? undefined : this.pause()
  }

  startCall(): void {
    this.slicesOfCall = 0
  }

  private async pause(): Promise<void> {
    const limit = this.timeoutSeconds * 1000
    if (limit > 0 && this.slicesOfCall++ * SLICE_MILLISECONDS > limit) {
      throw new TimeoutError(
        `one call ran for more than ${this.timeoutSeconds} s. If it is no endless loop, raise the timeout.`,
      )
    }
    await setImmediate()
    this.sliceEnd = performance.now() + SLICE_MILLISECONDS
    this.signal?.throwIfAborted()
  }
}
