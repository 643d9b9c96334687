import { applyInlineConfig, type Config } from '#compiler'
import { joinFindings } from '#project'
import { countParts, mergeParts, type Part } from '../campaigns/parts.ts'
import type { TestResult } from '../results/results.ts'
import type { Suite, Test } from '../selection/discovery.ts'

/** What a thread takes on at a time. */
export interface Job {
  test: Test
  part: Part
  /** How many times it calls the EVM if nothing fails, going by the settings. */
  calls: number
}

function countCalls({ kind }: Test, { fuzz, invariant }: Config): number {
  if (kind === 'invariant') return invariant.runs * invariant.depth
  return kind === 'fuzz' ? fuzz.runs : 1
}

export function jobsOf(test: Test, { contract }: Suite, projectConfig: Config): Job[] {
  const config = applyInlineConfig(projectConfig, contract, test.name)
  const count = countParts(test, config)
  const calls = Math.max(1, countCalls(test, config) / count)
  return Array.from({ length: count }, (_, index) => ({ test, part: { index, count }, calls }))
}

/**
 * A test's result from those of its parts, or undefined while one that matters is missing. Parts
 * after a failure do not matter, so the result is the same in whichever order they finish.
 */
export function joinParts(parts: readonly (TestResult | undefined)[]): TestResult | undefined {
  const decisive: TestResult[] = []
  for (const part of parts) {
    if (!part) return undefined
    decisive.push(part)
    if (part.status !== 'Success') break
  }
  const last = decisive.at(-1)
  if (!last || parts.length === 1 || last.stack !== undefined) return last
  const milliseconds = decisive.reduce((total, part) => total + part.milliseconds, 0)
  const readings = decisive.flatMap((part) => part.readings ?? [])
  const findings = joinFindings(decisive.map((part) => part.findings))
  return { ...mergeParts(decisive), signature: last.signature, milliseconds, readings, findings }
}
