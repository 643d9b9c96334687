import { Secrets } from '#cheatcodes'
import { applyInlineConfig } from '#compiler'
import { type EngineName, FIRST_WASM_HARDFORK, isAtLeast } from '#evm'
import { hardforkOf, Pacer } from '#project'
import type { Project, RunSettings } from './open.ts'
import type { SetUpReport, TestResult } from './results/results.ts'
import { type Job, jobsOf, joinParts } from './schedule/jobs.ts'
import type { Suite, Test } from './selection/discovery.ts'
import { Executor } from './suite/executor.ts'
import { meterFor } from './suite/meters.ts'
import { type OpenSuite, openSuite } from './suite/open.ts'
import { withInspectors, witnessed } from './suite/witness.ts'

/** In seconds. The stock interpreter needs a minute and a half for the default gas limit. */
const DEFAULT_TIMEOUT: Record<EngineName, number> = { wasm: 120, reference: 1200 }
const PROGRESS_MILLISECONDS = 250

export type OnProgress = (done: number, total: number) => void

/**
 * Runs tests in one thread, one at a time. Suites take turns on a chain, which is costly to make.
 * Every result leaves through here, with its secrets masked.
 */
export class Session {
  /** Called when a test has failed, before the work of explaining why. */
  onFailure: () => void = () => {}
  private readonly project: Project
  private readonly settings: RunSettings
  private readonly signal: AbortSignal | undefined
  private readonly executors = new Map<EngineName, Executor>()
  private progressDue = performance.now() + PROGRESS_MILLISECONDS
  private current: { suite: Suite; executor: Executor; opened: OpenSuite } | undefined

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

  /** The test's result, or that of the step which keeps the suite from running. */
  async runTest(suite: Suite, test: Test): Promise<TestResult> {
    const jobs = jobsOf(test, suite, this.project.config)
    const parts: (TestResult | undefined)[] = jobs.map(() => undefined)
    for (let index = 0; ; index++) {
      const result = await this.runJob(suite, jobs[index] as Job)
      if (result.signature !== test.signature) return result
      parts[index] = result
      const joined = joinParts(parts)
      if (joined) return joined
    }
  }

  async runJob(suite: Suite, job: Job, onProgress?: OnProgress): Promise<TestResult> {
    const { executor, opened } = await this.enter(suite)
    executor.reportProgress = (done, total) => {
      if (!onProgress || performance.now() < this.progressDue) return
      this.progressDue = performance.now() + PROGRESS_MILLISECONDS
      onProgress(done, total)
    }
    const secrets = Secrets.of(executor.cheats.settings)
    secrets.forget()
    const result = await opened.run(job)
    if (result.stack !== undefined && !opened.report.obstacles) {
      this.retire(executor)
      this.current = undefined
    }
    const inputs = result.sequence?.calls ?? [result.counterexample]
    return secrets.mask(result, inputs.map((input) => input?.calldata).join())
  }

  /** Loads the engine that a suite needs. */
  async executorFor(suite: Suite): Promise<Executor> {
    const engine = this.engineFor(suite)
    let executor = this.executors.get(engine)
    if (!executor) {
      const timeout = this.settings.timeout ?? DEFAULT_TIMEOUT[engine]
      const pacer = new Pacer(timeout, this.signal)
      executor = await withInspectors(this.project.extensions.inspectors, (families) =>
        Executor.create(this.project, { ...this.settings, engine }, pacer, families),
      )
      executor.meter = meterFor(executor)
      executor.onFailure = () => this.onFailure()
      this.executors.set(engine, executor)
    }
    return executor
  }

  private async enter(suite: Suite): Promise<NonNullable<Session['current']>> {
    if (this.current?.suite !== suite) {
      const executor = await this.executorFor(suite)
      const secrets = Secrets.of(executor.cheats.settings)
      secrets.forget()
      const opened = await witnessed(executor, suite, () =>
        openSuite(executor, this.project, suite),
      )
      secrets.keep()
      if (opened.report.obstacles?.[0].stack !== undefined) this.retire(executor)
      this.current = { suite, executor, opened }
    }
    return this.current
  }

  /** A handler that threw or timed out may still be at work, and must not reach later tests. */
  private retire({ chain }: Executor): void {
    this.executors.delete(chain.engineName)
  }

  private engineFor({ contract, tests }: Suite): EngineName {
    const needsReference = [undefined, ...tests.map(({ name }) => name)]
      .map((name) => hardforkOf(applyInlineConfig(this.project.config, contract, name)))
      .some((hardfork) => !isAtLeast(hardfork, FIRST_WASM_HARDFORK))
    return needsReference ? 'reference' : (this.settings.engine ?? 'wasm')
  }
}
