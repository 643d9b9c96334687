import { andThen, type MaybePromise } from '#evm'
import type { Fuzzer, Planner, Step } from '#fuzz'
import type { Played, Player } from './player.ts'

/** A call that has been made, with the check of the invariant after it. */
export interface Trial extends Played {
  step: Step
  news: number
}

/** Makes a call and checks the invariant, with the guide watching both. */
export class Trials {
  /** Whether calls add to the dictionary. */
  isHarvested = false
  /** Whether the invariant is due after the next call of the sequence, if that succeeds. */
  isCheckDue = true
  private readonly fuzzer: Fuzzer
  private readonly player: Player
  private readonly planner: Planner

  constructor(fuzzer: Fuzzer, player: Player, planner: Planner) {
    this.fuzzer = fuzzer
    this.player = player
    this.planner = planner
  }

  /** The guide takes what it sees for the work of `cause`, which may be an earlier call. */
  run(step: Step, cause = step): MaybePromise<Trial> {
    const { fuzzer, player } = this
    const { isOptimizing } = player
    const { guide } = fuzzer
    guide?.watch(step.action.context)
    fuzzer.isHarvesting = this.isHarvested
    player.output = undefined
    return andThen(player.play(step), ({ ending, result, breach, reentries }) => {
      fuzzer.isHarvesting = false
      const isChecked = ending === 'succeeded' && !breach && (isOptimizing || this.isCheckDue)
      return andThen(isChecked ? player.check() : breach, (found) => {
        const news = guide?.learn(cause.action.shape, cause.input) ?? 0
        this.planner.learn(cause, news)
        // An invariant that is being maximised merely has no value when it reverts.
        const isForgiven = isOptimizing && found?.failedIn !== undefined && !player.executor.fault
        if (isForgiven) player.goTo(player.here)
        return { step, ending, result, news, reentries, breach: isForgiven ? undefined : found }
      })
    })
  }
}
