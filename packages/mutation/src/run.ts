import { type Build, CompileError, type CompileOptions, parallelism } from '#compiler'
import type { Project, RunSettings, Suite, SuiteResult } from '#runner'
import { partsOf, summaryOf } from './builds/blame.ts'
import { Builder } from './builds/builder.ts'
import { switchesOf } from './builds/switches.ts'
import { Inquiry } from './inquiry.ts'
import type { Mutant } from './mutants/mutant.ts'
import type { Selection } from './mutants/select.ts'
import { Baseline, type Candidate, candidatesAt, counterpart, nameOf } from './plan.ts'
import type { MutantVerdict, MutationResults } from './results.ts'
import { type Hand, withCrew } from './trials/crew.ts'
import { hear } from './trials/docket.ts'
import type { Survey } from './trials/survey.ts'

export interface MutationOptions extends Pick<CompileOptions, 'onProgress'> {
  settings: RunSettings
  /** Ends the run, which then returns the verdicts that it has. */
  signal?: AbortSignal
  onVerdict?: (verdict: MutantVerdict) => void
}

/** Takes each mutant to its verdict: on a shared build where it can, and else on one of its own. */
class MutationRun {
  readonly verdicts = new Map<Mutant, MutantVerdict>()
  readonly unsound = new Map<string, MutationResults['unsound'][number]>()
  /** The mutants that need a build of their own, with what a shared one has found. */
  private readonly loners = new Map<Mutant, Inquiry | undefined>()
  private readonly baseline: Baseline
  private readonly builder: Builder
  private readonly hands: readonly Hand[]
  private readonly options: MutationOptions
  private readonly milliseconds: number
  private readonly compilers: number

  constructor(
    project: Project,
    baseline: Baseline,
    builder: Builder,
    hands: Hand[],
    options: MutationOptions,
  ) {
    this.baseline = baseline
    this.builder = builder
    this.hands = hands
    this.options = options
    this.compilers = parallelism(project.config)
    this.milliseconds = (project.config.mutation.timeout || Infinity) * 1000
  }

  async judge({ mutants, excluded }: Selection): Promise<void> {
    for (const mutant of mutants) {
      if (excluded.has(mutant)) this.settle(mutant, { status: 'Ignored', coveredBy: [] })
      else if (!mutant.site) this.loners.set(mutant, undefined)
    }
    await this.judgeTogether(mutants.filter((mutant) => mutant.site && !excluded.has(mutant)))
    // Each lane compiles and tests one mutant at a time, on its share of the threads.
    const count = Math.min(this.loners.size, this.compilers)
    const queue = this.loners.entries()
    const serve = async (_: unknown, lane: number): Promise<void> => {
      const hands = this.hands.filter((_, index) => index % count === lane)
      for (const [mutant, inquiry] of queue) await this.judgeAlone(mutant, inquiry, hands)
    }
    await Promise.all(Array.from({ length: count }, serve))
  }

  private settle(mutant: Mutant, verdict: MutantVerdict): void {
    this.verdicts.set(mutant, verdict)
    this.options.onVerdict?.(verdict)
  }

  private conclude(mutant: Mutant, inquiry: Inquiry): void {
    for (const [candidate, reason] of inquiry.unsound) this.noteUnsound(candidate, reason)
    this.settle(mutant, inquiry.verdict)
  }

  private noteUnsound(test: Pick<Candidate, 'suite' | 'test'>, reason: string): void {
    const name = nameOf(test)
    this.unsound.set(JSON.stringify(name), { ...name, reason })
  }

  private inquiryOf(candidates: readonly Candidate[]): Inquiry {
    return new Inquiry(candidates, this.milliseconds)
  }

  private async judgeTogether(mutants: readonly Mutant[]): Promise<void> {
    this.options.signal?.throwIfAborted()
    const suites = this.baseline.suitesOf(new Set(mutants.map(({ source }) => source)))
    if (mutants.length === 0 || suites.length === 0) {
      for (const mutant of mutants) this.conclude(mutant, this.inquiryOf([]))
      return
    }
    const entries = this.baseline.entriesOf(suites)
    const built = await this.builder.shared(mutants, entries)
    if ('descriptor' in built) return this.trySwitches(mutants, built, suites)

    // No mutant is to blame unless the sources compile without it.
    await this.builder.control(entries)
    const { invalid, suspects } = built
    for (const [mutant, reason] of invalid) {
      this.settle(mutant, { status: 'CompileError', reason, coveredBy: [] })
    }
    for (const mutant of suspects) this.loners.set(mutant, undefined)
    const others = mutants.filter((mutant) => !invalid.has(mutant) && !suspects.has(mutant))
    if (others.length < mutants.length) return this.judgeTogether(others)
    const parts = partsOf(mutants, built)
    if (parts.length === 0) for (const mutant of mutants) this.loners.set(mutant, undefined)
    for (const part of parts) await this.judgeTogether(part)
  }

  private async survey(build: Build, suites: readonly Suite[]): Promise<Map<Suite, Survey>> {
    const found = new Map<Suite, Survey>()
    const queue = suites.values()
    const serve = async (hand: Hand): Promise<void> => {
      for (const suite of queue) {
        found.set(suite, await hand.survey(build.descriptor, counterpart(suite, build)))
      }
    }
    await Promise.all(this.hands.map(serve))
    const surveys = new Map(suites.map((suite) => [suite, found.get(suite) as Survey]))
    for (const [suite, { tests }] of surveys) {
      for (const { test, failure } of tests) if (failure) this.noteUnsound({ suite, test }, failure)
    }
    return surveys
  }

  private async trySwitches(
    mutants: readonly Mutant[],
    build: Build,
    suites: Suite[],
  ): Promise<void> {
    const surveys = await this.survey(build, suites)
    const cases = [...switchesOf(mutants)].map(([mutant, on]) => {
      const inquiry = this.inquiryOf(candidatesAt(on, surveys))
      return inquiry.caseOn(build, on, inquiry.candidates, () => {
        if (inquiry.isSettled || inquiry.doubted.size === 0) this.conclude(mutant, inquiry)
        else this.loners.set(mutant, inquiry)
      })
    })
    await hear(this.hands, { build: build.descriptor }, cases)
  }

  /** The suite that has killed most mutants of a source. */
  private keenestSuite(source: string): string | undefined {
    const kills = new Map<string, number>()
    for (const [mutant, { killedBy }] of this.verdicts) {
      if (killedBy && mutant.source === source)
        kills.set(killedBy.suite, (kills.get(killedBy.suite) ?? 0) + 1)
    }
    return [...kills].sort(([, left], [, right]) => right - left)[0]?.[0]
  }

  private async judgeAlone(
    mutant: Mutant,
    earlier: Inquiry | undefined,
    hands: readonly Hand[],
  ): Promise<void> {
    const isSound = (candidate: Candidate): boolean =>
      !this.unsound.has(JSON.stringify(nameOf(candidate)))
    const inquiry =
      earlier ?? this.inquiryOf(this.baseline.candidatesFor(mutant.source).filter(isSound))
    const candidates = earlier ? [...earlier.doubted] : inquiry.candidates
    // Compiling takes most of the time, so the likeliest killer is compiled first.
    const keenest = this.keenestSuite(mutant.source)
    for (const isKeenest of [true, false]) {
      this.options.signal?.throwIfAborted()
      const batch = candidates.filter(({ suite }) => (suite.contract.id === keenest) === isKeenest)
      if (batch.length === 0 || inquiry.isSettled) continue
      const entries = this.baseline.entriesOf([...new Set(batch.map(({ suite }) => suite))])
      const control = await this.builder.control(entries)
      const build = await this.builder.own(mutant, entries, hands.length)
      if (build instanceof CompileError) {
        const reason = summaryOf(build.diagnostics)
        return this.settle(mutant, { status: 'CompileError', reason, coveredBy: [] })
      }
      const builds = { build: build.descriptor, control: control.descriptor }
      await hear(hands, builds, [inquiry.caseOn(build, undefined, batch)])
    }
    this.conclude(mutant, inquiry)
  }
}

/** Finds out which mutants the tests notice. `passed` are the results of the project as it is. */
export async function testMutants(
  project: Project,
  selection: Selection,
  passed: readonly SuiteResult[],
  options: MutationOptions,
): Promise<MutationResults> {
  const { texts, mutants } = selection
  const baseline = new Baseline(project, passed)
  const builder = new Builder(project, texts, options.onProgress)
  const { verdicts, unsound } = await withCrew(project, options, async (hands) => {
    const run = new MutationRun(project, baseline, builder, hands, options)
    await run.judge(selection).catch((error) => {
      if (!options.signal?.aborted) throw error
    })
    return run
  })
  const files = [...texts].map(([source, text]) => ({
    source,
    text,
    mutants: mutants
      .filter((mutant) => mutant.source === source)
      .map((mutant) => ({
        ...mutant,
        ...(verdicts.get(mutant) ?? { status: 'Pending' as const, coveredBy: [] }),
      })),
  }))
  return { files: files.filter((file) => file.mutants.length > 0), unsound: [...unsound.values()] }
}
