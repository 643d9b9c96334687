// Explains a recorded transaction, whoever sent it: its call tree, stack, coverage and gas.

export {
  Coverage,
  type CoverageOptions,
  type FileCoverage,
  type HitCount,
} from './coverage/coverage.ts'
export { CoverageMeter } from './coverage/coverage-meter.ts'
export { GasMeter } from './gas/gas-meter.ts'
export { type ContractGas, tabulateGas } from './gas/report.ts'
export { type GasSummary, GasTally } from './gas/tally.ts'
export { Catalog, codeAt } from './trace/catalog.ts'
export { examine, traceLive } from './trace/examine.ts'
export type { Scene, Send } from './trace/replay.ts'
export type {
  Findings,
  Flame,
  Mismatch,
  StackFrame,
  StackTrace,
  TraceCall,
  TraceLog,
} from './trace/types.ts'
