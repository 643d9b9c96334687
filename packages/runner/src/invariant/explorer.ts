import type { InvariantConfig } from '../../../compiler/src/index.ts'
import { andThen, type MaybePromise, News, toBigInt } from '../../../evm/src/index.ts'
import type { Executor } from '../executor.ts'
import type { Fuzzer } from '../fuzz/fuzzer.ts'
import type { Guide } from '../fuzz/guidance/guide.ts'
import type { Allowance } from '../fuzz/parts.ts'
import { WORD_SIZE } from '../fuzz/shapes.ts'
import type { Entry, Planner } from './planner.ts'
import type { Breach, Checkpoint, Played, Player } from './player.ts'
import type { PlayedStep, Step, StepInput } from './steps.ts'

/** Calls that guidance tries and takes back are extra. They may add this share, and a few more. */
const MAX_TRIED_SHARE = 0.25
const FREE_TRIES = 256
const MAX_TRIES_PER_CALL = 64
const REVISIT_INTERVAL = 24
const HARVESTED_RUNS = 2
const HARVEST_INTERVAL = 8

interface Explored {
  steps: readonly PlayedStep[]
  cheatSeed: bigint
}

export type Finding = ({ kind: 'breach'; breach: Breach } & Explored) | { kind: 'tooManyRejects' }

interface Trial extends Played {
  step: Step
  news: number
}

export interface ExplorerParts {
  executor: Executor
  fuzzer: Fuzzer
  player: Player
  planner: Planner
  allowance: Allowance
  /** Whether the invariant returns an `int256` to maximise, and cannot fail. */
  isOptimizing: boolean
}

/** What an invariant that is being maximised has returned. */
export function objectiveOf(output: Uint8Array | undefined): bigint | undefined {
  if (!output || output.length < WORD_SIZE) return undefined
  return BigInt.asIntN(256, toBigInt(output.subarray(0, WORD_SIZE)))
}

/** Runs one sequence after another, each from the state after `setUp`. */
export class Explorer {
  readonly totals = { runs: 0, calls: 0, reverts: 0 }
  best: (Explored & { value: bigint }) | undefined
  private readonly parts: ExplorerParts
  private readonly config: InvariantConfig
  private entries: Entry[] = []
  private cheatSeed = 0n
  private isHarvested = false
  private tries = 0

  constructor(parts: ExplorerParts) {
    this.parts = parts
    this.config = parts.executor.config.invariant
  }

  /** Without a finding, the chain is left at the end of the last sequence. */
  async explore(): Promise<Finding | undefined> {
    while (this.parts.allowance.allows(this.totals.runs)) {
      const finding = await this.runSequence()
      if (finding) return finding
    }
    return undefined
  }

  // The loop awaits only what is pending: an await costs as much as a small call.
  private async runSequence(): Promise<Finding | undefined> {
    const { executor, fuzzer, player, planner, allowance } = this.parts
    const { totals } = this
    const entries = this.startSequence()
    let [calls, rejects, promising] = [0, 0, 0]

    while (entries.length < this.config.depth) {
      if (allowance.isTimeUp) return undefined
      const pause = executor.pacer.beat()
      if (pause) {
        executor.reportProgress(totals.runs, allowance.runs)
        await pause
      }
      const before = player.here
      const pending = this.attempt(planner.next(before.actions))
      let trial = pending instanceof Promise ? await pending : pending
      const proposal =
        fuzzer.guide?.isWatching && !trial.breach && this.propose(fuzzer.guide, trial)
      if (proposal) trial = await this.improve(fuzzer.guide as Guide, before, trial, proposal)

      const { step, ending, breach, news, reentries } = trial
      step.action.counts.calls++
      if (ending === 'discarded') {
        step.action.counts.discards++
        if (planner.isFresh && ++rejects > this.config.maxAssumeRejects)
          return { kind: 'tooManyRejects' }
        continue
      }
      const hasReverted = ending === 'reverted'
      const isNotable = news !== 0 || !planner.isFresh
      entries.push({ action: step.action, input: step.input, hasReverted, reentries, isNotable })
      calls++
      if (hasReverted) {
        step.action.counts.reverts++
        totals.reverts++
      } else if (this.note(trial) || news !== 0) {
        promising = entries.length
      }
      if (breach) return this.finding(breach)
    }

    totals.runs++
    totals.calls += calls
    if (fuzzer.guide && promising > 0) planner.keepOpening(entries.slice(0, promising))
    const breach = await player.finish()
    return breach && this.finding(breach)
  }

  private startSequence(): Entry[] {
    const { executor, fuzzer, player, planner } = this.parts
    const { runs } = this.totals
    player.goTo(player.origin)
    planner.startSequence()
    fuzzer.harvester.startRun()
    this.isHarvested = runs < HARVESTED_RUNS || runs % HARVEST_INTERVAL === 0
    this.cheatSeed = fuzzer.cheatSeed(runs)
    executor.cheats.settings.seed = this.cheatSeed
    this.entries = []
    return this.entries
  }

  private finding(breach: Breach): Finding {
    return { kind: 'breach', breach, steps: this.entries, cheatSeed: this.cheatSeed }
  }

  /** Learns from a call that succeeded and is kept. Returns whether it set a new best value. */
  private note({ step, result }: Trial): boolean {
    const { fuzzer, planner, player, isOptimizing } = this.parts
    planner.remember(step.input)
    fuzzer.harvester.addData(result.output)
    const value = isOptimizing ? objectiveOf(player.output) : undefined
    if (value === undefined || (this.best && value <= this.best.value)) return false
    this.best = { value, steps: [...this.entries], cheatSeed: this.cheatSeed }
    return true
  }

  private isCheckDue(): boolean {
    const { checkInterval, depth } = this.config
    const length = this.entries.length + 1
    return length === depth || length % checkInterval === 0
  }

  /** Makes a call and checks the invariant, with the guide watching both. */
  private attempt(step: Step): MaybePromise<Trial> {
    const { fuzzer, player, planner, isOptimizing } = this.parts
    const { guide } = fuzzer
    guide?.watch(step.action.context)
    fuzzer.isHarvesting = this.isHarvested
    player.output = undefined
    return andThen(player.play(step), ({ ending, result, breach, reentries }) => {
      fuzzer.isHarvesting = false
      const isChecked = ending === 'succeeded' && !breach && (isOptimizing || this.isCheckDue())
      return andThen(isChecked ? player.check() : breach, (found) => {
        const news = guide?.learn(step.action.shape, step.input) ?? 0
        planner.learn(step, news)
        const isForgiven = isOptimizing && found?.failedIn !== undefined
        if (isForgiven) player.goTo(player.here)
        return { step, ending, result, news, reentries, breach: isForgiven ? undefined : found }
      })
    })
  }

  /** Another input for the call that was just made, if the guide has one. */
  private propose(guide: Guide, { step: { action, input }, news }: Trial): StepInput | undefined {
    const { random } = this.parts.fuzzer
    if (this.tries < FREE_TRIES + MAX_TRIED_SHARE * (this.totals.calls + this.entries.length)) {
      if (guide.hasKey(action.shape) && random.chance(50)) guide.unlock(action.shape, input, true)
      else if (news === 0 && random.below(REVISIT_INTERVAL) === 0) {
        guide.revisit(action.shape, input)
      }
      const proposal = guide.next()
      if (proposal) return proposal as StepInput
    }
    guide.abandon()
    return undefined
  }

  /** Tries the guide's inputs in place of a call, and goes on with the one that got furthest. */
  private async improve(
    guide: Guide,
    before: Checkpoint,
    first: Trial,
    proposal: StepInput,
  ): Promise<Trial> {
    const { executor, player } = this.parts
    const { action } = first.step
    let [best, bestScore, last] = [first, 0, first]
    let input: StepInput | undefined = proposal
    for (let count = 0; input && count < MAX_TRIES_PER_CALL; count++) {
      await executor.pacer.beat()
      player.goTo(before)
      last = await this.attempt({ action, input })
      this.tries++
      if (last.breach) return last
      const solved = guide.solvedCount
      input = guide.next() as StepInput | undefined
      const score = scoreOf(last, guide.solvedCount > solved)
      if (score > 0 && score >= bestScore) [best, bestScore] = [last, score]
    }
    guide.abandon()
    if (best === last) return last
    player.goTo(before)
    const again = await this.attempt(best.step)
    guide.abandon()
    return { ...again, news: best.news }
  }
}

/** New code counts most, then an equality that has been solved, then a new way out of a comparison. */
function scoreOf({ ending, news }: Trial, isSolution: boolean): number {
  if (ending !== 'succeeded') return 0
  return (news & News.probe ? 4 : 0) + (isSolution ? 2 : 0) + (news & News.outcome ? 1 : 0)
}
