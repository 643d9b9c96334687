import { availableParallelism } from 'node:os'
import type { Config } from '../../compiler/src/index.ts'
import type { Suite } from './discovery.ts'
import type { Project, RunSettings } from './project.ts'
import type { SuiteResult } from './results.ts'
import { Session } from './session.ts'
import { Pool } from './workers/pool.ts'
import { Queue } from './workers/queue.ts'

/** A worker takes about this long to start, so a run that is over sooner does without. */
const WORKER_DELAY_MILLISECONDS = 100
/** A run with this many test calls will outlast that delay, so its workers start at once. */
const LARGE_RUN_CALLS = 5000

export interface RunOptions extends RunSettings {
  /** Called as each suite finishes. If it throws, the run ends with that error. */
  onSuite?: (result: SuiteResult) => void
}

function estimateCalls({ tests }: Suite, { fuzz, invariant }: Config): number {
  const calls = { unit: 1, table: 1, fuzz: fuzz.runs, invariant: invariant.runs * invariant.depth }
  return tests.reduce((total, { kind }) => total + calls[kind], 0)
}

/** Runs all suites, on this thread and on workers. The results are sorted by suite. */
export async function runProject(
  project: Project,
  { onSuite, ...settings }: RunOptions = {},
): Promise<SuiteResult[]> {
  const { build, ...portable } = project
  const { config } = project
  const threads = config.threads || availableParallelism()
  const calls = (suite: Suite): number => estimateCalls(suite, config)
  // Long suites go first, so that no thread is left with one at the end.
  const suites =
    threads > 1 ? project.suites.toSorted((a, b) => calls(b) - calls(a)) : project.suites
  const isLarge = suites.reduce((total, suite) => total + calls(suite), 0) >= LARGE_RUN_CALLS
  const queue = new Queue(suites)
  const results: SuiteResult[] = []

  const end = new AbortController()
  const ended = new Promise((resolve) => end.signal.addEventListener('abort', resolve))
  const fail = (error: unknown): void => end.abort(error)
  const onResult = (result: SuiteResult): void => {
    if (end.signal.aborted) return
    try {
      onSuite?.(result)
      if (results.push(result) === suites.length) end.abort()
    } catch (error) {
      fail(error)
    }
  }

  const pool = new Pool({ onResult, onCrash: fail })
  const startWorkers = (): void =>
    pool.start(Math.min(threads - 1, suites.length - 1, queue.remaining), {
      project: { ...portable, suites },
      build: build.descriptor,
      settings,
      queue: queue.memory,
    })
  if (isLarge) startWorkers()
  const timer = setTimeout(startWorkers, WORKER_DELAY_MILLISECONDS)
  try {
    const session = new Session(project, settings, end.signal)
    for (const suite of queue) {
      onResult(await session.run(suite))
      if (end.signal.aborted) break
    }
    await ended
  } finally {
    clearTimeout(timer)
    pool.stop()
  }
  if (results.length < suites.length) throw end.signal.reason
  return results.sort((left, right) => (left.id < right.id ? -1 : 1))
}
