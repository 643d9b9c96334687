import { setImmediate } from 'node:timers/promises'
import type { MaybePromise } from '../../evm/src/index.ts'

const SLICE_MILLISECONDS = 20

/** Lets timers, signals and messages through while tests run, as they mostly do synchronously. */
export class Pacer {
  private readonly signal: AbortSignal | undefined
  private sliceEnd = performance.now() + SLICE_MILLISECONDS

  constructor(signal?: AbortSignal) {
    this.signal = signal
  }

  /** Yields to the event loop if that is due. Throws once the signal has aborted. */
  readonly beat = (): MaybePromise<void> => {
    this.signal?.throwIfAborted()
    return performance.now() < this.sliceEnd ? undefined : this.pause()
  }

  private async pause(): Promise<void> {
    await setImmediate()
    this.sliceEnd = performance.now() + SLICE_MILLISECONDS
    this.signal?.throwIfAborted()
  }
}
