// Users' inspectors in TypeScript tests, and the test that they hear of.

import type { Inspection } from '#analysis'
import type { Inspector, RunningTest, TestEnding } from '#project'
import { Harvest } from './findings.ts'

let runningTest: RunningTest | undefined
/** Those that have heard the running test start. */
const inTest = new Set<RuntimeInspectors>()

export function startTest(test: RunningTest): void {
  const { suite, name } = runningTest ?? {}
  // Each copy has hooks of its own.
  if (suite !== test.suite || name !== test.name) runningTest = test
}

/** Returns what inspectors have failed the test with. */
export function endTest(ending: TestEnding): unknown[] {
  runningTest = undefined
  const errors = [...inTest].flatMap((one) => one.endTest(ending))
  inTest.clear()
  return errors
}

/** The inspectors of one runtime. They hear of a test at its first request to that runtime. */
export class RuntimeInspectors {
  private readonly inspection: Inspection
  private readonly harvest: Harvest

  constructor(inspection: Inspection, inspectors: readonly Inspector[]) {
    this.inspection = inspection
    this.harvest = new Harvest(inspectors)
  }

  startRequest(): void {
    if (!runningTest || this.inspection.test === runningTest) return
    inTest.add(this)
    this.inspection.startTest(runningTest)
  }

  endRequest(): void {
    this.inspection.count()
    this.harvest.add(this.inspection.take())
  }

  endTest(ending: TestEnding): unknown[] {
    const errors: unknown[] = []
    for (const step of [() => this.inspection.endTest(ending), () => this.endRequest()]) {
      try {
        step()
      } catch (error) {
        errors.push(error)
      }
    }
    this.inspection.test = undefined
    return errors
  }

  take(): Record<string, unknown[]> {
    const { inspectors } = this.harvest
    const merged = this.harvest.take()
    return Object.fromEntries(inspectors.map(({ name }) => [name, [...(merged.get(name) ?? [])]]))
  }
}
