import {
  type FoundFailure,
  fromSavedCall,
  type PlayedStep,
  type Senders,
  ShrinkBudget,
  type Step,
  shrinkSequence,
} from '#fuzz'
import type { Trace } from '../../results/results.ts'
import { traceAlong } from '../../suite/explain.ts'
import type { Breach, Player } from './player.ts'

/** A sequence, and the seed that the random cheatcodes had in it. */
export interface Sequence {
  steps: readonly Step[]
  cheatSeed: bigint
}

/** What came of making a sequence's calls again. It stops at a call that fails. */
export interface Rerun extends Sequence {
  steps: PlayedStep[]
  breach: Breach | undefined
  gas: bigint
  /** Those of the calls that did not fail, if they were asked for. */
  traces: Trace[]
}

/** Makes known sequences again, each from the state after `setUp`. The invariant is checked last. */
export class Replayer {
  private readonly player: Player

  constructor(player: Player) {
    this.player = player
  }

  /** Undefined if one of its calls is to a contract that the calls before it no longer create. */
  rerun({ steps, cheatSeed }: Sequence, isTraced = false): Promise<Rerun | undefined> {
    const ifTarget = (step: Step): Step | undefined => {
      const { address, method } = step.action.target
      const isTarget = this.player.here.actions.some(
        ({ target }) => target.address === address && target.method.selector === method.selector,
      )
      return isTarget ? step : undefined
    }
    return this.play(steps, cheatSeed, ifTarget, isTraced)
  }

  /** Undefined if the suite would no longer make one of its calls. */
  rerunSaved(saved: FoundFailure, senders: Senders): Promise<Rerun | undefined> {
    const resolve = (call: FoundFailure['calls'][number]): Step | undefined => {
      const step = fromSavedCall(call, this.player.here.actions)
      return step && senders.allows(step.input[1]) ? step : undefined
    }
    return this.play(saved.calls, BigInt(saved.cheatSeed), resolve, true, saved.isCutShort)
  }

  /** The last thing that it runs is the result. Undefined if not even the sequence itself is kept. */
  async shrink(sequence: Sequence, isKept: (rerun: Rerun) => boolean): Promise<Rerun | undefined> {
    const budget = new ShrinkBudget(this.player.executor.config.invariant.shrinkRunLimit)
    const steps = await shrinkSequence(sequence.steps, budget, async (candidate) => {
      const rerun = await this.rerun({ ...sequence, steps: candidate })
      budget.spend(rerun?.gas ?? 0n)
      return rerun !== undefined && isKept(rerun)
    })
    const rerun = await this.rerun({ ...sequence, steps }, true)
    return rerun && isKept(rerun) ? rerun : undefined
  }

  /** `resolve` is asked for each call in turn, as the calls before it may create its target. */
  private async play<Call>(
    calls: readonly Call[],
    cheatSeed: bigint,
    resolve: (call: Call) => Step | undefined,
    isTraced: boolean,
    isCutShort = false,
  ): Promise<Rerun | undefined> {
    const { player } = this
    const { executor } = player
    const rerun: Rerun = { steps: [], cheatSeed, breach: undefined, gas: 0n, traces: [] }
    player.goTo(player.origin)
    executor.cheats.settings.seed = cheatSeed
    for (const call of calls) {
      await executor.pacer.beat()
      const step = resolve(call)
      if (!step) return undefined
      const { result: played, trace } = isTraced
        ? await traceAlong(executor, () => player.play(step))
        : { result: await player.play(step), trace: undefined }
      const { ending, result, breach, reentries } = played
      rerun.gas += result.gasUsed
      if (ending === 'discarded') continue
      rerun.steps.push({ ...step, hasReverted: ending === 'reverted', reentries })
      if (breach) return { ...rerun, breach }
      if (trace) rerun.traces.push(trace)
    }
    player.output = undefined
    // As in the campaign, the time that a reverted call lets pass is no occasion for a check.
    if (!rerun.steps.at(-1)?.hasReverted) rerun.breach = await player.check()
    if (!player.isOptimizing && !isCutShort) rerun.breach ??= await player.finish()
    return rerun
  }
}
