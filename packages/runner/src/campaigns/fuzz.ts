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
  fixtureValues,
  type Input,
  Inputs,
  isSameFailure,
  ShrinkBudget,
  shapeOfFields,
  shrinkInput,
  type Tuple,
} from '#fuzz'
import { type ContractFunction, findFunction } from '#project'
import { describeCounterexample } from '../results/counterexample.ts'
import { LogOfRuns, recordsOf } from '../results/records.ts'
import { crashed, type Replay, type Verdict } from '../results/results.ts'
import type { TestContext } from '../suite/context.ts'
import { testGas } from '../suite/executor.ts'
import { explain } from '../suite/explain.ts'
import { Campaign, type Conclusion } from './campaign.ts'
import { Allowance } from './parts.ts'

const MAX_SHRINK_RUNS = 5000

interface Run {
  calldata: Uint8Array
  result: TransactionResult
  ending: 'passed' | 'rejected' | 'failed'
}

class FuzzCampaign extends Campaign {
  private readonly test: ContractFunction
  private readonly shape: Tuple
  private readonly start: Mark
  private readonly tally = new GasTally()
  private readonly log: LogOfRuns | undefined
  private readonly earlierAssertion = this.context.executor.cheats.stateOf(testLogs).failedAssertion
  private lastCalldata: Uint8Array | undefined
  private firstCase = { gasUsed: 0n, intrinsicGas: 0n }

  constructor(context: TestContext) {
    const { executor, project, contract, test } = context
    // These may throw, so they come before the fuzzer's hooks go on the chain.
    const found = findFunction(project.build, contract, test.signature)
    const shape = shapeOfFields(found.inputs)
    super(context, { settings: executor.config.fuzz, avoidsContracts: true })
    this.test = found
    this.shape = shape
    this.start = executor.chain.mark()
    this.log = executor.config.fuzz.showLogs ? new LogOfRuns(executor.cheats) : undefined
  }

  async verdict(): Promise<Verdict> {
    const conclusion = await this.conclude().finally(() => this.fuzzer.close())
    const { firstCase, tally, log } = this
    const gasCounts = this.context.part.count > 1 ? tally.counts : undefined
    return {
      ...conclusion,
      ...(log && { logs: log.logs }),
      warnings: this.saved.warnings,
      measurement: { kind: 'fuzz', firstCase, gasCounts, ...tally.summarize() },
    }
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
      if (!startsWith(calldata, this.test.selector) || !tryDecode(this.test.inputs, calldata, 4)) {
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
    const { fuzzer, shape, tally, test } = this
    const { executor, fixtures, part } = this.context
    const { fuzz } = executor.config
    const allowance = new Allowance(fuzz, part)
    const maxRejects = Math.ceil(fuzz.maxTestRejects / part.count) || Infinity
    const inputs = new Inputs(fuzzer, shape, fixtureValues(test.inputs, fixtures))

    let last: Run | undefined
    for (let count = 0, rejects = 0; allowance.allows(tally.runs); count++) {
      const pause = executor.pacer.beat()
      if (pause) {
        executor.reportProgress(tally.runs, allowance.runs)
        await pause
      }
      executor.cheats.settings.seed = fuzzer.cheatSeed(count)
      const input = inputs.next()
      const pending = this.run(encodeCall(test.selector, shape, input))
      const run = pending instanceof Promise ? await pending : pending
      inputs.learn()
      last = run

      if (run.ending === 'rejected') {
        // Guidance seeks out the edges of assumptions, which the test is not to blame for.
        if (!inputs.isFresh || ++rejects <= maxRejects) continue
        return this.tooManyRejects(fuzz.maxTestRejects)
      }
      if (run.ending === 'failed') {
        const skip = executor.skipOf(run.result)
        if (!skip) return this.shrink(input, run)
        return { status: 'Skipped', reason: skip.reason, ...recordsOf(executor.cheats) }
      }
      this.log?.keepRun()
      executor.witness?.countRun()
      const { gasUsed, intrinsicGas } = run.result
      if (tally.runs === 0) this.firstCase = { gasUsed, intrinsicGas }
      tally.add(testGas(run.result))
    }
    fuzzer.close()
    if (!last || tally.runs === 0) return this.nothingChecked('fuzz', last !== undefined)
    return {
      status: 'Success',
      ...recordsOf(executor.cheats),
      ...(await explain(executor, this.start, last.result, { hasFailed: false })),
    }
  }

  /** The failure is saved first, so that an interrupt loses nothing. */
  private async shrink(input: Input, first: Run): Promise<Conclusion> {
    const { executor } = this.context
    const { fuzzer, shape, test } = this
    fuzzer.close()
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
      return this.unshrunk(original, error)
    }
  }

  private save({ calldata }: Run): Replay {
    const { seed } = this.context.executor.cheats.settings
    return this.saveCalls(seed, { calls: [{ calldata: toHex(calldata) }] })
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
