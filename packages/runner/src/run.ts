import { availableParallelism } from 'node:os'
import type { Config } from '#compiler'
import type { Project, RunSettings } from './open.ts'
import { type Failure, hasFailure, type SearchStatus, type SuiteResult } from './results/results.ts'
import { JobBoard } from './schedule/board.ts'
import { SuiteCollector } from './schedule/collector.ts'
import {
  longestFirst,
  makePlan,
  type Plan,
  type PlannedJob,
  type PlannedSuite,
} from './schedule/plan.ts'
import { readHistory, type Timings, timingKey, writeHistory } from './schedule/timings.ts'
import { type Report, work } from './schedule/work.ts'
import { hasFilter } from './selection/filter.ts'
import { Pool } from './workers/pool.ts'
import { workersWanted } from './workers/sizing.ts'
import { startSpares } from './workers/start.ts'

/** How often the number of workers is thought over. */
const GROWTH_MILLISECONDS = 50

/** How far a long test has come. */
export interface TestProgress {
  suite: string
  /** Those of the tests that share the campaign. */
  signatures: string[]
  /** The index of the part that reports. */
  part: number
  /** From 0 to 1. */
  fraction: number
  status: SearchStatus
}

export interface RunOptions {
  /** Told how many threads the run starts on. More may join it. */
  onStart?: (threads: number) => void
  settings?: RunSettings
  /** Ends the run at the first failure. */
  failFast?: boolean
  /** Ends the run, which then returns the results that it has. */
  signal?: AbortSignal
  /** Called as each suite finishes. If it throws, the run ends with that error. */
  onSuite?: (result: SuiteResult) => void
  onProgress?: (progress: TestProgress) => void
  /** Called for each failure of an invariant campaign, which then goes on. */
  onFailure?: (suite: string, failure: Failure) => void
}

/** The main thread's view of a run: it takes in the reports of all threads. */
class Run {
  readonly results: SuiteResult[] = []
  private readonly end = new AbortController()
  private readonly plan: Plan
  private readonly timings: Timings
  private readonly options: RunOptions
  private readonly unfinished: Map<number, SuiteCollector>
  private failure: { error: unknown } | undefined = undefined

  constructor(plan: Plan, timings: Timings, options: RunOptions) {
    this.plan = plan
    this.timings = timings
    this.options = options
    this.unfinished = new Map(plan.map((planned, index) => [index, new SuiteCollector(planned)]))
    options.signal?.addEventListener('abort', () => this.end.abort(), { signal: this.signal })
    if (plan.length === 0 || options.signal?.aborted) this.end.abort()
  }

  /** Aborts when there is nothing more to wait for. */
  get signal(): AbortSignal {
    return this.end.signal
  }

  readonly fail = (error: unknown): void => {
    if (!this.signal.aborted) this.failure = { error }
    this.end.abort()
  }

  readonly receive = (report: Report): void => {
    if (this.signal.aborted) return
    try {
      this.take(report)
    } catch (error) {
      this.fail(error)
    }
  }

  /** Waits for the end. A run that was cut short still reports the tests that did finish. */
  async finish(): Promise<void> {
    const { signal } = this
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve))
    if (this.failure) throw this.failure.error
    for (const { result } of this.unfinished.values()) {
      if (result.tests.length > 0) this.publish(result)
    }
  }

  private take(report: Report): void {
    if (report.kind === 'idle') return
    const collector = this.unfinished.get(report.suite)
    if (!collector) return
    const { suite, jobs } = this.plan[report.suite] as PlannedSuite
    let hasFailed = false
    if (report.kind === 'opened') {
      collector.addSetUp(report.setUp, report.milliseconds)
      hasFailed = hasFailure(collector.result)
    } else if (report.kind === 'progress') {
      const { tests, part, timeout } = jobs[report.job] as PlannedJob
      this.options.onProgress?.({
        suite: suite.contract.id,
        signatures: tests.map(({ signature }) => signature),
        part: part.index,
        fraction: timeout ? report.fraction : (part.index + report.fraction) / part.count,
        status: report.status,
      })
    } else if (report.kind === 'notice') {
      if (collector.addNotice(report.notice))
        this.options.onFailure?.(suite.contract.id, report.notice.failure)
    } else if (report.kind === 'finished') {
      const job = jobs[report.job] as PlannedJob
      const milliseconds = report.results.reduce((sum, result) => sum + result.milliseconds, 0)
      for (const test of job.timeout === undefined ? job.tests : [])
        this.timings.set(timingKey(suite, test), milliseconds / job.calls)
      hasFailed = collector.addPart(job, report.results)
    }
    if (collector.isComplete) {
      this.unfinished.delete(report.suite)
      this.publish(collector.result)
    }
    if (this.unfinished.size === 0 || (hasFailed && this.options.failFast)) this.end.abort()
  }

  private publish(result: SuiteResult): void {
    this.results.push(result)
    this.options.onSuite?.(result)
  }
}

function threadsOf(config: Config): number {
  return config.threads || availableParallelism()
}

/** Lets the workers that a run is likely to want load while the project is being opened. */
export function anticipateRun(config: Config): void {
  const threads = threadsOf(config)
  if (threads > 1 && !hasFilter(config))
    startSpares(Math.min(threads - 1, readHistory(config).workers))
}

/** Runs all suites, on this thread and on workers. The results are sorted by suite. */
export async function runProject(
  project: Project,
  options: RunOptions = {},
): Promise<SuiteResult[]> {
  const settings = { ...options.settings, failFast: options.failFast }
  const { config, build, fallbackSeed, forkHead, variables } = project
  const threads = threadsOf(config)
  const { timings, workers } =
    threads > 1 ? readHistory(config) : { timings: new Map(), workers: 0 }
  const inOrder = makePlan(project, timings, threads)
  const plan = threads > 1 ? longestFirst(inOrder) : inOrder
  const board = new JobBoard(plan)
  const run = new Run(plan, timings, options)

  const pool = new Pool(
    {
      config,
      build: build.descriptor,
      fallbackSeed,
      forkHead,
      variables,
      settings,
      plan,
      board: board.memory,
    },
    { onReport: run.receive, onCrash: run.fail },
  )
  const start = performance.now()
  const planned = board.openWork
  const growPool = (): void => {
    if (pool.size === threads - 1) return
    const wanted = workersWanted(planned, board.openWork, performance.now() - start)
    pool.growTo(Math.min(threads - 1, wanted))
  }
  const timer = threads > 1 ? setInterval(growPool, GROWTH_MILLISECONDS).unref() : undefined
  growPool()
  options.onStart?.(pool.size + 1)
  // Not awaited: once the run is over, a test that this thread cannot leave holds up nothing.
  work({ project, settings, plan, board, send: run.receive, signal: run.signal }).catch(run.fail)
  try {
    await run.finish()
  } finally {
    clearInterval(timer)
    pool.stop()
  }
  const wanted = hasFilter(config) ? workers : pool.size
  if (pool.size > 0 || wanted !== workers) writeHistory(config, { timings, workers: wanted })
  return run.results.sort((left, right) => (left.id < right.id ? -1 : 1))
}
