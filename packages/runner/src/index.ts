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
} from '../../compiler/src/index.ts'
export type { Suite, Test } from './discovery.ts'
export { collectGasSnapshots, compareGasSnapshots, writeGasSnapshots } from './gas-snapshots.ts'
export { printable, printableLines } from './printable.ts'
export { openProject, type Project, type RunSettings } from './project.ts'
export type * from './results.ts'
export { hasFailure } from './results.ts'
export { runProject } from './run.ts'
export { Session } from './session.ts'
export type { OpenSuite } from './suite/open.ts'
export { WorkerError } from './workers/pool.ts'
