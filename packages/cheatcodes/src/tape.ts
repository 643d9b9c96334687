import { andFinally, andThen, type MaybePromise } from '../../evm/src/index.ts'

/** A change to the EVM, which a replay makes again. */
interface Effect {
  /** Where the tape stood, since a nested call has entries of its own. */
  readonly position: number
  readonly apply: () => unknown
}

interface Entry {
  readonly effects: readonly Effect[]
  readonly result: unknown
  readonly end: number
}

/** What one transaction got from code that must not run twice, by the order of the requests. */
type Recording = ReadonlyMap<number, Entry>

/**
 * Lets a transaction be replayed without touching the outside world again. It records the results
 * of external cheatcodes and of users' handlers and hooks, with what they did to the EVM.
 */
export class Tape {
  private entries: Map<number, Entry> | undefined
  private playing: Recording | undefined
  private position = 0
  /** Set while recorded code is itself running, as opposed to a call that it has made. */
  private effects: Effect[] | undefined
  /** How many nested calls and sandboxes of recorded code have yet to end. */
  private unfinished = 0
  private missingAwait: Error | undefined

  /** Call it before each transaction that may be replayed. Until then nothing is kept. */
  startRecording(): void {
    if (this.entries?.size !== 0) this.entries = new Map()
    this.position = 0
    this.effects = undefined
  }

  /** Runs the last transaction again, with the recording in place of the code that made it. */
  play<Result>(transact: () => MaybePromise<Result>): MaybePromise<Result> {
    const end = this.position
    this.playing = this.entries ?? new Map()
    this.position = 0
    return andFinally(transact, () => {
      this.position = end
      this.playing = undefined
    })
  }

  /** Runs the given work, or in a replay only its effects. Undefined if the replay has left the recording. */
  perform<Result>(given: () => Result): Result | undefined {
    if (this.playing) return this.repeat(this.playing.get(this.position++)) as Result | undefined
    const { entries } = this
    const work = (): Result => this.runToItsEnd(given)
    if (!entries || this.effects) return work()
    const start = this.position++
    const effects: Effect[] = []
    const keep = (result: unknown): unknown => {
      if (result !== undefined || effects.length > 0) {
        entries.set(start, { effects, result, end: this.position })
      }
      return result
    }
    // A handler that misses state of a fork is run again, and only that run counts.
    const forget = (error: unknown): never => {
      while (this.position > start) entries.delete(--this.position)
      throw error
    }
    try {
      const result = this.collect(effects, work)
      return (result instanceof Promise ? result.then(keep, forget) : keep(result)) as Result
    } catch (error) {
      return forget(error)
    }
  }

  /** Makes a change to the EVM on behalf of recorded code. */
  affect<Result>(apply: () => Result, applyInReplay: () => unknown = apply): Result {
    if (!this.effects) return this.track(apply)
    this.effects.push({ position: this.position, apply: applyInReplay })
    return this.track(() => this.collect(undefined, apply) as Result)
  }

  /** The same for a change that wraps more recorded code, as a sandbox does. */
  affectAround<Result>(
    wrap: (work: () => MaybePromise<Result>) => MaybePromise<Result>,
    work: () => MaybePromise<Result>,
  ): MaybePromise<Result> {
    if (!this.effects) return this.track(() => wrap(work))
    const effects: Effect[] = []
    let end = this.position
    const record = (): MaybePromise<Result> =>
      andFinally(
        () => this.collect(effects, work),
        () => {
          end = this.position
        },
      )
    const repeat = (): Result => this.repeat({ effects, result: undefined, end }) as Result
    return this.affect(
      () => wrap(record),
      () => wrap(repeat),
    )
  }

  private track<Result>(change: () => Result): Result {
    this.unfinished++
    const result = andFinally(change, () => this.unfinished--)
    if (result instanceof Promise) {
      // Made here, its stack leads to the call. It stands for whatever that may reject with.
      this.missingAwait = new Error(
        'missing await: this call was still running when its handler or hook ended',
      )
      result.catch(() => {})
    }
    return result as Result
  }

  /** The EVM would run on in two places at once, and a failure of the nested call would be lost. */
  private runToItsEnd<Result>(work: () => Result): Result {
    const { unfinished } = this
    return andThen(work(), (result) => {
      if (this.unfinished <= unfinished) return result
      throw this.missingAwait
    }) as Result
  }

  private collect<Result>(
    effects: Effect[] | undefined,
    work: () => MaybePromise<Result>,
  ): MaybePromise<Result> {
    const outer = this.effects
    this.effects = effects
    return andFinally(work, () => {
      this.effects = outer
    })
  }

  private repeat(entry: Entry | undefined, first = 0): unknown {
    if (!entry) return undefined
    for (let index = first; index < entry.effects.length; index++) {
      const { position, apply } = entry.effects[index] as Effect
      this.position = position
      const pending = apply()
      if (pending instanceof Promise) return andThen(pending, () => this.repeat(entry, index + 1))
    }
    this.position = entry.end
    return entry.result
  }
}
