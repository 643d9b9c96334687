export { generateCustomCheatcodes, VM_ADDRESS } from '../../cheatcodes/src/index.ts'
export {
  CompileError,
  type Config,
  type ConfigOverrides,
  compile,
  type Diagnostic,
  EVM_VERSIONS,
  loadConfig,
  type Progress,
  ProjectError,
  readText,
  writeAtomically,
} from '../../compiler/src/index.ts'
export { checksumAddress, ForkError } from '../../evm/src/index.ts'
export type * from './analysis/index.ts'
export { Coverage } from './analysis/index.ts'
export {
  type ComparedTest,
  type Comparison,
  compareProject,
  type Observation,
} from './compare/compare.ts'
export type { Suite, Test } from './discovery.ts'
export { CONFIG_FILES, loadExtensions } from './extensions/load.ts'
export { settleGasSnapshots } from './gas-snapshots.ts'
export { SuiteHistory } from './history.ts'
export { gasReport, readingsOf } from './meters.ts'
export { type ProjectOptions, readProjectOptions } from './options.ts'
export { isPartialRun } from './partial-run.ts'
export { printable, printableLines } from './printable.ts'
export { type OpenOptions, openProject, type Project, type RunSettings } from './project.ts'
export type * from './results.ts'
export { gasOf, hasFailure, splitSuiteId } from './results.ts'
export { runProject, type TestProgress } from './run.ts'
export { recordFailures, type Shard, selectFailures, selectShard } from './selection.ts'
export { Session } from './session.ts'
export { usersStack } from './stack.ts'
export { WorkerError } from './workers/pool.ts'
