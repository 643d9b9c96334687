import { codeAt } from '#analysis'
import type { InvariantConfig } from '#compiler'
import { andThen, type MaybePromise, toAddress } from '#evm'
import {
  type Corpus,
  Digger,
  type Entry,
  nearestStep,
  type Recording,
  type Senders,
  Steering,
  type Step,
  type StoredEntry,
  toRecording,
  withStandIns,
} from '#fuzz'
import type { Listener } from '../../suite/context.ts'
import type { Executor } from '../../suite/executor.ts'
import { CallCounts } from './call-counts.ts'
import { type Trial, type TrialParts, Trials } from './trials.ts'

const HARVESTED_RUNS = 2
/** Harvesting is slow. Its runs get rarer, from the first interval to the last, while nothing is new. */
const HARVEST_INTERVALS = { first: 8, last: 32 }
/** The calls that digging may make for each call of a sequence. Bounded by runs, they add to the time. */
const DIGGING_SHARE = { long: 1.5, short: 0.15 }
/** The same for what is left of the corpus when its share of a timeout is over. */
const OVERDUE_SHARE = 8
/** A campaign is long if it is timed, and once it has made this many calls. */
const CALLS_UNTIL_LONG = 500_000
/** In a short campaign, a lead gets this many visits, and one more for so many calls. */
const LEAST_VISITS = 3
const CALLS_PER_VISIT = 20_000

export interface ExplorerParts extends TrialParts {
  senders: Senders
  corpus: Corpus
  listener: Listener
}

/** Runs one sequence after another from the state after `setUp`, and digs at leads between them. */
export class Explorer {
  readonly totals = { runs: 0, calls: 0, reverts: 0 }
  readonly counts = new CallCounts()
  /** Whether any call has been made that `vm.assume` did not reject. */
  hasCalled = false
  hasRejectedTooMany = false
  private readonly parts: ExplorerParts
  private readonly executor: Executor
  private readonly config: InvariantConfig
  private readonly trials: Trials
  private readonly steering: Steering<Trial> | undefined
  private readonly digger: Digger | undefined = undefined
  private readonly spares: StoredEntry[] = []
  private diggingCredit = 0
  private harvest = { run: 0, interval: HARVEST_INTERVALS.first, leads: 0 }

  constructor(parts: ExplorerParts) {
    const { fuzzer, player, planner, leads, branches, allowance, failures } = parts
    const { guide, random } = fuzzer
    const stage = new Trials(parts)
    this.parts = parts
    this.executor = player.executor
    this.config = player.executor.config.invariant
    this.trials = stage
    this.steering = guide && new Steering({ stage, guide, random, planner })
    const { depth } = this.config
    this.digger =
      leads && branches && new Digger({ fuzzer, planner, stage, leads, branches, depth })
    stage.onPause = () =>
      parts.listener.onProgress(allowance.fractionDone(this.totals.runs), {
        calls: stage.callCount,
        branches: leads?.branchCount,
        corpusSize: leads?.all.length,
        failures: failures.count,
      })
  }

  /** Starts from the corpus, and then from `seeds`. The chain is left at the end of the last sequence. */
  async explore(seeds: readonly Recording[]): Promise<void> {
    const { corpus, failures, allowance } = this.parts
    const goesOn = (): boolean =>
      allowance.allows(this.totals.runs) && !failures.endSearch && !this.hasRejectedTooMany
    const hasTime = (): boolean => allowance.hasTimeFor('recall')
    allowance.leaveTimeToSearch()
    if (this.config.depth === 0 || !goesOn()) return
    const overdue: Recording[] = []
    for (const entry of corpus.load()) {
      const isNew = await this.recall(entry, true, hasTime)
      // One that has not been run to its end may well reach something of its own.
      if (!hasTime()) overdue.push(entry)
      else if (!isNew && goesOn()) this.spares.push(entry)
    }
    for (const seed of seeds) await this.recall(seed, false, hasTime)
    allowance.leaveTimeToSearch()
    // Trimming and shrinking what those have found could take all the time that is left.
    if (goesOn()) await this.runSequence()
    while (overdue.length > 0 && goesOn()) {
      const end = this.trials.callCount + this.config.depth * OVERDUE_SHARE
      while (overdue.length > 0 && this.trials.callCount < end)
        await this.recall(overdue.shift() as Recording, true)
      if (goesOn()) await this.runSequence()
    }
    while (goesOn()) {
      for (const entry of corpus.receive()) await this.recall(entry, true)
      await failures.settle()
      await this.keepLeads()
      await this.dig()
      await this.runSequence()
    }
  }

  async close(): Promise<void> {
    await this.keepLeads()
    this.parts.corpus.close(this.spares)
  }

  /**
   * Makes as many of a recording's calls as the suite would. Returns whether they took a new branch.
   * One that no corpus has kept is from a unit test.
   */
  private async recall(
    { calls, cheatSeed }: Recording,
    isKept: boolean,
    hasTime = (): boolean => true,
  ): Promise<boolean> {
    const { fuzzer, player, senders, leads } = this.parts
    const { trials } = this
    const count = leads?.all.length
    player.restart(BigInt(cheatSeed))
    if (leads) leads.isRecalling = isKept
    for (const call of calls) {
      if (player.here.length === this.config.depth || trials.isOver || !hasTime()) break
      const step = nearestStep(call, player.here.actions, senders)
      await trials.beat()
      if (step) await trials.run(isKept ? step : this.withoutSecrets(step))
      fuzzer.guide?.abandon()
    }
    if (leads) leads.isRecalling = false
    return !leads || leads.all.length !== count
  }

  private withoutSecrets(step: Step): Step {
    const { world } = this.executor.chain
    return withStandIns(step, {
      ...this.parts,
      returned: this.trials.here.returned,
      timestamp: world.block.timestamp + step.input[2],
      hasCode: (address) => codeAt(world, toAddress(address)).length > 0,
    })
  }

  private async keepLeads(): Promise<void> {
    const { leads, corpus } = this.parts
    if (!corpus.isWanted) return void leads?.unsaved.splice(0)
    for (let lead = leads?.unsaved.shift(); lead; lead = leads?.unsaved.shift()) {
      await this.digger?.trim(lead)
      corpus.add(toRecording(lead))
    }
  }

  private async dig(): Promise<void> {
    const { fuzzer, leads } = this.parts
    const { trials, digger } = this
    if (!digger || !leads || !fuzzer.guide || this.totals.runs === 0) return
    const isLong = this.config.timeout !== undefined || this.totals.calls > CALLS_UNTIL_LONG
    const maxVisits = isLong ? Infinity : LEAST_VISITS + this.totals.calls / CALLS_PER_VISIT
    this.diggingCredit += this.config.depth * DIGGING_SHARE[isLong ? 'long' : 'short']
    while (this.diggingCredit > 0 && !trials.isOver) {
      const { callCount } = trials
      const lead = leads.next(fuzzer.random)
      const isWorthIt = lead && (isLong || leads.isPromising(lead))
      if (isWorthIt && lead.visits < maxVisits) await digger.visit(lead)
      this.diggingCredit -= trials.callCount - callCount || this.config.depth
    }
  }

  // The loop awaits only what is pending: an await costs as much as a small call.
  private async runSequence(): Promise<void> {
    const { fuzzer, player, planner, invariants } = this.parts
    const { totals, trials, counts, config, executor } = this
    const entries: Entry[] = []
    const { runs } = totals
    player.restart(fuzzer.cheatSeed(runs))
    const depth = this.drawDepth()
    planner.startSequence()
    fuzzer.harvester.startRun()
    trials.isHarvested = runs < HARVESTED_RUNS || this.isHarvestDue()
    // `promising` is how many entries it took to get to the last thing that was new.
    let [rejects, failures, promising] = [0, 0, 0]

    while (player.here.length < depth && failures < depth && !trials.isOver) {
      const pause = trials.beat()
      if (pause) await pause
      const { records } = invariants
      const pending = this.call()
      const { step, ending, result, news } = pending instanceof Promise ? await pending : pending
      const row = counts.of(step.action)
      row.calls++
      planner.noteEnding(ending === 'discarded')
      if (ending === 'discarded') {
        row.discards++
        this.hasRejectedTooMany = planner.isFresh && ++rejects > config.maxAssumeRejects
        if (this.hasRejectedTooMany) break
        continue
      }
      this.hasCalled = true
      totals.calls++
      if (ending === 'failed') failures++
      if (result.status !== 'success') {
        totals.reverts++
        counts.addRevert(row, () => executor.reasonFor(result))
      } else if (ending === 'succeeded') {
        const { action, input } = step
        entries.push({ action, input, isNotable: news !== 0 || !planner.isFresh })
        planner.remember(input)
        fuzzer.harvester.addData(result.output)
        if (news !== 0 || invariants.records !== records) promising = entries.length
      }
    }

    trials.isHarvested = false
    if (fuzzer.guide && promising > 0) planner.keepOpening(entries.slice(0, promising))
    player.tidy()
    const isWhole = player.here.length === depth
    if (isWhole || failures === depth) totals.runs++
    if (isWhole) {
      executor.witness?.countRun()
      await trials.finish()
    }
    await this.catchUp()
  }

  private drawDepth(): number {
    const { depth, depthMode, minDepth } = this.config
    const least = Math.max(minDepth, 1)
    if (depthMode === 'fixed' || depth <= least) return depth
    return least + this.parts.fuzzer.random.below(depth - least + 1)
  }

  private isHarvestDue(): boolean {
    const { harvest, totals } = this
    const { first, last } = HARVEST_INTERVALS
    const leads = this.parts.leads?.all.length ?? totals.runs
    const isStale = leads === harvest.leads
    if (totals.runs < harvest.run + (isStale ? harvest.interval : first)) return false
    const interval = isStale ? Math.min(last, 2 * harvest.interval) : first
    this.harvest = { run: totals.runs, interval, leads }
    return true
  }

  private call(): MaybePromise<Trial> {
    const { trials, steering } = this
    const before = trials.here
    const trial = trials.run(this.parts.planner.next())
    return steering ? andThen(trial, (first) => steering.steer(before, first)) : trial
  }

  /** Checks the last call that succeeded, if the calls after it have put that off by reverting. */
  private async catchUp(): Promise<void> {
    const { trials } = this
    let last = trials.here
    while (last.step?.hasReverted && last.previous) last = last.previous
    if (last.dueAt === last.length) return
    trials.goTo(last)
    await trials.check(true)
  }
}
