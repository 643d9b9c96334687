// Users' inspectors in TypeScript tests: which test is running, and what they have found.

import { writeSync } from 'node:fs'
import type { Inspection } from '#analysis'
import {
  findingLines,
  type Inspector,
  type InspectorFindings,
  mergeFindings,
  type RunningTest,
  type TestEnding,
} from '#project'

const MOST_UNMERGED = 256

/** The findings of one runtime. It outlives the runtime, and holds nothing of it. */
interface Harvest {
  readonly inspectors: readonly Inspector[]
  lists: InspectorFindings[]
}

let runningTest: RunningTest | undefined
/** Those that have heard the running test start. */
const inTest = new Set<RuntimeInspectors>()
const unprinted = new Set<Harvest>()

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

/** To standard error, since a reporter may be writing JSON to standard output. */
export function printFindings(): void {
  const harvests = [...unprinted]
  unprinted.clear()
  // Each runtime loads its own copy of the config's inspectors.
  const byName = new Map(
    harvests.flatMap(({ inspectors }) => inspectors.map((one) => [one.name, one])),
  )
  const lists = harvests.flatMap((harvest) => harvest.lists.splice(0))
  const lines = findingLines([...byName.values()], lists)
  if (lines.length > 0) writeSync(2, `${lines.join('\n')}\n`)
}

/** The inspectors of one runtime. They hear of a test at its first request to that runtime. */
export class RuntimeInspectors {
  private readonly inspection: Inspection
  private readonly harvest: Harvest

  constructor(inspection: Inspection, inspectors: readonly Inspector[]) {
    this.inspection = inspection
    this.harvest = { inspectors, lists: [] }
    process.off('exit', printFindings).on('exit', printFindings)
  }

  startRequest(): void {
    if (!runningTest || this.inspection.test === runningTest) return
    inTest.add(this)
    this.inspection.startTest(runningTest)
  }

  endRequest(): void {
    const { inspection, harvest } = this
    inspection.count()
    const found = inspection.take()
    if (!found) return
    unprinted.add(harvest)
    if (harvest.lists.push(found) > MOST_UNMERGED)
      harvest.lists = [mergeFindings(harvest.inspectors, harvest.lists)]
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
    const { inspectors, lists } = this.harvest
    const merged = mergeFindings(inspectors, lists.splice(0))
    return Object.fromEntries(inspectors.map(({ name }) => [name, [...(merged.get(name) ?? [])]]))
  }
}
