import {
  type Project,
  printable,
  type RunSettings,
  Session,
  type Suite,
  type Test,
  type TestResult,
} from '../../runner/src/index.ts'

/** Runs tests one by one as mocha asks for them, and sets up each suite for its first test. */
export class TestDriver {
  private readonly project: Project
  private readonly settings: RunSettings
  private stopper = new AbortController()
  private session: Session
  private readonly warned = new Set<Suite>()
  private running: Promise<TestResult> | undefined

  constructor(project: Project, settings: RunSettings) {
    this.project = project
    this.settings = settings
    this.session = new Session(project, settings, this.stopper.signal)
  }

  /** Loads the engines, which would otherwise count against the first test's timeout. */
  async load(): Promise<void> {
    for (const suite of this.project.suites) await this.session.executorFor(suite)
  }

  /** The test's result, or that of the step which keeps the suite from running. */
  async run(suite: Suite, test: Test, onFailure: () => void): Promise<TestResult> {
    // With retries, mocha starts a test again after its timeout.
    this.abandonRunningTest()
    this.session.onFailure = onFailure
    const running = this.openAndRun(suite, test)
    this.running = running
    return running.finally(() => {
      if (this.running === running) this.running = undefined
    })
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
    const { warnings } = await session.open(suite)
    if (!this.warned.has(suite)) {
      this.warned.add(suite)
      for (const warning of warnings) console.warn(`Warning: ${printable(warning)}`)
    }
    return session.runTest(suite, test)
  }
}
