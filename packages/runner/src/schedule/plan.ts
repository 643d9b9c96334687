import type { Project } from '../open.ts'
import type { Suite, TestKind } from '../selection/discovery.ts'
import { type Job, jobsOf } from './jobs.ts'
import { type Timings, timingKey } from './timings.ts'

/** Milliseconds for one call of a test that has not been timed, as seen in real suites. */
const TYPICAL_CALL: Record<TestKind, number> = { unit: 1, table: 2, fuzz: 0.1, invariant: 0.05 }

export interface PlannedJob extends Job {
  /** In milliseconds. */
  estimate: number
}

export interface PlannedSuite {
  suite: Suite
  jobs: PlannedJob[]
}

/** All the work of a run, in the order in which threads take it. Plain data. */
export type Plan = readonly PlannedSuite[]

export function totalEstimate(jobs: readonly PlannedJob[]): number {
  return jobs.reduce((total, { estimate }) => total + estimate, 0)
}

export function makePlan({ suites, config }: Project, timings: Timings): Plan {
  return suites.map((suite) => ({
    suite,
    jobs: suite.tests.flatMap((test) => {
      const perCall = timings.get(timingKey(suite, test)) ?? TYPICAL_CALL[test.kind]
      return jobsOf(test, suite, config).map((job) => ({ ...job, estimate: job.calls * perCall }))
    }),
  }))
}

/** Long suites go first, so that no thread is left with one at the end. */
export function longestFirst(plan: Plan): Plan {
  return plan.toSorted((left, right) => totalEstimate(right.jobs) - totalEstimate(left.jobs))
}
