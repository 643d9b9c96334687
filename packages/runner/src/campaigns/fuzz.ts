import { GasTally } from '#analysis'
import { isAssumeRejection, testLogs, tryDecode, VM_ADDRESS } from '#cheatcodes'
import {
  andThen,
  fromHex,
  type Mark,
  type MaybePromise,
  startsWith,
  type TransactionResult,
  toHex,
} from '#evm'
import {
  encodeCall,
  Fuzzer,
  fixtureValues,
  fromAbiValues,
  type Input,
  Inputs,
  isInRange,
  isSameFailure,
  type SavedFailures,
  ShrinkBudget,
  shapeOfFields,
  shrinkInput,
  type Tuple,
  withEnums,
} from '#fuzz'
import { type ContractFunction, findFunction } from '#project'
import { describeCounterexample } from '../results/counterexample.ts'
import { LogOfRuns, recordsOf } from '../results/records.ts'
import { crashed, type Replay, type Verdict } from '../results/results.ts'
import type { TestContext } from '../suite/context.ts'
import { testGas } from '../suite/executor.ts'
import { explain } from '../suite/explain.ts'
import {
  type Conclusion,
  NOT_SHRUNK,
  nothingChecked,
  savedFailuresOf,
  subjectOf,
  tooManyRejects,
} from './campaign.ts'
import { FuzzCorpus } from './fuzz-corpus.ts'
import { Allowance } from './parts.ts'

const MAX_SHRINK_RUNS = 5000

interface Run {
  calldata: Uint8Array
  result: TransactionResult
  ending: 'passed' | 'rejected' | 'failed'
}

class FuzzCampaign {
  private readonly context: TestContext
  private readonly fuzzer: Fuzzer
  private readonly saved: SavedFailures
  /** How to come by the same failure again. */
  private readonly replay: Replay
  private readonly allowance: Allowance
  private corpus: FuzzCorpus | undefined = undefined
  private readonly test: ContractFunction
  private readonly shape: Tuple
  private readonly start: Mark
  private readonly tally = new GasTally()
  private readonly log: LogOfRuns | undefined
  private readonly earlierAssertion: object | undefined
  private lastCalldata: Uint8Array | undefined = undefined
  private firstCase = { gasUsed: 0n, intrinsicGas: 0n }

  constructor(context: TestContext) {
    const { executor, project, contract, test } = context
    // These may throw, so they come before the fuzzer's hooks go on the chain.
    const found = findFunction(project.build, contract, test.signature)
    const shape = withEnums(project.build, shapeOfFields(found.inputs), found.parameters ?? [])
    const settings = executor.config.fuzz
    const subject = subjectOf(context, test.signature)
    this.context = context
    this.fuzzer = new Fuzzer(subject, { settings, avoidsContracts: true })
    this.saved = savedFailuresOf(context, settings, test.signature)
    this.replay = { seed: subject.seed, fuzzRuns: settings.runs, isGuided: subject.isGuided }
    this.allowance = new Allowance(settings, context.part)
    this.earlierAssertion = executor.cheats.stateOf(testLogs).failedAssertion
    this.test = found
    this.shape = shape
    this.start = executor.chain.mark()
    this.log = executor.config.fuzz.showLogs ? new LogOfRuns(executor.cheats) : undefined
  }

  async verdict(): Promise<Verdict> {
    const conclusion = await this.conclude().finally(() => this.endSearch())
    if (conclusion.status !== 'Success') this.allowance.end()
    const { firstCase, tally, log } = this
    const gasCounts = this.context.part.count > 1 ? tally.counts : undefined
    return {
      ...conclusion,
      ...(log && { logs: log.logs }),
      warnings: this.saved.warnings,
      measurement: { kind: 'fuzz', firstCase, gasCounts, ...tally.summarize() },
    }
  }

  private endSearch(): void {
    this.fuzzer.close()
    this.saved.warnings.push(...(this.corpus?.close() ?? []))
    this.corpus = undefined
  }

  /** An input on which a handler throws, or the test never ends, is a counterexample too. */
  private async conclude(): Promise<Conclusion> {
    try {
      return (await this.replaySaved()) ?? (await this.search())
    } catch (cause) {
      const { lastCalldata, test } = this
      const counterexample = lastCalldata && describeCounterexample(test.inputs, lastCalldata)
      return { ...crashed(cause), counterexample, replay: this.replay }
    }
  }

  private run(calldata: Uint8Array): MaybePromise<Run> {
    this.lastCalldata = calldata
    const { executor } = this.context
    this.start.rollBack()
    return andThen(executor.call(calldata), (result) => {
      if (isAssumeRejection(result.output)) return { calldata, result, ending: 'rejected' }
      return andThen(this.isExcused(result) || executor.hasPassed(result), (hasPassed) => ({
        calldata,
        result,
        ending: hasPassed ? 'passed' : 'failed',
      }))
    })
  }

  /**
   * With `fail_on_revert` off, forge passes a run whose first revert is in the code under test. It
   * does so even if that revert was caught and an assertion then failed, which is not excused here.
   */
  private isExcused({ status }: TransactionResult): boolean {
    const { chain, cheats, config, target, fault } = this.context.executor
    if (config.fuzz.failOnRevert || fault || status === 'success') return false
    if (cheats.stateOf(testLogs).failedAssertion !== this.earlierAssertion) return false
    const reverter = chain.firstReverter ?? target
    return reverter !== target && reverter !== VM_ADDRESS
  }

  /** Saved inputs that pass count for nothing, and leave the campaign as it would be without them. */
  private async replaySaved(): Promise<Conclusion | undefined> {
    const { executor } = this.context
    for (const { file, seed, cheatSeed, calls } of this.saved.load()) {
      const calldata = fromHex(calls[0]?.calldata ?? '0x')
      const { selector, inputs } = this.test
      const args = startsWith(calldata, selector) && tryDecode(inputs, calldata, 4)
      if (!args || !isInRange(this.shape, fromAbiValues(inputs, args))) {
        this.saved.ignore(file, 'its calldata does not fit the test')
        continue
      }
      await executor.pacer.beat()
      executor.cheats.settings.seed = BigInt(cheatSeed)
      const run = await this.run(calldata)
      if (run.ending !== 'failed' || executor.skipOf(run.result)) continue
      this.log?.keepRun()
      const replay = { ...this.replay, seed: BigInt(seed), file, isFromFile: true }
      return this.failure(run, replay)
    }
    return undefined
  }

  // The loop awaits only what is pending: an await costs as much as a small run.
  private async search(): Promise<Conclusion> {
    const { fuzzer, shape, tally, test, allowance } = this
    const { executor, fixtures, part, listener } = this.context
    const { fuzz } = executor.config
    const maxRejects = Math.ceil(fuzz.maxTestRejects / part.count) || Infinity
    allowance.start()
    const inputs = new Inputs(fuzzer, shape, fixtureValues(test.inputs, fixtures))
    const corpus = FuzzCorpus.open(this.context, test.inputs, shape)
    this.corpus = corpus

    let last: Run | undefined
    let hasDrawn = false
    allowance.leaveTimeToSearch()
    for (let count = 0, rejects = 0; allowance.allows(tally.runs); count++) {
      const pause = executor.pacer.beat()
      if (pause) {
        const status = { calls: count, failures: 0, ...corpus?.status }
        listener.onProgress(allowance.fractionDone(tally.runs), status)
        await pause
      }
      // Past its share of the time, the corpus takes turns with the search.
      const recalled =
        corpus && (count % 2 === 1 || allowance.hasTimeFor('recall')) ? corpus.next() : undefined
      const cheatSeed = recalled?.cheatSeed ?? fuzzer.cheatSeed(count)
      executor.cheats.settings.seed = cheatSeed
      const input = inputs.next(recalled?.input)
      const pending = this.run(encodeCall(test.selector, shape, input))
      const run = pending instanceof Promise ? await pending : pending
      inputs.learn(run.ending === 'rejected')
      last = run
      hasDrawn ||= !recalled
      if (!hasDrawn) allowance.leaveTimeToSearch()
      if (run.ending !== 'failed') corpus?.note(run.calldata, cheatSeed, recalled)

      if (run.ending === 'rejected') {
        // Guidance seeks out the edges of assumptions, which the test is not to blame for.
        if (!inputs.isFresh || ++rejects <= maxRejects) continue
        const reason = tooManyRejects(fuzz.maxTestRejects)
        return { status: 'Failure', reason, ...recordsOf(executor.cheats) }
      }
      if (run.ending === 'failed') {
        const skip = executor.skipOf(run.result)
        if (!skip) return this.shrink(input, run)
        return { status: 'Skipped', reason: skip.reason, ...recordsOf(executor.cheats) }
      }
      // The corpus comes on top of the runs, or a large one would leave none for what is new.
      if (recalled) continue
      this.log?.keepRun()
      executor.witness?.countRun()
      const { gasUsed, intrinsicGas } = run.result
      if (tally.runs === 0) this.firstCase = { gasUsed, intrinsicGas }
      tally.add(testGas(run.result))
    }
    this.endSearch()
    if (!last || tally.runs === 0) {
      if (allowance.mayBeIdle) return { status: 'Success' }
      const reason = nothingChecked(executor.config, 'fuzz', last !== undefined)
      return { status: 'Failure', reason }
    }
    return {
      status: 'Success',
      ...recordsOf(executor.cheats),
      ...(await explain(executor, this.start, last.result, { hasFailed: false })),
    }
  }

  /** The failure is saved first, so that an interrupt loses nothing. */
  private async shrink(input: Input, first: Run): Promise<Conclusion> {
    const { executor } = this.context
    const { shape, test } = this
    this.endSearch()
    this.allowance.end()
    const reason = executor.reasonFor(first.result)
    const isSame = ({ ending, result }: Run): boolean =>
      ending === 'failed' && isSameFailure(executor.reasonFor(result), reason)
    const original = this.describe(first, this.save(first))
    if (executor.settings.givesOnlyVerdicts) return original

    const budget = new ShrinkBudget(MAX_SHRINK_RUNS)
    try {
      const smallest = await shrinkInput(shape, input, budget, async (candidate) => {
        await executor.pacer.beat()
        const run = await this.run(encodeCall(test.selector, shape, candidate))
        budget.spend(run.result.gasUsed)
        return isSame(run)
      })
      const last = await this.run(encodeCall(test.selector, shape, smallest))
      this.log?.keepRun()
      // A test that reads files, the clock or a program need not fail twice.
      return isSame(last) ? await this.failure(last, this.save(last)) : original
    } catch (error) {
      this.saved.warnings.push(NOT_SHRUNK)
      return { ...original, stack: crashed(error).stack }
    }
  }

  private save({ calldata }: Run): Replay {
    const { replay, saved, context } = this
    const seeds = {
      seed: String(replay.seed),
      cheatSeed: String(context.executor.cheats.settings.seed),
    }
    return { ...replay, file: saved.save({ ...seeds, calls: [{ calldata: toHex(calldata) }] }) }
  }

  private describe({ calldata, result }: Run, replay: Replay): Conclusion {
    const { executor } = this.context
    return {
      status: 'Failure',
      reason: executor.reasonFor(result),
      counterexample: describeCounterexample(this.test.inputs, calldata),
      replay,
      ...recordsOf(executor.cheats),
    }
  }

  /** Expects the run to have been the last. */
  private async failure(run: Run, replay: Replay): Promise<Conclusion> {
    this.context.executor.witness?.countRun()
    const conclusion = this.describe(run, replay)
    const found = await explain(this.context.executor, this.start, run.result, { hasFailed: true })
    return { ...conclusion, ...found }
  }
}

/** Calls the test with one input after another, each from the same state, until one fails. */
export function runFuzzTest(context: TestContext): Promise<Verdict> {
  return new FuzzCampaign(context).verdict()
}
