import { Secrets } from '#cheatcodes'
import { openProject, type Project, type RunSettings } from '../open.ts'
import { type ProjectOptions, readProjectOptions } from '../options.ts'
import { gasOf, type TestResult, type TestStatus } from '../results/results.ts'
import type { Suite, Test } from '../selection/discovery.ts'
import { Session } from '../session.ts'
import { CallRecorder, type Divergence, findDivergence } from './calls.ts'

/** How a test went on one backend or engine. */
export interface Observation {
  status: TestStatus
  reason: string | undefined
  /** For a test of many runs, the median. Undefined for one that was cut off, as by a timeout. */
  gas: number | undefined
  /** Console output as text, and other logs as hex. */
  logs: string[]
  milliseconds: number
}

export interface ComparedTest {
  /** `source:name` */
  suite: string
  signature: string
  sides: [Observation, Observation]
  /** What is not the same on both sides. */
  differences: ('status' | 'reason' | 'gas' | 'logs')[]
  divergence?: Divergence
}

export interface Comparison {
  /** The names of the two backends or engines. */
  sides: [string, string]
  /** Every test that both sides could run. */
  tests: ComparedTest[]
  /** Those of them that differ. */
  differing: ComparedTest[]
  /** The tests that use cheatcodes which the precompile backend refuses. */
  needInterceptor: { suite: string; signature: string; cheatcodes: string[] }[]
}

export interface CompareOptions extends ProjectOptions {
  /** Compares the two engines, and not the two backends. */
  engines?: boolean
}

const BACKENDS = [{ backend: 'interceptor' }, { backend: 'precompile' }] as const
const ENGINES = [{ engine: 'wasm' }, { engine: 'reference' }] as const

function observe(result: TestResult): Observation {
  const { status, reason, measurement, logs = [], milliseconds } = result
  const gas = gasOf(measurement)
  return {
    status,
    reason,
    gas: gas === undefined ? undefined : Number(gas),
    logs: logs.map(
      ({ text, address, topics, data }) => text ?? [address, ...topics, data].join(' '),
    ),
    milliseconds,
  }
}

function differencesOf(left: TestResult, right: TestResult): ComparedTest['differences'] {
  const views = [left, right].map((result) => {
    const { measurement } = result
    // Two campaigns can share a median and still differ.
    const mean = 'meanGas' in measurement ? measurement.meanGas : 0n
    return { ...observe(result), gas: `${gasOf(measurement)} ${mean}` }
  })
  return (['status', 'reason', 'gas', 'logs'] as const).filter(
    (field) => JSON.stringify(views[0]?.[field]) !== JSON.stringify(views[1]?.[field]),
  )
}

/** One backend or engine. */
class Side {
  private readonly project: Project
  private readonly settings: RunSettings
  private readonly session: Session
  private refusedInSetUp: string[] = []

  constructor(project: Project, settings: RunSettings) {
    this.project = project
    this.settings = settings
    this.session = new Session(project, settings)
  }

  async open(suite: Suite): Promise<void> {
    const { refusals } = (await this.session.load()).chain
    refusals.clear()
    await this.session.open(suite)
    this.refusedInSetUp = [...refusals]
  }

  async run(suite: Suite, test: Test): Promise<{ result: TestResult; refused: string[] }> {
    const { refusals } = (await this.session.load()).chain
    refusals.clear()
    const result = await this.session.runTest(suite, test)
    return { result, refused: [...new Set([...this.refusedInSetUp, ...refusals])] }
  }

  /** Runs the test once more from the start, so that the timed runs pay nothing for it. */
  async record(suite: Suite, test: Test): Promise<CallRecorder> {
    const session = new Session(this.project, this.settings)
    const { chain, cheats } = await session.load()
    const recorder = new CallRecorder(Secrets.of(cheats.settings))
    chain.inspectors.watch(recorder)
    await session.runTest(suite, test)
    return recorder
  }
}

export async function compareProject(
  opened: Project,
  settings: RunSettings,
  comparesEngines = false,
): Promise<Comparison> {
  // Logs are kept from verbosity 2 on. Guidance steers fuzz inputs by what only one engine sees.
  const project = { ...opened, config: { ...opened.config, verbosity: 2 } }
  const shared = { ...settings, guidance: false, ignoresSavedFailures: true }
  const [first, second] = comparesEngines ? ENGINES : BACKENDS
  const left = new Side(project, { ...shared, ...first })
  const right = new Side(project, { ...shared, ...second })
  const tests: ComparedTest[] = []
  const needInterceptor: Comparison['needInterceptor'] = []
  for (const suite of project.suites) {
    await left.open(suite)
    await right.open(suite)
    for (const test of suite.tests) {
      const names = { suite: suite.contract.id, signature: test.signature }
      const { result: rightResult, refused } = await right.run(suite, test)
      if (refused.length > 0) {
        needInterceptor.push({ ...names, cheatcodes: refused })
        continue
      }
      const { result: leftResult } = await left.run(suite, test)
      const differences = differencesOf(leftResult, rightResult)
      const divergence =
        differences.length > 0
          ? findDivergence(await left.record(suite, test), await right.record(suite, test))
          : undefined
      const sides: ComparedTest['sides'] = [observe(leftResult), observe(rightResult)]
      tests.push({ ...names, sides, differences, divergence })
    }
  }
  return {
    sides: [Object.values(first).join(), Object.values(second).join()],
    tests,
    differing: tests.filter(({ differences }) => differences.length > 0),
    needInterceptor,
  }
}

/**
 * Runs a project's tests on both backends, or on both engines, and reports where they differ.
 *
 * @example
 * expect((await compareSuites({ root })).differing).to.deep.equal([])
 */
export async function compareSuites({
  engines,
  ...options
}: CompareOptions = {}): Promise<Comparison> {
  const { config, settings } = readProjectOptions(options)
  return compareProject(await openProject(config), settings, engines)
}
