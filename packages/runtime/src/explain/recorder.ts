import type { Send } from '#analysis'
import type { Dispatcher } from '#cheatcodes'
import {
  andFinally,
  andThen,
  type Chain,
  type Mark,
  type MaybePromise,
  type TransactionResult,
} from '#evm'

/**
 * Why code runs. An `estimate` is the first attempt of one, whose failure the client gets. A `trial`
 * is any run that nobody sees, such as the later attempts.
 */
export type Purpose = 'transaction' | 'call' | 'estimate' | 'trial'

/** What it takes to run something again, at any later time. */
export interface Recording {
  readonly start: Mark
  readonly send: Send
  readonly result: TransactionResult
  readonly loadTape: () => void
}

/** Keeps each run of a node replayable for as long as its result is held. */
export class Recorder {
  /** How many recorded runs have failed. */
  failures = 0
  private readonly chain: Chain
  private readonly dispatcher: Dispatcher
  private readonly recordings = new WeakMap<TransactionResult, Recording>()

  constructor(chain: Chain, dispatcher: Dispatcher) {
    this.chain = chain
    this.dispatcher = dispatcher
  }

  /** `send` is called again for each replay, so it must do nothing but run the transaction. */
  run(purpose: Purpose, send: Send): MaybePromise<TransactionResult> {
    if (purpose === 'trial') return send()
    const { tape } = this.dispatcher
    const start = this.chain.mark()
    tape.startRecording()
    const record = (result: TransactionResult): TransactionResult => {
      if (result.status !== 'success') this.failures++
      this.recordings.set(result, { start, send, result, loadTape: tape.eject() })
      return result
    }
    return andFinally(
      () => andThen(send(), record),
      () => tape.eject(),
    )
  }
}
