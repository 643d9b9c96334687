import { gasReport } from '#runner'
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
