import type { SuiteResult } from '#runner'

/** Turns a run's results into output. */
export interface Reporter {
  /** Called as each suite finishes, in no fixed order. */
  onSuite?: (result: SuiteResult) => void
  onEnd: (results: readonly SuiteResult[], milliseconds: number) => void
}
