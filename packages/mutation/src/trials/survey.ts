import type { Suite, Test } from '#runner'
import type { Bench } from './bench.ts'
import { DEFAULT_GAS_LIMIT, Observations } from './probe.ts'

/** What a suite does on a shared build, with no mutant on. */
export interface Survey {
  setUp: Observations
  tests: { test: Test; seen: Observations; failure: string | undefined }[]
}

/** A shared build needs more gas than a project with a tight limit allows. */
export function roomyGasLimit({ gasLimit }: Bench): number {
  return Math.min(Math.max(gasLimit, DEFAULT_GAS_LIMIT), Number.MAX_SAFE_INTEGER)
}

export async function survey(bench: Bench, suite: Suite): Promise<Survey> {
  const conditions = { gasLimit: roomyGasLimit(bench), isSurveyed: true }
  const found: Survey = { setUp: new Observations(), tests: [] }
  for (const test of suite.tests) {
    await bench.open(suite, conditions, found.setUp)
    const { result, seen } = await bench.run(test, conditions)
    const failure = result.status === 'Failure' ? (result.reason ?? 'assertion failed') : undefined
    found.tests.push({ test, seen, failure })
  }
  return found
}
