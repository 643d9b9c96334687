import {
  exactStep,
  type FoundFailure,
  isInRange,
  type PlayedStep,
  type Senders,
  type Sequence,
  ShrinkBudget,
  type Step,
  shrinkSequence,
  stepsTo,
} from '#fuzz'
import type { Trace } from '../../results/results.ts'
import { traceAlong } from '../../suite/explain.ts'
import type { Answer, Breach, Player, Question } from './player.ts'

/** What a sequence is made again for. Undefined parts are not looked at. */
export interface Aim {
  /** Ends it at a call that fails. Any other that fails is left out. */
  stopsAt?: (step: Step, breach: Breach) => boolean
  invariant?: Question
  afterwards?: Question
}

/** What came of making a sequence's calls again. The chain is as its last transaction left it. */
export interface Rerun extends Sequence<PlayedStep> {
  breach: Breach | undefined
  /** That of the invariant. */
  answer?: Answer
  gas: bigint
  /** Those of the calls that did not fail, if they were asked for. */
  traces: Trace[]
}

/** Makes known sequences again. The search learns nothing from them. */
export class Replayer {
  private readonly player: Player

  constructor(player: Player) {
    this.player = player
  }

  /** Undefined if one of its calls is to a contract that the calls before it no longer create. */
  rerun(sequence: Sequence, aim: Aim, isTraced = false): Promise<Rerun | undefined> {
    const { player } = this
    const ifTarget = (step: Step): Step | undefined => {
      const { address, method } = step.action.target
      const isTarget = player.here.actions.some(
        ({ target }) => target.address === address && target.method.selector === method.selector,
      )
      return isTarget ? step : undefined
    }
    if (isTraced) player.restart(sequence.cheatSeed)
    else player.rewind(sequence)
    return this.play(sequence.steps.slice(player.here.length), ifTarget, aim, isTraced)
  }

  /** Undefined if the suite would no longer make one of its calls. */
  async rerunSaved(saved: FoundFailure, senders: Senders, aim: Aim): Promise<Rerun | undefined> {
    const { player } = this
    player.restart(BigInt(saved.cheatSeed))
    const rerun = await this.play(
      saved.calls,
      (call) => exactStep(call, player.here.actions, senders),
      aim,
      true,
    )
    if (!rerun) return undefined
    // A call with an enum out of range only reverts, which takes nothing from a later failure.
    const { steps, breach } = rerun
    const decisive = breach ? steps.slice(breach.failedIn ? steps.length : -1) : steps
    const fits = ({ action, input }: Step): boolean => isInRange(action.parameters, input[0])
    return decisive.every(fits) ? rerun : undefined
  }

  /** The last thing that it runs is the result. Undefined if not even the sequence itself is kept. */
  async shrink(
    sequence: Sequence,
    aim: Aim,
    isKept: (rerun: Rerun) => boolean | Promise<boolean>,
  ): Promise<Rerun | undefined> {
    const budget = new ShrinkBudget(this.player.executor.config.invariant.shrinkRunLimit)
    const steps = await shrinkSequence(sequence.steps, budget, async (candidate) => {
      const rerun = await this.rerun({ ...sequence, steps: candidate }, aim)
      budget.spend(rerun?.gas ?? 0n)
      return rerun !== undefined && isKept(rerun)
    })
    const rerun = await this.rerun({ ...sequence, steps }, aim, true)
    return rerun && (await isKept(rerun)) ? rerun : undefined
  }

  /** `resolve` is asked for each call in turn, as the calls before it may create its target. */
  private async play<Call>(
    calls: readonly Call[],
    resolve: (call: Call) => Step | undefined,
    { stopsAt, invariant, afterwards }: Aim,
    isTraced: boolean,
  ): Promise<Rerun | undefined> {
    const { player } = this
    const { executor } = player
    const cheatSeed = executor.cheats.settings.seed
    const traces: Trace[] = []
    let gas = 0n
    for (const call of calls) {
      const pause = executor.pacer.beat()
      if (pause) await pause
      const step = resolve(call)
      if (!step) return undefined
      const { result: played, trace } = isTraced
        ? await traceAlong(executor, () => player.play(step))
        : { result: await player.play(step), trace: undefined }
      const { ending, result, breach } = played
      gas += result.gasUsed
      if (breach && stopsAt?.(step, breach))
        return { steps: [...stepsTo(player.here), played.step], cheatSeed, breach, gas, traces }
      if (trace && !breach && ending !== 'discarded') traces.push(trace)
    }
    // As in the search, the time that a reverted call lets pass is no occasion for a check.
    const answer =
      invariant && !player.here.step?.hasReverted ? await player.ask(invariant) : undefined
    const breach = answer?.breach ?? (afterwards && (await player.ask(afterwards)).breach)
    gas += answer?.result.gasUsed ?? 0n
    return { steps: stepsTo(player.here), cheatSeed, breach, answer, gas, traces }
  }
}
