import { DEFAULT_SENDER } from '../../../cheatcodes/src/index.ts'
import { fromHex, toAddress } from '../../../evm/src/index.ts'
import { describeCounterexample } from '../counterexample.ts'
import { tooManyRejects } from '../fuzz/campaign.ts'
import { Fuzzer } from '../fuzz/fuzzer.ts'
import { Allowance } from '../fuzz/parts.ts'
import { type FoundFailure, SavedFailures } from '../fuzz/saved-failures.ts'
import { isSameFailure, ShrinkBudget } from '../fuzz/shrink.ts'
import { LogOfRuns, recordsOf } from '../records.ts'
import type { CallSequence, Replay, Verdict } from '../results.ts'
import type { TestContext } from '../suite/context.ts'
import { findFunction } from '../suite/functions.ts'
import { SetUpError } from './artifacts.ts'
import { CallCounts } from './call-counts.ts'
import { readDeclarations } from './declarations.ts'
import { Explorer, objectiveOf, type Sequence } from './explorer.ts'
import { Planner } from './planner.ts'
import { type Breach, Player, SILENT_FAILURE } from './player.ts'
import { Senders } from './senders.ts'
import { shrinkSequence } from './shrink.ts'
import { toSolidity } from './solidity.ts'
import { fromSavedCall, type Step, toSavedCall } from './steps.ts'
import { TargetSelection } from './targets.ts'

const ALL_REVERTED =
  'Every call of the campaign reverted, so the invariant was tested only on the state after setUp. ' +
  'Bound the inputs in a handler, or set fail_on_revert to see the first reason.'

/** What came of making a sequence's calls again. It stops at a call that fails. */
interface Rerun {
  steps: Step[]
  reverted: Set<Step>
  breach: Breach | undefined
  gas: bigint
}

type Conclusion = Omit<Verdict, 'measurement'>

class Campaign {
  private readonly context: TestContext
  private readonly fuzzer: Fuzzer
  private readonly player: Player
  private readonly senders: Senders
  private readonly explorer: Explorer
  private readonly saved: SavedFailures
  private readonly counts = new CallCounts()
  private readonly isOptimizing: boolean

  constructor(context: TestContext, selection: TargetSelection, senders: Senders) {
    const { executor, project, contract, test, part, setUpContracts } = context
    const settings = executor.config.invariant
    const { outputs } = findFunction(project.build, contract, test.signature)
    const [result] = outputs.map(({ type }) => type)
    const isOptimizing = outputs.length === 1 && result?.kind === 'int' && result.bits === 256
    const fuzzer = new Fuzzer(context, {
      settings,
      avoidsContracts: false,
      isSender: senders.allows,
    })
    for (const address of setUpContracts.keys()) fuzzer.dictionary.addStored(BigInt(address))
    const player = new Player(context, selection, this.counts)
    // An `afterInvariant` may well assert that every function has been called.
    const planner = new Planner(fuzzer, senders, settings.depth, player.hasAfterInvariant)
    const allowance = new Allowance(settings, part)

    this.context = context
    this.fuzzer = fuzzer
    this.player = player
    this.senders = senders
    this.isOptimizing = isOptimizing
    this.explorer = new Explorer({ executor, fuzzer, player, planner, allowance, isOptimizing })
    this.saved = new SavedFailures(context, settings.failurePersistDir)
  }

  async verdict(): Promise<Verdict> {
    try {
      const conclusion = (await this.replaySaved()) ?? (await this.search())
      const { totals, best } = this.explorer
      const functions = this.context.executor.config.invariant.showMetrics ? this.counts.list() : []
      const bestValue = conclusion.status === 'Success' ? best?.value : undefined
      const measurement = { kind: 'invariant', ...totals, functions, bestValue } as const
      return { ...conclusion, warnings: this.saved.warnings, measurement }
    } finally {
      this.fuzzer.close()
      this.player.close()
    }
  }

  /** `stepAt` is asked for each call in turn, as the calls before it may create its target. */
  private async rerun(
    cheatSeed: bigint,
    length: number,
    stepAt: (index: number) => Step | undefined,
  ): Promise<Rerun | undefined> {
    const { executor } = this.context
    const { player } = this
    const rerun: Rerun = { steps: [], reverted: new Set(), breach: undefined, gas: 0n }
    player.goTo(player.origin)
    executor.cheats.settings.seed = cheatSeed
    for (let index = 0; index < length && !rerun.breach; index++) {
      await executor.pacer.beat()
      const step = stepAt(index)
      if (!step) return undefined
      const { ending, result, breach } = await player.play(step)
      rerun.gas += result.gasUsed
      rerun.breach = breach
      if (ending !== 'discarded') rerun.steps.push(step)
      if (ending === 'reverted' && !breach) rerun.reverted.add(step)
    }
    player.output = undefined
    rerun.breach ??= await player.check()
    if (!this.isOptimizing) rerun.breach ??= await player.finish()
    return rerun
  }

  private rerunSteps({ steps, cheatSeed }: Sequence): Promise<Rerun | undefined> {
    const isTarget = (step?: Step): boolean =>
      this.player.here.actions.some(({ target }) => {
        const wanted = step?.action.target
        return (
          target.address === wanted?.address && target.method.selector === wanted.method.selector
        )
      })
    return this.rerun(cheatSeed, steps.length, (at) =>
      isTarget(steps[at]) ? steps[at] : undefined,
    )
  }

  private async replaySaved(): Promise<Conclusion | undefined> {
    for (const failure of this.saved.load()) {
      const rerun = await this.rerunSaved(failure)
      if (!rerun) this.saved.ignore(failure.file, 'its calls are no longer among the targets')
      if (!rerun?.breach) continue
      const { steps, reverted } = rerun
      Object.assign(this.explorer.totals, { runs: 1, calls: steps.length, reverts: reverted.size })
      const { file, seed } = failure
      const replay = { ...this.fuzzer.replay, seed: BigInt(seed), file, isFromFile: true }
      return this.failure(rerun, rerun.breach, steps.length, replay)
    }
    return undefined
  }

  private rerunSaved({ cheatSeed, calls }: FoundFailure): Promise<Rerun | undefined> {
    return this.rerun(BigInt(cheatSeed), calls.length, (index) => {
      const step = calls[index] && fromSavedCall(calls[index], this.player.here.actions)
      return step && this.senders.allows(step.input[1]) ? step : undefined
    })
  }

  private async search(): Promise<Conclusion> {
    const { executor } = this.context
    const finding = await this.explorer.explore()
    this.fuzzer.close()
    if (finding?.kind === 'breach') return this.shrink(finding, finding.breach)
    if (finding) {
      const reason = tooManyRejects(executor.config.invariant.maxAssumeRejects)
      return { status: 'Failure', reason, ...recordsOf(executor.cheats) }
    }
    const rows = this.counts.list()
    if (
      rows.length > 0 &&
      rows.every(({ calls, reverts, discards }) => calls === reverts + discards)
    ) {
      this.saved.warnings.push(ALL_REVERTED)
    }
    const { best } = this.explorer
    const sequence = best && (await this.shrinkBest(best, best.value))
    return { status: 'Success', sequence, ...(await this.finalRecords()) }
  }

  /** The logs are those of the last sequence, then the invariant's, then those of `afterInvariant`. */
  private async finalRecords(): Promise<Pick<Verdict, 'logs' | 'labels'>> {
    const { executor, test } = this.context
    const { player } = this
    player.goTo(player.here)
    const { labels } = recordsOf(executor.cheats)
    const log = new LogOfRuns(executor.cheats)
    await player.ask(test.signature, fromHex(test.selector), () => log.keepRun())
    player.goTo(player.here)
    await player.finish(() => log.keepRun())
    return { labels, logs: log.logs }
  }

  private async smallest(
    sequence: Sequence,
    isKept: (rerun: Rerun) => boolean,
  ): Promise<Rerun | undefined> {
    const budget = new ShrinkBudget(this.context.executor.config.invariant.shrinkRunLimit)
    const steps = await shrinkSequence(sequence.steps, budget, async (candidate) => {
      const rerun = await this.rerunSteps({ ...sequence, steps: candidate })
      budget.spend(rerun?.gas ?? 0n)
      return rerun !== undefined && isKept(rerun)
    })
    const rerun = await this.rerunSteps({ ...sequence, steps })
    return rerun && isKept(rerun) ? rerun : undefined
  }

  private async shrinkBest(sequence: Sequence, value: bigint): Promise<CallSequence> {
    const rerun = await this.smallest(sequence, () => objectiveOf(this.player.output) === value)
    return this.describe(rerun ?? { ...sequence, reverted: new Set() }, sequence.steps.length)
  }

  /** The failure is saved first, so that an interrupt loses nothing. */
  private async shrink(sequence: Sequence, first: Breach): Promise<Conclusion> {
    const { length } = sequence.steps
    const found = { steps: sequence.steps, reverted: new Set<Step>() }
    const original = this.conclude(found, first, length, this.save(sequence))
    try {
      const rerun = await this.smallest(
        sequence,
        ({ breach }) =>
          breach !== undefined &&
          breach.failedIn === first.failedIn &&
          isSameFailure(breach.reason, first.reason),
      )
      // A suite that reads files, the clock or a program need not fail twice.
      if (!rerun?.breach) return original
      const replay = this.save({ ...sequence, steps: rerun.steps })
      return await this.failure(rerun, rerun.breach, length, replay)
    } catch (error) {
      this.saved.warnings.push(`Shrinking was cut short: ${error}`)
      return original
    }
  }

  private save({ steps, cheatSeed }: Sequence): Replay {
    const { replay } = this.fuzzer
    const calls = steps.map(toSavedCall)
    const file = this.saved.save({ seed: String(replay.seed), cheatSeed: String(cheatSeed), calls })
    return { ...replay, file }
  }

  private describe(
    { steps, reverted }: Shown,
    originalLength: number,
    failedIn?: string,
  ): CallSequence {
    const calls = steps.map((step) => {
      const { contract, address, method } = step.action.target
      const [, sender, warp, roll] = step.input
      const call = {
        ...describeCounterexample(method.inputs, step.action.calldata(step.input)),
        sender: toAddress(sender),
        target: address,
        contract: contract.id,
        signature: method.signature,
        warp,
        roll,
      }
      return {
        ...call,
        solidity: toSolidity(this.context.project.build, step, call, reverted.has(step)),
      }
    })
    return { originalLength, calls, failedIn }
  }

  private conclude(
    shown: Shown,
    breach: Breach,
    originalLength: number,
    replay: Replay,
  ): Conclusion {
    return {
      status: 'Failure',
      reason: breach.reason,
      sequence: this.describe(shown, originalLength, breach.failedIn),
      replay,
      ...recordsOf(this.context.executor.cheats),
    }
  }

  /** Expects the breach to have been the last transaction. */
  private async failure(
    shown: Shown,
    breach: Breach,
    originalLength: number,
    replay: Replay,
  ): Promise<Conclusion> {
    return this.conclude(shown, breach, originalLength, replay)
  }
}

interface Shown {
  steps: readonly Step[]
  reverted: ReadonlySet<Step>
}

/** Ends a test that never got to its first sequence. */
function unexplored({ executor }: TestContext, conclusion: Conclusion): Verdict {
  const measurement = { kind: 'invariant', runs: 0, calls: 0, reverts: 0 } as const
  return { ...conclusion, ...recordsOf(executor.cheats), measurement }
}

/** Makes sequences of calls to the suite's targets, and checks the invariant after each call. */
export async function runInvariantTest(context: TestContext): Promise<Verdict> {
  const { executor, test } = context
  try {
    if (!test.signature.endsWith('()'))
      throw new SetUpError('Invariant test function should have no inputs')
    const start = executor.chain.mark()
    const first = await executor.call(fromHex(test.selector), DEFAULT_SENDER)
    const skip = executor.skipOf(first)
    if (skip) return unexplored(context, { status: 'Skipped', reason: skip.reason })
    const holds = await executor.hasPassed(first)
    const reason = executor.reasonFor(first) ?? SILENT_FAILURE
    const records = holds ? undefined : recordsOf(executor.cheats)
    start.rollBack()

    const declarations = await readDeclarations(executor)
    const selection = new TargetSelection(context, declarations)
    if (!holds) return { ...unexplored(context, setUpFailure(reason)), ...records }
    return await new Campaign(context, selection, new Senders(declarations)).verdict()
  } catch (error) {
    if (!(error instanceof SetUpError)) throw error
    return unexplored(context, setUpFailure(error.message))
  }
}

function setUpFailure(reason: string): Conclusion {
  return { status: 'Failure', reason: `failed to set up invariant testing environment: ${reason}` }
}
