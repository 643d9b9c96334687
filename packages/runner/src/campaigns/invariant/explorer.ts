import type { InvariantConfig } from '#compiler'
import { andThen, type MaybePromise, toBigInt } from '#evm'
import {
  type Checkpoint,
  type Entry,
  type Fuzzer,
  type Planner,
  type PlayedStep,
  Steering,
  WORD_SIZE,
} from '#fuzz'
import type { Executor } from '../../suite/executor.ts'
import type { Allowance } from '../parts.ts'
import type { Breach, Player } from './player.ts'
import { type Trial, Trials } from './trials.ts'

const HARVESTED_RUNS = 2
const HARVEST_INTERVAL = 8

export interface Explored {
  steps: readonly PlayedStep[]
  cheatSeed: bigint
}

export type Finding = ({ kind: 'breach'; breach: Breach } & Explored) | { kind: 'tooManyRejects' }

export interface ExplorerParts {
  executor: Executor
  fuzzer: Fuzzer
  player: Player
  planner: Planner
  allowance: Allowance
}

/** What an invariant that is being maximised has returned. */
export function objectiveOf(output: Uint8Array | undefined): bigint | undefined {
  if (!output || output.length < WORD_SIZE) return undefined
  return BigInt.asIntN(256, toBigInt(output.subarray(0, WORD_SIZE)))
}

/** Runs one sequence after another, each from the state after `setUp`. */
export class Explorer {
  readonly totals = { runs: 0, calls: 0, reverts: 0 }
  /** Whether any call has been made that `vm.assume` did not reject. */
  hasCalled = false
  best: (Explored & { value: bigint }) | undefined
  private readonly parts: ExplorerParts
  private readonly config: InvariantConfig
  private readonly trials: Trials
  private readonly steering: Steering<Trial> | undefined
  private entries: Entry[] = []
  private cheatSeed = 0n
  /** The state after the last call that succeeded, unless the invariant was checked there. */
  private unchecked: { checkpoint: Checkpoint; length: number } | undefined

  constructor(parts: ExplorerParts) {
    const { executor, fuzzer, player, planner } = parts
    const { guide, random } = fuzzer
    const { pacer } = executor
    const trials = new Trials(fuzzer, player, planner)
    this.parts = parts
    this.config = executor.config.invariant
    this.trials = trials
    this.steering = guide && new Steering({ pacer, guide, random, player, planner, trials })
  }

  /** Without a finding, the chain is left at the end of the last sequence. */
  async explore(): Promise<Finding | undefined> {
    while (this.config.depth > 0 && this.parts.allowance.allows(this.totals.runs)) {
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
    let rejects = 0
    // How many calls it took to get to the last thing that was new.
    let promising = 0

    while (entries.length < this.config.depth) {
      if (allowance.isTimeUp) return this.catchUp()
      const pause = executor.pacer.beat()
      if (pause) {
        executor.reportProgress(totals.runs, allowance.runs)
        await pause
      }
      const pending = this.call(entries.length + 1)
      const trial = pending instanceof Promise ? await pending : pending
      const { step, ending, breach, news, reentries } = trial
      step.action.counts.calls++
      planner.noteEnding(ending === 'discarded')
      if (ending === 'discarded') {
        step.action.counts.discards++
        if (planner.isFresh && ++rejects > this.config.maxAssumeRejects)
          return { kind: 'tooManyRejects' }
        continue
      }
      const hasReverted = ending === 'reverted'
      const isNotable = news !== 0 || !planner.isFresh
      entries.push({ action: step.action, input: step.input, hasReverted, reentries, isNotable })
      this.hasCalled = true
      if (hasReverted) {
        step.action.counts.reverts++
        totals.reverts++
      } else {
        if (this.note(trial) || news !== 0) promising = entries.length
        const isChecked = this.trials.isCheckDue || player.isOptimizing
        this.unchecked = isChecked ? undefined : { checkpoint: player.here, length: entries.length }
        this.trials.isCheckDue = false
      }
      if (breach) return this.finding(breach)
    }

    executor.witness?.countRun()
    totals.runs++
    totals.calls += entries.length
    if (fuzzer.guide && promising > 0) planner.keepOpening(entries.slice(0, promising))
    const breach = await player.finish()
    return breach ? this.finding(breach) : this.catchUp()
  }

  /** Makes the check that the last calls of a sequence have put off by reverting. */
  private async catchUp(): Promise<Finding | undefined> {
    const { player } = this.parts
    if (!this.unchecked) return undefined
    player.goTo(this.unchecked.checkpoint)
    this.entries.length = this.unchecked.length
    const breach = await player.check()
    return breach && this.finding(breach)
  }

  /** `place` counts from 1. */
  private call(place: number): MaybePromise<Trial> {
    const { player, planner } = this.parts
    const { checkInterval, depth } = this.config
    const { trials, steering } = this
    const before = player.here
    trials.isCheckDue ||= place === depth || place % checkInterval === 0
    const trial = trials.run(planner.next(before.actions))
    return steering ? andThen(trial, (first) => steering.steer(before, first)) : trial
  }

  private startSequence(): Entry[] {
    const { executor, fuzzer, player, planner } = this.parts
    const { runs } = this.totals
    player.goTo(player.origin)
    planner.startSequence()
    fuzzer.harvester.startRun()
    this.trials.isHarvested = runs < HARVESTED_RUNS || runs % HARVEST_INTERVAL === 0
    this.cheatSeed = fuzzer.cheatSeed(runs)
    executor.cheats.settings.seed = this.cheatSeed
    this.trials.isCheckDue = false
    this.unchecked = undefined
    this.entries = []
    return this.entries
  }

  private finding(breach: Breach): Finding {
    return { kind: 'breach', breach, steps: this.entries, cheatSeed: this.cheatSeed }
  }

  /** Learns from a call that succeeded and is kept. Returns whether it set a new best value. */
  private note({ step, result }: Trial): boolean {
    const { fuzzer, planner, player } = this.parts
    planner.remember(step.input)
    fuzzer.harvester.addData(result.output)
    const value = player.isOptimizing ? objectiveOf(player.output) : undefined
    if (value === undefined || (this.best && value <= this.best.value)) return false
    this.best = { value, steps: [...this.entries], cheatSeed: this.cheatSeed }
    return true
  }
}
