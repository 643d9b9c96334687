import { printable, printableLines } from '#project'
import {
  findingsOf,
  type Project,
  type RunSettings,
  Session,
  type Suite,
  type SuiteResult,
  settleGasSnapshots,
  type Test,
  type TestResult,
} from '#runner'
import { Harvest } from '#runtime'

/** A user's cheatcode can end the process, which must not look like a pass. */
function failOnExit(code: number): void {
  if (code !== 0) return
  console.error('Error: the process was ended during a Solidity test')
  process.exitCode = 1
}

/** Runs tests one by one as mocha asks for them, and sets up each suite for its first test. */
export class TestDriver {
  private readonly project: Project
  private readonly settings: RunSettings
  private stopper = new AbortController()
  private session: Session
  private readonly setUps = new Map<Suite, SuiteResult['setUp']>()
  private readonly results = new Map<Test, TestResult>()
  private running: Promise<TestResult> | undefined

  constructor(project: Project, settings: RunSettings) {
    this.project = project
    this.settings = settings
    this.session = new Session(project, settings, this.stopper.signal)
  }

  /** Loads the engines, which would otherwise count against the first test's timeout. */
  async load(): Promise<void> {
    await this.session.load()
  }

  /** The test's result, or that of the step which keeps the suite from running. */
  async run(suite: Suite, test: Test, onFailure: Session['onFailure']): Promise<TestResult> {
    // With retries, mocha starts a test again after its timeout.
    this.abandonRunningTest()
    this.session.onFailure = onFailure
    const running = this.openAndRun(suite, test)
    this.running = running
    process.once('exit', failOnExit)
    try {
      const result = await running
      if (this.running === running) this.results.set(test, result)
      return result
    } finally {
      process.off('exit', failOnExit)
      if (this.running === running) this.running = undefined
    }
  }

  /** Hands in the findings of the tests that have run, and checks and writes their gas snapshots. */
  finish(): void {
    const results = this.project.suites.map((suite) => ({
      id: suite.contract.id,
      setUp: this.setUps.get(suite),
      tests: suite.tests.flatMap((test) => this.results.get(test) ?? []),
      warnings: [],
      milliseconds: 0,
    }))
    // In the order of the CLI, which decides between two values under one name.
    results.sort((left, right) => (left.id < right.id ? -1 : 1))
    const harvest = new Harvest(this.project.extensions.inspectors)
    for (const found of results.flatMap(findingsOf)) harvest.add(found)
    try {
      settleGasSnapshots(this.project, results, true)
    } catch (error) {
      throw new Error(printableLines((error as Error).message))
    }
  }

  /** After a timeout mocha moves on. The test may never let go of its chain, so it keeps it. */
  abandonRunningTest(): void {
    if (!this.running) return
    this.stopper.abort()
    this.stopper = new AbortController()
    this.session = new Session(this.project, this.settings, this.stopper.signal)
    this.running = undefined
  }

  private async openAndRun(suite: Suite, test: Test): Promise<TestResult> {
    const { session } = this
    const setUp = await session.open(suite)
    if (!this.setUps.has(suite)) {
      this.setUps.set(suite, setUp)
      for (const warning of setUp.warnings) console.warn(`Warning: ${printable(warning)}`)
    }
    return session.runTest(suite, test)
  }
}
