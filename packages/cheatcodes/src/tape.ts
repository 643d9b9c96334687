import { andFinally, andThen, type Draft, equalBytes, type MaybePromise } from '#evm'

/** A change to the EVM, which a replay makes again. */
type Effect = () => unknown

interface Entry {
  readonly effects: readonly Effect[]
  readonly result: unknown
}

function repeat(entry: Entry | undefined, first = 0): unknown {
  if (!entry) return undefined
  for (let index = first; index < entry.effects.length; index++) {
    const pending = (entry.effects[index] as Effect)()
    if (pending instanceof Promise) return pending.then(() => repeat(entry, index + 1))
  }
  return entry.result
}

/**
 * Lets a transaction be replayed without touching the outside world again. It records the results
 * of external cheatcodes and of users' handlers and hooks, with what they did to the EVM.
 */
export class Tape {
  /** By kind of request and number. Each kind has its own count: a twin runs more instructions. */
  private entries: Map<string, Entry> | undefined = undefined
  private counts = new Map<string, number>()
  private isPlaying = false
  /** The kinds of the requests that an open draft may yet take back. */
  private readonly drafted: string[] = []
  private openDrafts = 0
  /** Set while recorded code is itself running, as opposed to a call that it has made. */
  private effects: Effect[] | undefined = undefined
  /** Copies of the bytes that the running code has been lent. */
  private lent: Map<() => Uint8Array, Uint8Array> | undefined = undefined
  /** How many nested calls and sandboxes of recorded code have yet to end. */
  private unfinished = 0
  private missingAwait: Error | undefined = undefined

  /** Call it before each transaction that may be replayed. Until then nothing is kept. */
  startRecording(): void {
    if (this.entries?.size !== 0) this.entries = new Map()
    if (this.counts.size > 0) this.counts.clear()
    this.effects = undefined
  }

  /** Ends the recording. The function that it returns makes it the one that `play` uses. */
  eject(): () => void {
    const { entries } = this
    this.entries = undefined
    // A chain keeps one for each transaction, and most are empty.
    if (entries?.size === 0) return this.loadEmpty
    return () => {
      this.entries = entries
    }
  }

  private readonly loadEmpty = (): void => {
    this.entries = new Map()
  }

  /** Runs the last transaction again, with the recording in place of the code that made it. */
  play<Result>(transact: () => MaybePromise<Result>): MaybePromise<Result> {
    const { counts } = this
    this.counts = new Map()
    this.isPlaying = true
    return andFinally(transact, () => {
      this.counts = counts
      this.isPlaying = false
    })
  }

  /** Code that misses state of a fork is run again, and only that run's requests count. */
  draft(around?: Draft): Draft {
    const start = this.drafted.length
    this.openDrafts++
    const close = (): void => {
      if (--this.openDrafts === 0) this.drafted.length = 0
    }
    return {
      keep() {
        close()
        around?.keep()
      },
      discard: () => {
        for (const kind of this.drafted.splice(start)) {
          if (!this.isPlaying) this.entries?.delete(`${kind} ${this.counts.get(kind)}`)
          this.count(kind, -1)
        }
        close()
        around?.discard()
      },
    }
  }

  /** Runs the given work, or in a replay only its effects. Undefined if the replay has left the recording. */
  perform<Result>(given: () => Result, kind = 'answer'): Result | undefined {
    const { entries } = this
    if (this.isPlaying) return repeat(entries?.get(this.take(kind))) as Result | undefined
    const work = (): Result => this.runToItsEnd(given)
    if (!entries || this.effects) return work()
    const draft = this.draft()
    const key = this.take(kind)
    const effects: Effect[] = []
    const outerLent = this.lent
    this.lent = undefined
    const keep = (result: unknown): unknown => {
      this.takeBack(effects)
      this.lent = outerLent
      if (result !== undefined || effects.length > 0) entries.set(key, { effects, result })
      draft.keep()
      return result
    }
    const forget = (error: unknown): never => {
      this.lent = outerLent
      draft.discard()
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
  affect<Result>(apply: () => Result, applyInReplay: Effect = apply): Result {
    if (!this.effects) return this.track(apply)
    this.effects.push(applyInReplay)
    return this.track(() => this.collect(undefined, apply) as Result)
  }

  /** The same for a change that wraps more recorded code, as a sandbox does. */
  affectAround<Result>(
    wrap: (work: () => MaybePromise<Result>) => MaybePromise<Result>,
    work: () => MaybePromise<Result>,
  ): MaybePromise<Result> {
    if (!this.effects) return this.track(() => wrap(work))
    const effects: Effect[] = []
    return this.affect(
      () => wrap(() => this.collect(effects, work)),
      () => wrap(() => repeat({ effects, result: undefined }) as Result),
    )
  }

  /** Hands recorded code bytes of the EVM that it can write in place, such as a frame's memory. */
  lend(locate: () => Uint8Array): Uint8Array {
    const bytes = locate()
    if (this.effects && !this.lent?.has(locate)) {
      this.lent = (this.lent ?? new Map()).set(locate, new Uint8Array(bytes))
    }
    return bytes
  }

  private takeBack(effects: Effect[]): void {
    for (const [locate, before] of this.lent ?? []) {
      if (equalBytes(before, locate())) continue
      const writes = [...locate().entries()].filter(([index, byte]) => byte !== before[index])
      effects.push(() => Object.assign(locate(), Object.fromEntries(writes)))
    }
  }

  private take(kind: string): string {
    if (this.openDrafts > 0) this.drafted.push(kind)
    return `${kind} ${this.count(kind, 1)}`
  }

  private count(kind: string, change: number): number {
    const count = (this.counts.get(kind) ?? 0) + change
    this.counts.set(kind, count)
    return count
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
}
