import { applyInlineConfig } from '../../compiler/src/index.ts'
import { type EngineName, isAtLeast } from '../../evm/src/index.ts'
import type { Suite } from './discovery.ts'
import { hardforkOf } from './environment.ts'
import { Executor } from './executor.ts'
import { Pacer } from './pacer.ts'
import type { Project, RunSettings } from './project.ts'
import type { SuiteResult, TestResult } from './results.ts'
import { type OpenSuite, openSuite } from './suite/open.ts'

/** Runs suites in one thread, one at a time. They take turns on a chain, which is costly to make. */
export class Session {
  private readonly project: Project
  private readonly settings: RunSettings
  private readonly pacer: Pacer
  private readonly executors = new Map<EngineName, Executor>()

  /** Once `signal` aborts, the running test fails with its reason and the session is of no more use. */
  constructor(project: Project, settings: RunSettings, signal?: AbortSignal) {
    this.project = project
    this.settings = settings
    this.pacer = new Pacer(signal)
  }

  /** Deploys and sets up a suite. That ends the one that was open before. */
  async open(suite: Suite): Promise<OpenSuite> {
    return openSuite(await this.executorFor(suite), this.project, suite)
  }

  async run(suite: Suite): Promise<SuiteResult> {
    const start = performance.now()
    const opened = await this.open(suite)
    const tests: TestResult[] = []
    if ('obstacles' in opened) tests.push(...opened.obstacles)
    else for (const test of suite.tests) tests.push(await opened.run(test))
    const { warnings } = opened
    return { id: suite.contract.id, tests, warnings, milliseconds: performance.now() - start }
  }

  /** Loads the engine that a suite needs. */
  async executorFor(suite: Suite): Promise<Executor> {
    const engine = this.engineFor(suite)
    const executor =
      this.executors.get(engine) ??
      (await Executor.create(this.project, { ...this.settings, engine }, this.pacer))
    this.executors.set(engine, executor)
    return executor
  }

  private engineFor({ contract, tests }: Suite): EngineName {
    const needsReference = [undefined, ...tests.map(({ name }) => name)]
      .map((name) => hardforkOf(applyInlineConfig(this.project.config, contract, name)))
      .some((hardfork) => !isAtLeast(hardfork, 'london'))
    return needsReference ? 'reference' : (this.settings.engine ?? 'wasm')
  }
}
