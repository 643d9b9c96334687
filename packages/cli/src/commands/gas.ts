import type { GasSample } from '#analysis'
import { gasReport } from '#runner'
import { compileForCommand, measureCommand, runAnyTests } from '../measured-command.ts'
import { writeFlameGraphs } from '../reporters/flame-graph.ts'
import { printGasReport } from '../reporters/gas-report.ts'
import { runTests } from '../run-tests.ts'
import { colorsFor, printNote } from '../terminal.ts'
import type { TestFlags } from './test-flags.ts'

export interface GasFlags extends TestFlags {
  gasReport?: boolean
  flamegraph?: boolean
}

/** `cheatvm test` with `--gas-report` or `--flamegraph`. */
export async function measureGas(allFlags: GasFlags): Promise<void> {
  const { gasReport: reportsGas, flamegraph: drawsFlames, ...flags } = allFlags
  const { project, results } = await runTests(flags, {
    settings: { reportsGas, drawsFlames },
    // As in forge, the report is then the only JSON.
    reporters: reportsGas && flags.json ? [] : undefined,
  })
  const { config } = project
  if (reportsGas)
    printGasReport(gasReport(config, results), flags.json === true, colorsFor(process.stdout))
  for (const path of writeFlameGraphs(config.cachePath, results)) printNote(`Saved to ${path}`)
}

/** The report shows a contract's last deployment, and workers have no order, so the dearest goes last. */
function byGas(left: GasSample, right: GasSample): number {
  const sizeOf = (sample: GasSample): number => ('size' in sample ? sample.size : 0)
  return Number((left.gas ?? 0n) - (right.gas ?? 0n)) || sizeOf(left) - sizeOf(right)
}

/** `cheatvm gas-report -- COMMAND`. */
export async function measureGasWith(command: readonly string[], flags: TestFlags): Promise<void> {
  const { config, build } = await compileForCommand(flags)
  const results = await runAnyTests(flags, {
    settings: { reportsGas: true },
    reporters: flags.json ? [] : undefined,
  })
  const readings = await measureCommand(command, { build: build.descriptor }, flags)
  const samples = readings.flatMap(({ gasSamples = [] }) => gasSamples).sort(byGas)
  printGasReport(
    gasReport(config, results, samples),
    flags.json === true,
    colorsFor(process.stdout),
  )
}
