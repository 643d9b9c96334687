import { type Command, Option } from 'commander'
import { addProjectFlags } from '../flags.ts'
import { addForgeFlags, needless, switchByVariable } from '../forge-flags.ts'
import { openTests, runTests } from '../run-tests.ts'
import type { GasFlags } from './gas.ts'
import { listTests } from './list.ts'
import { addMutationFlags, type MutationFlags } from './mutation-flags.ts'
import { addTestFlags } from './test-flags.ts'

interface TestCommandFlags extends GasFlags, MutationFlags {
  list?: boolean
  /** With the further paths to watch, if any were given. */
  watch?: true | string[]
}

async function test({
  list,
  watch,
  gasReport,
  flamegraph,
  ...flags
}: TestCommandFlags): Promise<void> {
  if (flags.mutate) {
    const { mutate } = await import('../mutation/mutate.ts')
    await mutate(flags)
  } else if (list) {
    listTests((await openTests(flags)).project.suites, flags.json)
  } else if (watch) {
    const { watchTests } = await import('./watch.ts')
    await watchTests(flags, watch === true ? [] : watch)
  } else if (gasReport || flamegraph) {
    const { measureGas } = await import('./gas.ts')
    await measureGas({ ...flags, gasReport, flamegraph })
  } else {
    await runTests(flags)
  }
}

export function addTestCommand(program: Command): void {
  const command = program
    .command('test')
    .alias('t')
    .description('compile the project and run its tests')
    .addOption(
      new Option('-l, --list', 'print the tests and run none').conflicts([
        'junit',
        'summary',
        'watch',
      ]),
    )
    .addOption(
      new Option('--gas-report', "end with the gas of each contract's functions").conflicts([
        'junit',
        'watch',
      ]),
    )
    .addOption(
      new Option('--flamegraph', "draw each test's gas by function, as SVG files").conflicts(
        'watch',
      ),
    )
    .option('-w, --watch [paths...]', 'after each edit, rerun the suites that it affects')
  addForgeFlags(command, { '--nmco, --no-match-coverage <regex>': needless })
  switchByVariable(command, 'gasReport', 'FORGE_GAS_REPORT')
  addProjectFlags(addMutationFlags(addTestFlags(command))).action((_path, flags) => test(flags))
}
