import { gasLimitOf } from '#project'
import {
  type Project,
  type RunSettings,
  Session,
  type Suite,
  type Test,
  type TestResult,
} from '#runner'
import type { FileKeeper } from './file-keeper.ts'
import { type Conditions, DEFAULT_GAS_LIMIT, Observations, Probe } from './probe.ts'

export interface Run {
  result: TestResult
  seen: Observations
}

type Variables = ReadonlyMap<string, string>

/** Runs the tests of one build under chosen conditions, and keeps the state after the last `setUp`. */
export class Bench {
  readonly gasLimit: number
  /** A loop that uses up this much counts as endless. */
  readonly plentyOfGas: number
  private readonly session: Session
  private readonly folder: string
  private readonly files: FileKeeper
  private current: { suite: Suite; key: string; variables?: Variables } | undefined
  /** The environment variables before any test has set one. */
  private pristine: Variables | undefined

  constructor(project: Project, settings: RunSettings, folder: string, files: FileKeeper) {
    this.gasLimit = Number(gasLimitOf(project.config))
    this.plentyOfGas = Math.min(10 * this.gasLimit, DEFAULT_GAS_LIMIT)
    this.session = new Session(project, { ...settings, givesOnlyVerdicts: true })
    this.folder = folder
    this.files = files
  }

  /** Deploys and sets up a suite, unless it is open under the same conditions. */
  async open(suite: Suite, conditions: Conditions, seen = new Observations()): Promise<void> {
    this.files.restore()
    const key = JSON.stringify([suite.contract.id, conditions, this.files.restorations])
    if (key === this.current?.key && !conditions.isWatched) return
    // A session opens anew whatever is not the very object that it has open.
    this.current = { suite: { ...suite }, key }
    const { obstacles } = await this.observe(conditions, seen, (own) => this.session.open(own))
    if (obstacles) this.current.key = ''
  }

  /** Runs a test of the open suite. `seen` may be that of `open`. */
  async run(test: Test, conditions: Conditions, seen = new Observations()): Promise<Run> {
    const { session } = this
    const result = await this.observe(conditions, seen, async (suite) => {
      if (!conditions.repeatsFailure) return session.runTest(suite, test, [test])
      const job = { tests: [test], part: { index: 0, count: 1 }, calls: 1 }
      return (await session.runJob(suite, job))[0] as TestResult
    })
    // The session drops its chain when something is thrown.
    if (result.stack !== undefined) this.current = undefined
    return { result, seen }
  }

  private async observe<Result>(
    conditions: Conditions,
    seen: Observations,
    work: (suite: Suite) => Promise<Result>,
  ): Promise<Result> {
    const current = this.current as NonNullable<Bench['current']>
    const executor = await this.session.load()
    executor.meter ??= new Probe(executor, this.folder, this.plentyOfGas)
    ;(executor.meter as Probe).start(conditions, seen)
    const { settings } = executor.cheats
    settings.beforeFileChange = this.files.keep
    // What is set under one mutant must not reach another, so each test starts from setUp's variables.
    this.pristine ??= settings.environmentVariables
    settings.environmentVariables = new Map(current.variables ?? this.pristine)
    current.variables ??= settings.environmentVariables
    const { externalCalls } = executor.cheats
    const result = await work(current.suite)
    const mayHaveRunProgram = executor.config.ffi && executor.cheats.externalCalls !== externalCalls
    seen.isExclusive ||= mayHaveRunProgram || this.files.hasChanges
    return result
  }
}
