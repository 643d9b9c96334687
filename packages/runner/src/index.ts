// Finds Solidity tests, runs them on threads, and gives their verdicts.

export {
  type ComparedTest,
  type Comparison,
  compareProject,
  compareSuites,
  type Observation,
} from './compare/compare.ts'
export { NoTestsError, openProject, type Project, type RunSettings } from './open.ts'
export { type ProjectOptions, readProjectOptions } from './options.ts'
export { settleGasSnapshots } from './results/gas-snapshots.ts'
export {
  type CallSequence,
  type Counterexample,
  type Failure,
  type FunctionCounts,
  findingsOf,
  gasOf,
  hasFailure,
  isInspectorFailure,
  type Measurement,
  type SearchStatus,
  type SequenceCall,
  type SuiteResult,
  splitSuiteId,
  type TestResult,
  type TestStatus,
  type Trace,
} from './results/results.ts'
export { countBranches, hasAlwaysReverted, unturnedConditions } from './results/search.ts'
export { anticipateRun, runProject, type TestProgress } from './run.ts'
export type { Suite, Test, TestKind } from './selection/discovery.ts'
export { isPartialRun } from './selection/partial-run.ts'
export { PassedSuites } from './selection/passed-suites.ts'
export { recordFailures, type Shard, selectFailures, selectShard } from './selection/subsets.ts'
export { Session } from './session.ts'
export type { Executor, Meter } from './suite/executor.ts'
export { gasReport, readingsOf } from './suite/meters.ts'
export { WorkerError } from './workers/pool.ts'
export { startWorker } from './workers/start.ts'
export { serveAsWorker } from './workers/test-worker.ts'
