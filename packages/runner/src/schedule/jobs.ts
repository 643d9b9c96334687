import { applyInlineConfig, type Config } from '#compiler'
import { joinFindings } from '#project'
import { groupTests } from '../campaigns/invariant/groups.ts'
import { mergeParts, type Part, partsOf } from '../campaigns/parts.ts'
import type { Project } from '../open.ts'
import type { TestResult } from '../results/results.ts'
import type { Suite, Test } from '../selection/discovery.ts'

/** What a thread takes on at a time. */
export interface Job {
  /** One test, or the invariants that share a campaign. */
  tests: readonly Test[]
  part: Part
  /** How many times it calls the EVM if nothing fails, going by the settings. */
  calls: number
  /** In seconds, if that takes the place of the calls. */
  timeout?: number
}

function countCalls({ kind }: Test, { fuzz, invariant }: Config): number {
  if (kind === 'invariant') return invariant.runs * invariant.depth
  return kind === 'fuzz' ? fuzz.runs : 1
}

/** The later parts of timed campaigns come last: they are for threads that have nothing else to do. */
export function jobsOf(project: Project, { contract, tests }: Suite, threads = 1): Job[] {
  const jobs = groupTests(project, contract, tests).flatMap((group) => {
    const test = group[0] as Test
    const config = applyInlineConfig(project.config, contract, test.name)
    const timeout =
      test.kind === 'fuzz' || test.kind === 'invariant' ? config[test.kind].timeout : undefined
    return partsOf(test, config, threads).map((part) => {
      const calls = Math.max(1, countCalls(test, config) / part.count)
      return { tests: group, part, calls, timeout }
    })
  })
  const rank = ({ part, timeout }: Job): number => (timeout === undefined ? 0 : part.index)
  return jobs.sort((left, right) => rank(left) - rank(right))
}

/** Whether the later parts of its test do not matter. An invariant's may find more failures. */
export function isDecisive({ status, measurement, stack }: TestResult): boolean {
  if (status !== 'Failure') return status === 'Skipped'
  return measurement.kind !== 'invariant' || stack !== undefined
}

/**
 * A test's result from those of its parts, or undefined while one that matters is missing. The
 * result is the same in whichever order they finish.
 */
export function joinParts(parts: readonly (TestResult | undefined)[]): TestResult | undefined {
  const decisive: TestResult[] = []
  for (const part of parts) {
    if (!part) return undefined
    decisive.push(part)
    if (isDecisive(part)) break
  }
  const last = decisive.at(-1)
  if (!last || parts.length === 1) return last
  const milliseconds = decisive.reduce((total, part) => total + part.milliseconds, 0)
  const readings = decisive.flatMap((part) => part.readings ?? [])
  const findings = joinFindings(decisive.map((part) => part.findings))
  return { ...mergeParts(decisive), signature: last.signature, milliseconds, readings, findings }
}
