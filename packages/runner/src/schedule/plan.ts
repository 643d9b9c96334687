import type { Project } from '../open.ts'
import type { Suite, Test, TestKind } from '../selection/discovery.ts'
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

export function makePlan(project: Project, timings: Timings, threads: number): Plan {
  return project.suites.map((suite) => ({
    suite,
    jobs: jobsOf(project, suite, threads).map((job) => {
      const test = job.tests[0] as Test
      const perCall = timings.get(timingKey(suite, test)) ?? TYPICAL_CALL[test.kind]
      const { calls, timeout } = job
      return { ...job, estimate: timeout === undefined ? calls * perCall : timeout * 1000 }
    }),
  }))
}

/** Long suites go first, so that no thread is left with one at the end. */
export function longestFirst(plan: Plan): Plan {
  return plan.toSorted((left, right) => totalEstimate(right.jobs) - totalEstimate(left.jobs))
}
