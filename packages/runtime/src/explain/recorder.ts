import type { RecordedTransaction, Scene, Send } from '#analysis'
import type { Dispatcher } from '#cheatcodes'
import {
  andFinally,
  andThen,
  type Chain,
  InputError,
  type Mark,
  type MaybePromise,
  type TransactionResult,
} from '#evm'
import { hiddenField } from '../hidden-field.ts'

/**
 * Why code runs. An `estimate` is the first attempt of one, whose failure the client gets. A `trial`
 * is any run that nobody sees, such as the later attempts.
 */
export type Purpose = 'transaction' | 'call' | 'estimate' | 'trial'

/** What it takes to run something again, at any later time. */
interface Recording {
  readonly recorder: Recorder
  readonly start: Mark
  readonly send: Send
  readonly loadTape: () => void
}

const recordings = hiddenField<Recording>()
const hookFailures = new WeakSet<object>()

export function isHookFailure(error: unknown): error is Error {
  return hookFailures.has(error as object)
}

/** Keeps each run of a node replayable for as long as its result is held. */
export class Recorder {
  /** How many recorded runs have failed. */
  failures = 0
  isReplaying = false
  /** Hears of each run that a client sees, before the node goes on. */
  onRun: ((result: TransactionResult, purpose: Purpose) => MaybePromise<void>) | undefined
  /** Adds to the error of a user's hook, before the node undoes the run that it has failed. */
  onFault: ((result: TransactionResult, error: unknown) => Promise<void>) | undefined
  private isRecording = false
  private readonly chain: Chain
  private readonly dispatcher: Dispatcher

  constructor(chain: Chain, dispatcher: Dispatcher) {
    this.chain = chain
    this.dispatcher = dispatcher
    // A hook's failure must never pass for a revert, also in a run that is not recorded.
    const faults = chain.inspectors.append('faults', {
      exit: ({ depth }) => {
        const { fault } = dispatcher
        if (!fault || depth > 0) return undefined
        if (fault.error instanceof Error) hookFailures.add(fault.error)
        if (!this.isRecording && !this.isReplaying) throw fault.error
        return undefined
      },
    })
    faults.watchDownTo(0)
  }

  /** `send` is called again for each replay, so it must do nothing but run the transaction. */
  run(purpose: Purpose, send: Send): MaybePromise<TransactionResult> {
    if (purpose === 'trial') return send()
    const { tape } = this.dispatcher
    const start = this.chain.mark()
    tape.startRecording()
    this.isRecording = true
    const record = (result: TransactionResult): MaybePromise<TransactionResult> => {
      if (result.status !== 'success') this.failures++
      recordings.set(result, { recorder: this, start, send, loadTape: tape.eject() })
      const { fault } = this.dispatcher
      if (fault) {
        return andThen(this.onFault?.(result, fault.error), () => {
          throw fault.error
        })
      }
      // After an estimate that succeeds comes the transaction itself.
      const isSeen = purpose !== 'estimate' || result.status !== 'success'
      return andThen(isSeen ? this.onRun?.(result, purpose) : undefined, () => result)
    }
    return andFinally(
      () => andThen(send(), record),
      () => {
        this.isRecording = false
        tape.eject()
      },
    )
  }

  /** Takes the chain back to a run for `work` to replay it, and then returns to the present. */
  revisit<Found>(
    result: TransactionResult,
    project: Omit<Scene, 'chain' | 'cheats'>,
    work: (transaction: RecordedTransaction) => MaybePromise<Found>,
  ): MaybePromise<Found> {
    const { chain, dispatcher: cheats } = this
    const recording = recordings.get(result)
    if (recording?.recorder !== this)
      throw new InputError('this runtime has not run that transaction')
    const present = chain.mark()
    recording.start.restore()
    // Rolling back to the old mark itself would free all that have been made since.
    const start = chain.mark()
    recording.loadTape()
    this.isReplaying = true
    return andFinally(
      () => work({ ...project, chain, cheats, start, send: recording.send, result }),
      () => {
        this.isReplaying = false
        cheats.tape.eject()
        start.rollBack()
        present.restore()
      },
    )
  }
}
