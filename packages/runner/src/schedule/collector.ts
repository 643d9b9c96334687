import { failuresOf, verdictWith } from '../results/failures.ts'
import type { Notice, SetUpReport, SuiteResult, TestResult } from '../results/results.ts'
import type { Test } from '../selection/discovery.ts'
import { type Job, joinParts } from './jobs.ts'
import type { PlannedSuite } from './plan.ts'

/** Puts one suite's result together from what threads report, in whatever order that comes. */
export class SuiteCollector {
  private readonly planned: PlannedSuite
  private readonly parts = new Map<Test, (TestResult | undefined)[]>()
  private readonly results = new Map<Test, TestResult>()
  private readonly notices: Notice[] = []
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

  /** Returns whether it is of a failure that no other part has reported. */
  addNotice(notice: Notice): boolean {
    const { failure, tests } = notice
    const isSame = (other: Notice): boolean =>
      other.failure.id === failure.id && other.tests[0] === tests[0]
    return !this.notices.some(isSame) && this.notices.push(notice) > 0
  }

  /** Returns whether a test is now known to fail. */
  addPart({ tests, part }: Job, results: readonly TestResult[]): boolean {
    for (const test of tests) {
      const result = results.find(({ signature }) => signature === test.signature)
      if (!result || this.results.has(test)) continue
      const parts = this.parts.get(test) ?? Array.from({ length: part.count }, () => undefined)
      parts[part.index] = result
      this.parts.set(test, parts)
      const joined = joinParts(parts)
      if (joined) this.results.set(test, joined)
    }
    return tests.some((test) => this.resultOf(test)?.status === 'Failure')
  }

  /** With the tests that have finished or failed so far. Its time is that of all threads together. */
  get result(): SuiteResult {
    const { contract, tests: all } = this.planned.suite
    const { setUp, milliseconds = 0 } = this.opening ?? {}
    const tests = setUp?.obstacles ?? all.flatMap((test) => this.resultOf(test) ?? [])
    return {
      id: contract.id,
      tests,
      warnings: setUp?.warnings ?? [],
      setUp,
      milliseconds: tests.reduce((total, test) => total + test.milliseconds, milliseconds),
    }
  }

  /** An invariant has failed as soon as any part says so, although its campaign goes on. */
  private resultOf(test: Test): TestResult | undefined {
    const { signature, kind } = test
    if (this.results.has(test) || kind !== 'invariant') return this.results.get(test)
    const notices = this.notices.filter(({ tests }) => tests.includes(signature))
    const parts = (this.parts.get(test) ?? []).flatMap((part) => part ?? [])
    const failures = failuresOf(signature, [
      ...notices.map(({ failure }) => failure),
      ...parts.flatMap((part) => part.failures ?? []),
    ])
    if (failures.length === 0) return undefined
    const { measurement } = notices.at(-1) ?? (parts[0] as TestResult)
    return verdictWith({ signature, status: 'Failure', measurement, milliseconds: 0 }, failures)
  }
}
