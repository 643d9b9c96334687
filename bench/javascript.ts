// Times a fuzz test that checks Solidity against JavaScript: through a cheatcode, and through ffi.
// Both times are of whole processes, with start-up, the fuzzer and the Solidity side.

import { join } from 'node:path'
import { compilerFlags, foundryBinary } from './forge.ts'
import { CHEATVM, compare, median } from './measure.ts'

const RUNS = { cheatvm: 500_000, forge: 100 }
const PAIRS = 3
const TOP = join(import.meta.dirname, '..')
const FFI = join(TOP, 'bench', 'ffi')

function testFlags(runs: number): string[] {
  return ['test', '-j', '1', '--match-contract', 'SqrtTest', '--fuzz-runs', String(runs)]
}

const { subject, baseline, ratios } = await compare(
  {
    program: process.execPath,
    args: [CHEATVM, ...testFlags(RUNS.cheatvm)],
    cwd: join(TOP, 'examples'),
  },
  {
    program: foundryBinary('forge'),
    args: [...testFlags(RUNS.forge), ...compilerFlags(FFI)],
    cwd: FFI,
  },
  PAIRS,
)

const microseconds = (seconds: number, runs: number): number =>
  Number(((seconds * 1e6) / runs).toFixed(1))
const speedUps = ratios.map((ratio) => Math.round(RUNS.cheatvm / RUNS.forge / ratio))
console.table({
  'cheatvm, a cheatcode': { runs: RUNS.cheatvm, 'µs a run': microseconds(subject, RUNS.cheatvm) },
  'forge, ffi and Node': { runs: RUNS.forge, 'µs a run': microseconds(baseline, RUNS.forge) },
})
console.log(
  `${median(speedUps)} times as fast (${speedUps.at(-1)} to ${speedUps[0]} in ${PAIRS} pairs)`,
)
