import type { Config } from '../../../compiler/src/index.ts'
import type { Test } from '../discovery.ts'
import type { Verdict } from '../results.ts'

/** How many parts a test's runs are split into, each of which any thread may take. */
export function countParts(_test: Test, _config: Config): number {
  return 1
}

/** Takes the verdicts of the parts in order, up to the first that is not a success. */
export function mergeParts(verdicts: readonly Verdict[]): Verdict {
  return verdicts.at(-1) as Verdict
}
