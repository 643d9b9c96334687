import { DEFAULT_SENDER } from '#cheatcodes'
import { fromHex } from '#evm'
import {
  type Corpus,
  Fuzzer,
  Leads,
  Planner,
  type Recording,
  type SavedFailures,
  Senders,
} from '#fuzz'
import { failuresOf, verdictWith } from '../../results/failures.ts'
import { LogOfRuns, recordsOf } from '../../results/records.ts'
import {
  crashed,
  type Failure,
  type Measurement,
  type Replay,
  type SearchReport,
  type Verdict,
} from '../../results/results.ts'
import type { Test } from '../../selection/discovery.ts'
import type { TestContext } from '../../suite/context.ts'
import { explain } from '../../suite/explain.ts'
import {
  type Conclusion,
  corpusOf,
  nothingChecked,
  savedFailuresOf,
  subjectOf,
  tooManyRejects,
} from '../campaign.ts'
import { Allowance } from '../parts.ts'
import { SetUpError } from './artifacts.ts'
import { surveyBranches } from './conditions.ts'
import { readDeclarations } from './declarations.ts'
import { describeSequence } from './describe.ts'
import { Explorer } from './explorer.ts'
import { Failures } from './failures.ts'
import { kinOf, patternFor } from './groups.ts'
import { type Invariant, Invariants, objectiveOf } from './invariants.ts'
import { Player, SILENT_FAILURE } from './player.ts'
import { Purse } from './purse.ts'
import { Repertoire } from './repertoire.ts'
import { Replayer } from './replayer.ts'
import { TargetSelection } from './targets.ts'
import { unitTestCalls } from './unit-test-calls.ts'

const ALL_REVERTED =
  'Every call of the campaign reverted, so the invariant was tested only on the state after setUp. ' +
  'Bound the inputs in a handler, or set fail_on_revert to see the first reason.'
const NO_CALLS = { kind: 'invariant', runs: 0, calls: 0, reverts: 0 } as const

/** By signature. A test is missing if the campaign ended early, for a failure that is not its own. */
export type Verdicts = Map<string, Verdict>

/** One search for all the invariants of a suite that have the same settings. */
class InvariantCampaign {
  private readonly context: TestContext
  private readonly senders: Senders
  private readonly player: Player
  private readonly invariants: Invariants
  private readonly fuzzer: Fuzzer
  private readonly corpus: Corpus
  private readonly leads: Leads | undefined
  private readonly saved: ReadonlyMap<string, SavedFailures>
  private readonly replay: Replay
  private readonly failures: Failures
  private readonly allowance: Allowance
  private readonly explorer: Explorer
  private readonly totalsAtFailure = new Map<string | undefined, Explorer['totals']>()
  private readonly passes = new Map<Invariant, Omit<Conclusion, 'status'>>()

  constructor(context: TestContext, tests: Test[], player: Player, senders: Senders) {
    const { executor, contract, part, findings } = context
    const { branches } = executor.chain
    const settings = executor.config.invariant
    const subject = subjectOf(context, tests.map(({ signature }) => signature).join())
    const { kin, corpusName } = kinOf(context)
    const invariants = new Invariants(context, player, tests)
    const options = { settings, avoidsContracts: false, isSender: senders.allows }
    const fuzzer = new Fuzzer(subject, options)
    for (const address of findings.contracts.keys()) fuzzer.dictionary.addStored(BigInt(address))
    const leads = branches && new Leads(branches)
    // An `afterInvariant` may well assert that every function has been called.
    const usesAllActions = invariants.hook !== undefined
    const { depth } = settings
    const planner = new Planner({ fuzzer, senders, player, leads, depth, usesAllActions })
    const corpus = corpusOf(context, settings, corpusName)
    const saved = new Map(
      kin.map(({ signature }) => [signature, savedFailuresOf(context, settings, signature)]),
    )
    const { seed, isGuided } = subject
    const replay = { seed, isGuided, matchTest: patternFor(contract, tests) }
    const onFailure = (failure: Failure): void => this.report(failure)
    const failures = new Failures({ context, player, invariants, saved, replay, onFailure })
    const allowance = new Allowance(settings, part)
    const parts = { fuzzer, player, planner, invariants, failures, allowance, leads, branches }

    this.context = context
    this.senders = senders
    this.player = player
    this.invariants = invariants
    this.fuzzer = fuzzer
    this.corpus = corpus
    this.leads = leads
    this.saved = saved
    this.replay = replay
    this.failures = failures
    this.allowance = allowance
    this.explorer = new Explorer({ ...parts, senders, corpus, listener: context.listener })
  }

  async run(): Promise<Verdicts> {
    const { failures, invariants, replay } = this
    const { executor } = this.context
    const { branches } = executor.chain
    let search: SearchReport | undefined
    try {
      await failures.replaySaved(this.senders)
      this.allowance.start()
      const isLong = this.corpus.isOnDisk || executor.config.invariant.timeout !== undefined
      // Coverage would take the paths of the unit tests for ones that it has counted.
      const isSeeded = isLong && !executor.meter && !this.allowance.isHelping
      const seeds = isSeeded ? await unitTestCalls(this.context, this.player, this.allowance) : []
      branches?.start()
      await this.search(seeds)
      search = this.describeSearch()
    } catch (cause) {
      const { reason = '', stack } = crashed(cause)
      const invariant = invariants.running?.signature
      failures.abandon()
      failures.add({ id: `${invariant} ${reason}`, invariant, reason, stack, replay })
      failures.endSearch = true
    } finally {
      branches?.stop()
      this.fuzzer.close()
      this.player.close()
    }
    return new Map(
      invariants.all.flatMap((invariant) => {
        const verdict = this.verdictOn(invariant, search)
        return verdict ? [[invariant.signature, verdict]] : []
      }),
    )
  }

  private async search(seeds: readonly Recording[]): Promise<void> {
    const { explorer, failures, invariants } = this
    const { executor } = this.context
    const { maxAssumeRejects } = executor.config.invariant
    await explorer.explore(seeds)
    const resume = executor.chain.branches?.pause()
    if (!failures.endSearch) for (const each of invariants.live) await this.takeRecords(each)
    await failures.settle()
    if (failures.hasCrashed) return
    if (!failures.endSearch) for (const each of invariants.live) await this.shrinkBest(each)
    await explorer.close()
    await failures.settle()
    resume?.()
    const isExcused = failures.found.length > 0 || this.allowance.mayBeIdle
    const hasRejected = explorer.counts.list().length > 0
    const reason = explorer.hasRejectedTooMany
      ? tooManyRejects(maxAssumeRejects)
      : !explorer.hasCalled &&
        !isExcused &&
        nothingChecked(executor.config, 'invariant', hasRejected)
    if (reason) failures.add({ id: reason, reason, ...recordsOf(executor.cheats) })
  }

  /** The logs are those of the last sequence, then the invariant's, then those of `afterInvariant`. */
  private async takeRecords(invariant: Invariant): Promise<void> {
    const { player, invariants } = this
    const { cheats, config } = player.executor
    player.tidy()
    const { labels } = recordsOf(cheats)
    const log = new LogOfRuns(cheats)
    for (const question of config.verbosity >= 2 ? [invariant, invariants.afterwards] : []) {
      if (!question) continue
      await player.ask(question)
      log.keepRun()
    }
    this.passes.set(invariant, { labels, logs: log.logs })
  }

  private async shrinkBest(invariant: Invariant): Promise<void> {
    const { best } = invariant
    if (!best) return
    const shrunk = await new Replayer(this.player).shrink(
      best,
      { invariant },
      ({ answer }) => answer !== undefined && objectiveOf(answer) === best.value,
    )
    const { steps } = shrunk ?? best
    const sequence = describeSequence(this.context.project.build, steps, best.steps.length)
    this.passes.set(invariant, { ...this.passes.get(invariant), sequence })
  }

  private describeSearch(): SearchReport {
    const { context, leads } = this
    const { chain, config } = context.executor
    const isShown = config.invariant.showMetrics
    return {
      tests: this.invariants.all.map(({ signature }) => signature),
      corpusSize: leads?.all.length ?? 0,
      ...(isShown && chain.branches
        ? surveyBranches(context, chain.branches)
        : { branches: new Map(), conditions: new Map() }),
    }
  }

  private report(failure: Failure): void {
    const calls = failure.sequence?.calls ?? []
    const reverts = calls.filter(({ hasReverted }) => hasReverted).length
    const totals = failure.replay?.isFromFile
      ? { runs: 1, calls: calls.length, reverts }
      : { ...this.explorer.totals }
    if (failure.invariant) this.totalsAtFailure.set(failure.invariant, totals)
    const tests = this.invariants.all.map(({ signature }) => signature)
    this.context.listener.onNotice({ failure, tests, measurement: { ...NO_CALLS, ...totals } })
  }

  private verdictOn(invariant: Invariant, search: SearchReport | undefined): Verdict | undefined {
    const { explorer, failures } = this
    const { signature, best } = invariant
    const own = failuresOf(signature, failures.found)
    if (own.length === 0 && failures.endSearch) return undefined
    const { showMetrics } = this.context.executor.config.invariant
    const measurement: Measurement = {
      kind: 'invariant',
      ...(this.totalsAtFailure.get(signature) ?? explorer.totals),
      functions: showMetrics ? explorer.counts.list() : [],
      bestValue: own.length === 0 ? best?.value : undefined,
      search,
    }
    const isLast = invariant === this.invariants.all.at(-1)
    const warnings = [
      ...(this.saved.get(signature)?.warnings ?? []),
      ...(isLast ? this.corpus.warnings : []),
      ...(own.length === 0 && explorer.counts.haveAllFailed ? [ALL_REVERTED] : []),
    ]
    const passed = own.length === 0 && this.passes.get(invariant)
    return verdictWith({ ...passed, status: 'Success', measurement, warnings }, own)
  }
}

function setUpFailure({ signature }: Test, cause: string, rest?: Partial<Failure>): Verdict {
  const reason = `failed to set up invariant testing environment: ${cause}`
  const failure = { ...rest, id: signature, invariant: signature, reason }
  return verdictWith({ status: 'Failure', measurement: NO_CALLS }, [failure])
}

/** What ends a test if its invariant is skipped, or does not hold before any call. */
async function checkAtStart({ executor }: TestContext, test: Test): Promise<Verdict | undefined> {
  if (!test.signature.endsWith('()'))
    return setUpFailure(test, 'Invariant test function should have no inputs')
  const start = executor.chain.mark()
  await executor.pacer.beat()
  const result = await executor.call(fromHex(test.selector), DEFAULT_SENDER)
  const skip = executor.skipOf(result)
  let verdict: Verdict | undefined = skip && { status: 'Skipped', ...skip, measurement: NO_CALLS }
  if (!skip && !(await executor.hasPassed(result))) {
    verdict = setUpFailure(test, executor.reasonFor(result) ?? SILENT_FAILURE, {
      ...recordsOf(executor.cheats),
      ...(await explain(executor, start, result, { hasFailed: true, invariant: test.signature })),
    })
  }
  start.rollBack()
  return verdict
}

/** Makes sequences of calls to the suite's targets, and checks the invariants after each call. */
export async function runInvariantTests(context: TestContext): Promise<Verdicts> {
  const { executor, tests } = context
  const verdicts: Verdicts = new Map()
  for (const test of tests) {
    try {
      const verdict = await checkAtStart(context, test)
      if (verdict) verdicts.set(test.signature, verdict)
    } catch (cause) {
      return new Map([[test.signature, crashed(cause)]])
    }
  }
  const unskipped = tests.filter(({ signature }) => verdicts.get(signature)?.status !== 'Skipped')
  const live = tests.filter(({ signature }) => !verdicts.has(signature))
  if (unskipped.length === 0) return verdicts
  try {
    // forge reports a fault in the targets before one in the invariant.
    const declarations = await readDeclarations(executor)
    const repertoire = new Repertoire(context, new TargetSelection(context, declarations))
    const hasFailed = live.length < unskipped.length
    if (live.length === 0 || (hasFailed && executor.settings.failFast)) return verdicts
    const senders = new Senders(declarations.targetSenders, declarations.excludeSenders)
    const purse = await Purse.open(executor.chain.world, senders)
    const player = new Player(executor, repertoire, purse)
    const campaign = new InvariantCampaign(context, live, player, senders)
    return new Map([...verdicts, ...(await campaign.run())])
  } catch (error) {
    if (!(error instanceof SetUpError)) throw error
    for (const test of unskipped) verdicts.set(test.signature, setUpFailure(test, error.message))
    return verdicts
  }
}
