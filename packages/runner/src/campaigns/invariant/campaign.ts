import { DEFAULT_SENDER } from '#cheatcodes'
import { fromHex } from '#evm'
import { isSameFailure, Planner, Senders, toSavedCall } from '#fuzz'
import { LogOfRuns, recordsOf } from '../../results/records.ts'
import { crashed, type Replay, type Verdict } from '../../results/results.ts'
import type { TestContext } from '../../suite/context.ts'
import { explain } from '../../suite/explain.ts'
import { Campaign, type Conclusion } from '../campaign.ts'
import { Allowance } from '../parts.ts'
import { SetUpError } from './artifacts.ts'
import { CallCounts } from './call-counts.ts'
import { readDeclarations } from './declarations.ts'
import { describeSequence } from './describe.ts'
import { type Explored, Explorer, objectiveOf } from './explorer.ts'
import { AFTER_INVARIANT, type Breach, Player, SILENT_FAILURE } from './player.ts'
import { Replayer, type Rerun, type Sequence } from './replayer.ts'
import { TargetSelection } from './targets.ts'

const ALL_REVERTED =
  'Every call of the campaign reverted, so the invariant was tested only on the state after setUp. ' +
  'Bound the inputs in a handler, or set fail_on_revert to see the first reason.'

class InvariantCampaign extends Campaign {
  private readonly player: Player
  private readonly senders: Senders
  private readonly explorer: Explorer
  private readonly replayer: Replayer
  private readonly counts = new CallCounts()

  constructor(context: TestContext, selection: TargetSelection, senders: Senders) {
    const { executor, part, findings } = context
    const settings = executor.config.invariant
    super(context, { settings, avoidsContracts: false, isSender: senders.allows })
    const { fuzzer } = this
    for (const address of findings.contracts.keys()) fuzzer.dictionary.addStored(BigInt(address))
    const player = new Player(context, selection, this.counts)
    // An `afterInvariant` may well assert that every function has been called.
    const planner = new Planner(fuzzer, senders, settings.depth, player.hasAfterInvariant)
    const allowance = new Allowance(settings, part)

    this.player = player
    this.senders = senders
    this.explorer = new Explorer({ executor, fuzzer, player, planner, allowance })
    this.replayer = new Replayer(player)
  }

  async verdict(): Promise<Verdict> {
    try {
      const conclusion = (await this.replaySaved()) ?? (await this.search())
      const { totals, best } = this.explorer
      const functions = this.context.executor.config.invariant.showMetrics ? this.counts.list() : []
      const bestValue = conclusion.status === 'Success' ? best?.value : undefined
      const measurement = { kind: 'invariant', ...totals, functions, bestValue } as const
      return { ...conclusion, warnings: this.saved.warnings, measurement }
    } catch (cause) {
      const measurement = { kind: 'invariant', ...this.explorer.totals } as const
      return { ...crashed(cause), replay: this.replay, measurement }
    } finally {
      this.fuzzer.close()
      this.player.close()
    }
  }

  private async replaySaved(): Promise<Conclusion | undefined> {
    for (const failure of this.saved.load()) {
      const { file, seed } = failure
      const rerun = await this.replayer.rerunSaved(failure, this.senders)
      if (!rerun) this.saved.ignore(file, 'the suite no longer makes its calls')
      if (!rerun?.breach) continue
      const calls = rerun.steps.length
      const reverts = rerun.steps.filter(({ hasReverted }) => hasReverted).length
      Object.assign(this.explorer.totals, { runs: 1, calls, reverts })
      const replay = { ...this.replay, seed: BigInt(seed), file, isFromFile: true }
      return this.explained(rerun, rerun.breach, calls, replay)
    }
    return undefined
  }

  private async search(): Promise<Conclusion> {
    const { executor, project } = this.context
    const finding = await this.explorer.explore()
    this.fuzzer.close()
    if (finding?.kind === 'breach') return this.shrink(finding, finding.breach)
    if (finding) return this.tooManyRejects(executor.config.invariant.maxAssumeRejects)
    if (!this.explorer.hasCalled)
      return this.nothingChecked('invariant', this.counts.list().length > 0)
    if (this.counts.haveAllFailed) this.saved.warnings.push(ALL_REVERTED)
    const { best } = this.explorer
    if (!best) return { status: 'Success', ...(await this.finalRecords()) }
    const isAsGood = (): boolean => objectiveOf(this.player.output) === best.value
    const { steps } = (await this.replayer.shrink(best, isAsGood)) ?? best
    const sequence = describeSequence(project.build, steps, best.steps.length)
    return { status: 'Success', sequence, ...(await this.finalRecords()) }
  }

  /** The logs are those of the last sequence, then the invariant's, then those of `afterInvariant`. */
  private async finalRecords(): Promise<Omit<Conclusion, 'status'>> {
    const { player } = this
    const { executor } = player
    player.goTo(player.here)
    const { labels } = recordsOf(executor.cheats)
    const log = new LogOfRuns(executor.cheats)
    await player.check(() => log.keepRun())
    player.goTo(player.here)
    await player.finish(() => log.keepRun())
    return { labels, logs: log.logs }
  }

  /** The failure is saved first, so that an interrupt loses nothing. */
  private async shrink(found: Explored, first: Breach): Promise<Conclusion> {
    const { length } = found.steps
    const original = this.failure(found, first, length, this.save(found, first))
    const isSame = ({ breach }: Rerun): boolean =>
      breach !== undefined &&
      breach.failedIn === first.failedIn &&
      isSameFailure(breach.reason, first.reason)
    try {
      const rerun = await this.replayer.shrink(found, isSame)
      // A suite that reads files, the clock or a program need not fail twice.
      if (!rerun?.breach) return original
      return await this.explained(rerun, rerun.breach, length, this.save(rerun, first))
    } catch (error) {
      return this.unshrunk(original, error)
    }
  }

  private save({ steps, cheatSeed }: Sequence, { failedIn }: Breach): Replay {
    const isCutShort = (this.player.hasAfterInvariant && failedIn !== AFTER_INVARIANT) || undefined
    return this.saveCalls(cheatSeed, { calls: steps.map(toSavedCall), isCutShort })
  }

  private failure({ steps }: Explored, breach: Breach, length: number, replay: Replay): Conclusion {
    const { executor, project } = this.context
    return {
      status: 'Failure',
      reason: breach.reason,
      sequence: describeSequence(project.build, steps, length, breach),
      replay,
      ...recordsOf(executor.cheats),
    }
  }

  /** Expects the breach to have been the last transaction. */
  private async explained(
    rerun: Rerun,
    breach: Breach,
    originalLength: number,
    replay: Replay,
  ): Promise<Conclusion> {
    this.context.executor.witness?.countRun()
    const failure = this.failure(rerun, breach, originalLength, replay)
    const { before, result } = breach
    const explanation = await explain(this.context.executor, before, result, { hasFailed: true })
    return { ...failure, ...explanation, traces: [...rerun.traces, ...(explanation.traces ?? [])] }
  }
}

function setUpFailure(reason: string): Conclusion {
  return { status: 'Failure', reason: `failed to set up invariant testing environment: ${reason}` }
}

/** What ends the test if the invariant is skipped, or does not hold before any call. */
async function checkAtStart({ executor, test }: TestContext): Promise<Conclusion | undefined> {
  if (!test.signature.endsWith('()'))
    return setUpFailure('Invariant test function should have no inputs')
  const start = executor.chain.mark()
  const result = await executor.call(fromHex(test.selector), DEFAULT_SENDER)
  const skip = executor.skipOf(result)
  if (skip) return { status: 'Skipped', reason: skip.reason }
  const conclusion = (await executor.hasPassed(result))
    ? undefined
    : {
        ...setUpFailure(executor.reasonFor(result) ?? SILENT_FAILURE),
        ...recordsOf(executor.cheats),
        ...(await explain(executor, start, result, { hasFailed: true })),
      }
  start.rollBack()
  return conclusion
}

/** Makes sequences of calls to the suite's targets, and checks the invariant after each call. */
export async function runInvariantTest(context: TestContext): Promise<Verdict> {
  const measurement = { kind: 'invariant', runs: 0, calls: 0, reverts: 0 } as const
  const obstacle = await checkAtStart(context)
  if (obstacle?.status === 'Skipped') return { ...obstacle, measurement }
  try {
    // forge reports a fault in the targets before one in the invariant.
    const declarations = await readDeclarations(context.executor)
    const selection = new TargetSelection(context, declarations)
    if (obstacle) return { ...obstacle, measurement }
    const senders = new Senders(declarations.targetSenders, declarations.excludeSenders)
    return await new InvariantCampaign(context, selection, senders).verdict()
  } catch (error) {
    if (!(error instanceof SetUpError)) throw error
    return { ...setUpFailure(error.message), measurement }
  }
}
