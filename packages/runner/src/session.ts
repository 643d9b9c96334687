import { Secrets } from '#cheatcodes'
import type { EngineName } from '#evm'
import { Pacer } from '#project'
import type { Project, RunSettings } from './open.ts'
import type { SetUpReport, TestResult, Verdict } from './results/results.ts'
import { type Job, jobsOf, joinParts } from './schedule/jobs.ts'
import type { Suite, Test } from './selection/discovery.ts'
import type { Listener } from './suite/context.ts'
import { Executor, type OnFailure } from './suite/executor.ts'
import { meterFor } from './suite/meters.ts'
import { type OpenSuite, openSuite } from './suite/open.ts'
import { withInspectors, witnessed } from './suite/witness.ts'

/** In seconds. The stock interpreter needs a minute and a half for the default gas limit. */
const DEFAULT_TIMEOUT: Record<EngineName, number> = { wasm: 120, reference: 1200 }
const PROGRESS_MILLISECONDS = 250

/** The calldata that a failure shows. A key that the fuzzer has made up is no secret. */
function inputsOf(shown: Pick<Verdict, 'sequence' | 'counterexample' | 'failures'>): string {
  const own = shown.sequence?.calls ?? [shown.counterexample]
  return [...own.map((input) => input?.calldata), ...(shown.failures ?? []).map(inputsOf)].join()
}

/**
 * Runs tests in one thread, one at a time. Suites take turns on a chain, which is costly to make.
 * Every result leaves through here, with its secrets masked.
 */
export class Session {
  onFailure: OnFailure | undefined = undefined
  private readonly project: Project
  private readonly settings: RunSettings
  private readonly signal: AbortSignal | undefined
  private executor: Executor | undefined = undefined
  private readonly waiting: { suite?: Suite; results: Map<Test, TestResult> } = {
    results: new Map(),
  }
  private progressDue = performance.now() + PROGRESS_MILLISECONDS
  private current: { suite: Suite; executor: Executor; opened: OpenSuite } | undefined = undefined

  /** Once `signal` aborts, the running test fails with its reason and the session is of no more use. */
  constructor(project: Project, settings: RunSettings, signal?: AbortSignal) {
    const { engine, backend, timeout } = project.extensions
    this.project = project
    this.signal = signal
    this.settings = {
      ...settings,
      engine: settings.engine ?? engine,
      backend: settings.backend ?? backend,
      timeout: settings.timeout ?? timeout,
    }
  }

  /** Deploys and sets up a suite, unless it is the one that is open. */
  async open(suite: Suite): Promise<SetUpReport> {
    const { executor, opened } = await this.enter(suite)
    return Secrets.of(executor.cheats.settings).mask(opened.report)
  }

  /**
   * The test's result, or that of the step which keeps the suite from running. The invariants
   * among `companions` that share its campaign keep their results until they are asked for.
   */
  async runTest(suite: Suite, test: Test, companions = suite.tests): Promise<TestResult> {
    const { waiting } = this
    if (waiting.suite !== suite) Object.assign(waiting, { suite, results: new Map() })
    while (!waiting.results.has(test)) {
      const tests = test.kind === 'invariant' ? companions : [test]
      const unjudged = tests.filter((each) => each.kind === test.kind && !waiting.results.has(each))
      const jobs = jobsOf(this.project, { ...suite, tests: unjudged })
      await this.runParts(
        suite,
        jobs.filter((job) => job.tests.includes(test)),
      )
    }
    const result = waiting.results.get(test) as TestResult
    waiting.results.delete(test)
    return result
  }

  /** Has a result for each test, unless `failFast` has cut a campaign short. */
  async runJob(suite: Suite, job: Job, listener?: Listener): Promise<TestResult[]> {
    const { executor, opened } = await this.enter(suite)
    const secrets = Secrets.of(executor.cheats.settings)
    secrets.forget()
    const results = await opened.run(job, {
      onProgress: (fraction, status) => {
        if (performance.now() < this.progressDue) return
        this.progressDue = performance.now() + PROGRESS_MILLISECONDS
        listener?.onProgress(fraction, status)
      },
      onNotice: (notice) => listener?.onNotice(secrets.mask(notice, inputsOf(notice.failure))),
    })
    const masked = results.map((result) => secrets.mask(result, inputsOf(result)))
    if (opened.report.obstacles || results.every(({ stack }) => stack === undefined)) return masked
    this.retire()
    this.current = undefined
    // What was thrown in one invariant says nothing about the others.
    const tests = job.tests.filter(
      (test) => !masked.some((one) => one.signature === test.signature),
    )
    if (tests.length === 0 || this.settings.failFast || this.signal?.aborted) return masked
    return [...masked, ...(await this.runJob(suite, { ...job, tests }, listener))]
  }

  /** Loads the engine. */
  async load(): Promise<Executor> {
    const { engine = 'wasm' } = this.settings
    let { executor } = this
    if (!executor) {
      const timeout = this.settings.timeout ?? DEFAULT_TIMEOUT[engine]
      const pacer = new Pacer(timeout, this.signal)
      executor = await withInspectors(this.project.extensions.inspectors, (families) =>
        Executor.create(this.project, { ...this.settings, engine }, pacer, families),
      )
      executor.meter = meterFor(executor)
      executor.onFailure = (invariant) => this.onFailure?.(invariant)
      this.executor = executor
    }
    return executor
  }

  /** Runs the parts of one campaign, until each of its tests has a result or one cuts it short. */
  private async runParts(suite: Suite, jobs: readonly Job[]): Promise<void> {
    const { results } = this.waiting
    const parts = new Map<Test, (TestResult | undefined)[]>()
    for (const job of jobs) {
      const tests = job.tests.filter((test) => !results.has(test))
      if (tests.length === 0) return
      const found = await this.runJob(suite, { ...job, tests })
      const isBlocked = this.current?.opened.report.obstacles !== undefined
      const isCutShort = this.settings.failFast || this.signal?.aborted
      for (const [index, test] of tests.entries()) {
        const result = isBlocked
          ? found[index]
          : found.find((one) => one.signature === test.signature)
        if (!result) continue
        const own = (parts.get(test) ?? jobs.map(() => undefined)).with(job.part.index, result)
        const isFinal = isBlocked || (isCutShort && result.status === 'Failure')
        const joined = isFinal ? result : joinParts(own)
        parts.set(test, own)
        if (joined) results.set(test, joined)
      }
      if (found.length < tests.length) return
    }
  }

  private async enter(suite: Suite): Promise<NonNullable<Session['current']>> {
    if (this.current?.suite !== suite) {
      const executor = await this.load()
      const secrets = Secrets.of(executor.cheats.settings)
      secrets.forget()
      const opened = await witnessed(executor, suite, () =>
        openSuite(executor, this.project, suite),
      )
      secrets.keep()
      if (opened.report.obstacles?.[0].stack !== undefined) this.retire()
      this.current = { suite, executor, opened }
    }
    return this.current
  }

  /** A handler that threw or timed out may still be at work, and must not reach later tests. */
  private retire(): void {
    this.executor = undefined
  }
}
