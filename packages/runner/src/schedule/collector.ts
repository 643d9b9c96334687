import type { SetUpReport, SuiteResult, TestResult } from '../results/results.ts'
import type { Test } from '../selection/discovery.ts'
import { type Job, joinParts } from './jobs.ts'
import type { PlannedSuite } from './plan.ts'

/** Puts one suite's result together from what threads report, in whatever order that comes. */
export class SuiteCollector {
  private readonly planned: PlannedSuite
  private readonly parts = new Map<Test, (TestResult | undefined)[]>()
  private readonly results = new Map<Test, TestResult>()
  private opening: { setUp: SetUpReport; milliseconds: number } | undefined

  constructor(planned: PlannedSuite) {
    this.planned = planned
  }

  get isComplete(): boolean {
    if (!this.opening) return false
    return !!this.opening.setUp.obstacles || this.results.size === this.planned.suite.tests.length
  }

  addSetUp(setUp: SetUpReport, milliseconds: number): void {
    this.opening = { setUp, milliseconds }
  }

  /** Returns the test's result if this part is what decides it. */
  addPart({ test, part }: Job, result: TestResult): TestResult | undefined {
    if (this.results.has(test)) return undefined
    const parts = this.parts.get(test) ?? Array.from({ length: part.count }, () => undefined)
    parts[part.index] = result
    this.parts.set(test, parts)
    const joined = joinParts(parts)
    if (joined) this.results.set(test, joined)
    return joined
  }

  /** With the tests that have finished so far. Its time is that of all threads together. */
  get result(): SuiteResult {
    const { contract, tests: all } = this.planned.suite
    const { setUp, milliseconds = 0 } = this.opening ?? {}
    const tests = setUp?.obstacles ?? all.flatMap((test) => this.results.get(test) ?? [])
    return {
      id: contract.id,
      tests,
      warnings: setUp?.warnings ?? [],
      setUp,
      milliseconds: tests.reduce((total, test) => total + test.milliseconds, milliseconds),
    }
  }
}
