// Explains a recorded transaction, whoever sent it: its call tree, stack, coverage and gas.

export {
  Coverage,
  type CoverageOptions,
  type FileCoverage,
  type HitCount,
} from './coverage/coverage.ts'
export { CoverageMeter } from './coverage/coverage-meter.ts'
export { groupOf } from './coverage/hits.ts'
export { Marking } from './coverage/outline.ts'
export { GasMeter, type GasSample, sampleCalls } from './gas/gas-meter.ts'
export { type ContractGas, tabulateGas } from './gas/report.ts'
export { type GasSummary, GasTally } from './gas/tally.ts'
export { Inspection } from './inspectors/inspection.ts'
export {
  type MeasurementPlan,
  openReadings,
  planOfThisProcess,
  type Reading,
  readReadings,
  withPlan,
} from './readings.ts'
export { CallRecorder, isCall, type RecordedCall } from './trace/call-recorder.ts'
export { Catalog, codeAt } from './trace/catalog.ts'
export { examine, traceLive } from './trace/examine.ts'
export {
  isSameResult,
  type RecordedTransaction,
  replay,
  type Scene,
  type Send,
  unwatched,
} from './trace/replay.ts'
export { refusalOf } from './trace/signatures.ts'
export { findDeclarations } from './trace/source/declarations.ts'
export { callTreeLines, endingOf, stackLine } from './trace/text.ts'
export { compileTwin, PIPELINES } from './trace/twin-build.ts'
export type {
  Findings,
  Flame,
  Mismatch,
  StackFrame,
  StackTrace,
  TraceCall,
  TraceLog,
} from './trace/types.ts'
export { compileAndWait, serveCompileRequest } from './trace/waited-build.ts'
