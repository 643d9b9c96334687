import { andThen, type Branches, type MaybePromise, News } from '#evm'
import type { Attempt, Checkpoint, Fuzzer, Leads, Planner, Sequence, Stage, Step } from '#fuzz'
import type { Allowance } from '../parts.ts'
import type { Failures } from './failures.ts'
import type { Invariants } from './invariants.ts'
import type { Played, Player } from './player.ts'

/** A call that has been made, with the check of the invariants after it. */
export interface Trial extends Attempt {
  result: Played['result']
}

export interface TrialParts {
  fuzzer: Fuzzer
  player: Player
  planner: Planner
  invariants: Invariants
  failures: Failures
  allowance: Allowance
  leads: Leads | undefined
  branches: Branches | undefined
}

/** Every call of the search goes through here, so that none of its failures or branches is lost. */
export class Trials implements Stage<Trial> {
  callCount = 0
  /** Whether calls add to the dictionary. */
  isHarvested = false
  /** Called now and then while the search runs. */
  onPause: () => void = () => {}
  private readonly parts: TrialParts
  private readonly depth: number
  private context = 0

  constructor(parts: TrialParts) {
    const { fuzzer, player, invariants } = parts
    this.parts = parts
    this.depth = player.executor.config.invariant.depth
    // Which invariants run differs from call to call, and must not shift the probes of the others.
    invariants.onCheck = (context) => fuzzer.guide?.switchContext(this.context ^ context)
  }

  get here(): Checkpoint {
    return this.parts.player.here
  }

  get isOver(): boolean {
    return this.parts.allowance.isTimeUp || this.parts.failures.endSearch
  }

  beat(): MaybePromise<void> {
    const pause = this.parts.player.executor.pacer.beat()
    if (pause) this.onPause()
    return pause
  }

  goTo(place: Checkpoint): void {
    this.parts.player.goTo(place)
  }

  async reach(sequence: Sequence): Promise<boolean> {
    this.parts.player.rewind(sequence)
    for (const step of sequence.steps.slice(this.here.length)) {
      if (!this.here.actions.includes(step.action)) return false
      const pending = andThen(this.beat(), () => this.play(step))
      if (pending instanceof Promise) await pending
    }
    return true
  }

  /** Returns whether the call took a new branch, too. */
  play(step: Step): MaybePromise<Played & { isNew?: boolean }> {
    const { player, leads, failures } = this.parts
    const before = player.here
    this.callCount++
    return andThen(player.play(step), (played) => {
      // Guidance looks ahead, and the suite has not asked for sequences beyond its depth.
      if (before.length >= this.depth) return played
      const isNew = leads?.hasNews === true
      if (!isNew && !played.breach) return played
      const { steps, cheatSeed } = player.sequence
      const sequence = {
        cheatSeed,
        steps: player.here === before ? [...steps, played.step] : steps,
      }
      if (isNew) leads.add(sequence, played.breach !== undefined)
      if (played.breach) failures.noteCall(sequence, played.breach, isNew)
      return { ...played, isNew }
    })
  }

  run(step: Step, cause = step): MaybePromise<Trial> {
    const { fuzzer, planner } = this.parts
    const { guide } = fuzzer
    this.context = step.action.context
    guide?.watch(this.context)
    fuzzer.isHarvesting = this.isHarvested
    return andThen(this.play(step), ({ ending, result, isNew }) => {
      fuzzer.isHarvesting = false
      const { length, dueAt } = this.here
      const isChecked = ending === 'succeeded' && length <= this.depth
      return andThen(isChecked ? this.check(dueAt === length) : undefined, () => {
        let news = guide?.learn(cause.action.shape, cause.input) ?? 0
        if (guide && isNew) news |= News.outcome
        planner.learn(cause, news)
        return { step, ending, result, news }
      })
    })
  }

  /** Which invariants run depends on what has changed, so their branches do not count. */
  check(isDue: boolean): MaybePromise<void> {
    const resume = this.parts.branches?.pause()
    return andThen(this.parts.invariants.check(isDue), () => resume?.())
  }

  async finish(): Promise<void> {
    const resume = this.parts.branches?.pause()
    await this.parts.invariants.finish()
    resume?.()
  }
}
