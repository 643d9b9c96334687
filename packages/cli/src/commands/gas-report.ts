import type { Command } from 'commander'
import { addProjectFlags } from '../flags.ts'
import { addTestFlags, type TestFlags } from './test-flags.ts'
import { TRAILING_USAGE, trailingCommand } from './trailing-command.ts'

export function addGasReportCommand(program: Command): void {
  const command = program
    .command('gas-report')
    .usage(TRAILING_USAGE)
    .description("run the tests and a command, and report the gas of each contract's functions")
  addProjectFlags(addTestFlags(command)).action(async (_path, flags: TestFlags) => {
    if (flags.junit) command.error('error: a gas report cannot be printed with --junit')
    const measured = trailingCommand(command)
    const { measureGas, measureGasWith } = await import('./gas.ts')
    await (measured ? measureGasWith(measured, flags) : measureGas({ ...flags, gasReport: true }))
  })
}
