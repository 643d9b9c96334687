import {
  Bulletin,
  type FoundFailure,
  isSameFailure,
  outlineOf,
  type PlayedStep,
  type SavedFailures,
  type Senders,
  type Sequence,
  type Step,
  toRecording,
} from '#fuzz'
import { recordsOf } from '../../results/records.ts'
import { crashed, type Failure, type Replay } from '../../results/results.ts'
import type { TestContext } from '../../suite/context.ts'
import { explain } from '../../suite/explain.ts'
import { NOT_SHRUNK } from '../campaign.ts'
import { describeSequence } from './describe.ts'
import { AFTER_INVARIANT, type Invariants } from './invariants.ts'
import type { Breach, Player } from './player.ts'
import { type Aim, Replayer, type Rerun } from './replayer.ts'
import { Sieve } from './sieve.ts'

/** A failure as the search has found it. In a call of the sequence, it may be one that is known. */
interface Suspect {
  sequence: Sequence<PlayedStep>
  breach: Breach
  asFound: Failure
}

export interface FailureParts {
  context: TestContext
  player: Player
  invariants: Invariants
  /** By the signature of each invariant that has the campaign's settings, selected or not. */
  saved: ReadonlyMap<string, SavedFailures>
  replay: Replay
  onFailure(failure: Failure): void
}

function functionOf({ action: { target } }: Step): string {
  return `${target.contract.id}.${target.method.signature}`
}

/** Tells a campaign's failures apart, and saves, shrinks and explains each one once. */
export class Failures {
  readonly found: Failure[] = []
  /** Whether the campaign must go no further. */
  endSearch = false
  private readonly parts: FailureParts
  private readonly replayer: Replayer
  private readonly sieve = new Sieve()
  private readonly bulletin: Bulletin<{ part: number; failure?: string }> | undefined
  /** The ids of the failures that this part or another reports. */
  private readonly known = new Set<string>()
  private readonly failingFunctions = new Set<string>()
  private readonly suspects: Suspect[] = []

  constructor(parts: FailureParts) {
    const { context, player, invariants } = parts
    this.parts = parts
    this.replayer = new Replayer(player)
    this.bulletin = context.part.memory && new Bulletin(context.part.memory)
    invariants.onBreach = (breach) => {
      if (!this.known.has(breach.failedIn as string)) this.suspect(player.sequence, breach, true)
    }
  }

  get count(): number {
    return this.known.size
  }

  /** Whether something was thrown, after which the chain is of no more use. */
  get hasCrashed(): boolean {
    return this.found.some(({ stack }) => stack !== undefined)
  }

  /** Takes a sequence whose last call has just failed. */
  noteCall(sequence: Sequence<PlayedStep>, breach: Breach, hasNewBranch: boolean): void {
    const last = sequence.steps.at(-1) as Step
    if (!this.sieve.isWorthALook(last.action, breach, hasNewBranch)) return
    this.suspect(sequence, breach, !this.failingFunctions.has(functionOf(last)))
    this.failingFunctions.add(functionOf(last))
  }

  /** Those that pass count for nothing. */
  async replaySaved(senders: Senders): Promise<void> {
    const { invariants, saved } = this.parts
    const { afterwards } = invariants
    for (const [signature, folder] of saved) {
      const invariant = invariants.all.find((each) => each.signature === signature)
      for (const failure of folder.load()) {
        if (this.endSearch) return
        const rerun = await this.replayer.rerunSaved(failure, senders, {
          stopsAt: () => true,
          invariant: invariant?.isMaximised ? undefined : invariant,
          afterwards: failure.isCutShort ? undefined : afterwards,
        })
        if (!rerun) folder.ignore(failure.file, 'the suite no longer makes its calls')
        else if (rerun.breach) await this.addReplayed(rerun, failure)
      }
    }
  }

  /** Deals with what the search has found. Call it between sequences. */
  async settle(): Promise<void> {
    const { chain } = this.parts.context.executor
    this.listen()
    if (this.suspects.length === 0) return
    const resume = chain.branches?.pause()
    for (const suspect of this.suspects.splice(0)) {
      if (this.isFinal) this.folderOf(suspect.asFound).discard(suspect)
      else await this.settleOne(suspect)
    }
    resume?.()
  }

  /** For when the chain is of no more use: reports what is waiting as it was found. */
  abandon(): void {
    for (const { asFound } of this.suspects.splice(0)) {
      if (asFound.replay?.file || asFound.sequence?.failedIn) this.add(asFound)
    }
  }

  add(failure: Failure): void {
    this.found.push(failure)
    this.claim(failure.id)
    this.endSearch ||= this.isFinal
    this.parts.onFailure(failure)
  }

  private get endsAtFirst(): boolean {
    const { context, invariants } = this.parts
    const { failFast = false, givesOnlyVerdicts = false } = context.executor.settings
    return failFast || (givesOnlyVerdicts && invariants.all.length === 1)
  }

  private get isFinal(): boolean {
    return this.hasCrashed || (this.endsAtFirst && this.found.length > 0)
  }

  /** What is surely new is saved at once, so that an interrupt loses nothing. */
  private suspect(sequence: Sequence<PlayedStep>, breach: Breach, isNew: boolean): void {
    const suspect = { sequence, breach, asFound: this.describe(sequence, breach) }
    if (isNew) suspect.asFound.replay = this.save(suspect, sequence)
    this.suspects.push(suspect)
    this.endSearch ||= isNew && this.endsAtFirst
  }

  private async settleOne(suspect: Suspect): Promise<void> {
    const { sequence, breach, asFound } = suspect
    const aim = this.aimAt(suspect)
    const isSame = (rerun: Rerun | undefined): rerun is Rerun =>
      rerun?.breach !== undefined && isSameFailure(rerun.breach.reason, breach.reason)
    let { id } = asFound
    try {
      if (!breach.failedIn) {
        const rerun = await this.replayer.rerun(sequence, aim)
        if (isSame(rerun)) id = (await this.explain(rerun)).id
        // A suite that reads files, the clock or a program need not fail twice.
        else if (!asFound.replay?.file && this.hasFailed(sequence)) return
      }
      if (this.known.has(id)) return this.folderOf(asFound).discard(suspect)
      this.claim(id)
      asFound.replay = this.save(suspect, sequence)

      if (this.parts.context.executor.settings.givesOnlyVerdicts)
        return this.add({ ...asFound, id })
      let rerun = await this.replayer.shrink(sequence, aim, isSame)
      let failure = rerun && (await this.explain(rerun, true))
      if (failure && failure.id !== id) {
        // It has slipped into another failure of the same function.
        const isAtPlace = async (each: Rerun): Promise<boolean> =>
          isSame(each) && (await this.explain(each)).id === id
        rerun = await this.replayer.shrink(sequence, aim, isAtPlace)
        rerun &&= await this.replayer.rerun(rerun, aim, true)
        failure = isSame(rerun) ? await this.explain(rerun, true) : undefined
      }
      if (!rerun || !failure?.sequence) return this.add({ ...asFound, id })
      failure.sequence.originalLength = sequence.steps.length
      this.add({ ...failure, replay: this.save(suspect, rerun) })
    } catch (error) {
      this.folderOf(asFound).warnings.push(NOT_SHRUNK)
      this.add({ ...asFound, id, stack: crashed(error).stack ?? String(error) })
    }
  }

  private hasFailed({ steps }: Sequence): boolean {
    const prefix = functionOf(steps.at(-1) as Step)
    return [...this.known].some((id) => id.startsWith(prefix))
  }

  private aimAt({ sequence, breach: { failedIn, reason } }: Suspect): Aim {
    const { invariants } = this.parts
    if (failedIn === AFTER_INVARIANT) return { afterwards: invariants.hook }
    if (failedIn) return { invariant: invariants.all.find((one) => one.signature === failedIn) }
    const failing = functionOf(sequence.steps.at(-1) as Step)
    return {
      stopsAt: (step, breach) =>
        functionOf(step) === failing && isSameFailure(breach.reason, reason),
    }
  }

  private async addReplayed(rerun: Rerun, { seed, file }: FoundFailure): Promise<void> {
    const failure = await this.explain(rerun, true)
    if (!failure.sequence?.failedIn)
      this.failingFunctions.add(functionOf(rerun.steps.at(-1) as Step))
    if (this.known.has(failure.id)) return
    this.add({
      ...failure,
      replay: { ...this.parts.replay, seed: BigInt(seed), file, isFromFile: true },
    })
  }

  /** Expects the chain as the failure has left it. */
  private describe({ steps }: Sequence<PlayedStep>, breach: Breach): Failure {
    const { context, replay } = this.parts
    const { reason, failedIn } = breach
    return {
      id: failedIn ?? `${functionOf(steps.at(-1) as Step)} ${outlineOf(reason)}`,
      invariant: failedIn === AFTER_INVARIANT ? undefined : failedIn,
      reason,
      sequence: describeSequence(context.project.build, steps, steps.length, breach),
      replay,
      ...recordsOf(context.executor.cheats),
    }
  }

  /** Expects the rerun to have failed, and to have been the last. A call's failure goes by its lines. */
  private async explain(rerun: Rerun, isCounted = false): Promise<Failure> {
    const { executor } = this.parts.context
    const breach = rerun.breach as Breach
    if (isCounted) executor.witness?.countRun()
    const failure = this.describe(rerun, breach)
    const found = await explain(executor, breach.before, breach.result, {
      hasFailed: true,
      invariant: failure.invariant,
    })
    const lines = (found.stackTrace?.frames ?? []).flatMap(({ location }) =>
      location ? `${location.source}:${location.line}` : [],
    )
    if (!breach.failedIn && lines.length > 0)
      failure.id = [functionOf(rerun.steps.at(-1) as Step), ...new Set(lines)].join(' ')
    return { ...failure, ...found, traces: [...rerun.traces, ...(found.traces ?? [])] }
  }

  private save(suspect: Suspect, sequence: Sequence): Replay {
    const { replay, invariants } = this.parts
    const isCutShort = (invariants.hook && suspect.breach.failedIn !== AFTER_INVARIANT) || undefined
    const failure = { seed: String(replay.seed), ...toRecording(sequence), isCutShort }
    return { ...replay, file: this.folderOf(suspect.asFound).save(failure, suspect) }
  }

  /** What fails all the tests is saved with the first. */
  private folderOf({ invariant }: Failure): SavedFailures {
    const { saved, invariants } = this.parts
    return saved.get(invariant ?? (invariants.all[0]?.signature as string)) as SavedFailures
  }

  private claim(id: string): void {
    if (!this.known.has(id))
      this.bulletin?.post({ part: this.parts.context.part.index, failure: id })
    this.learn(id)
  }

  /** The report takes a failure from the first part that has it, so a later part need not shrink it. */
  private listen(): void {
    for (const { part, failure } of this.bulletin?.read() ?? []) {
      if (failure && (this.isTimed || part < this.parts.context.part.index)) this.learn(failure)
    }
  }

  /** Unless it is timed, the search must not depend on what is saved or on when other parts run. */
  private learn(id: string): void {
    this.known.add(id)
    if (this.isTimed) this.parts.invariants.retire(id)
  }

  private get isTimed(): boolean {
    return this.parts.context.executor.config.invariant.timeout !== undefined
  }
}
