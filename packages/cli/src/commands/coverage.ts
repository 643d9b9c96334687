import { type Command, InvalidArgumentError, Option } from 'commander'
import type { CoverageFlags } from '../coverage/measure.ts'
import { REPORT_KINDS, type ReportKind } from '../coverage/report-kinds.ts'
import { addProjectFlags, plainOption } from '../flags.ts'
import { addTestFlags } from './test-flags.ts'
import { TRAILING_USAGE, trailingCommand } from './trailing-command.ts'

function reportKinds(text: string, earlier: ReportKind[] = []): ReportKind[] {
  const kinds = text.split(',')
  if (kinds.every((kind) => REPORT_KINDS.includes(kind)))
    return [...earlier, ...(kinds as ReportKind[])]
  throw new InvalidArgumentError(`Expected ${REPORT_KINDS.join(', ')}, or several with commas.`)
}

export function addCoverageCommand(program: Command): void {
  const command = program
    .command('coverage')
    .usage(TRAILING_USAGE)
    .description('run the tests and a command, and report which code they ran')
    .option('--report <kind>', 'summary (the default), lcov or html; can be repeated', reportKinds)
    .option('--report-file <path>', "the LCOV file, in place of the root's lcov.info")
    .option('--include-libs', 'report on dependencies too')
    .option('--exclude-tests', 'leave out mocks and helpers among the tests')
    .addOption(
      plainOption('--nmco, --no-match-coverage <regex>', 'leave out sources whose path matches'),
    )
    // forge needs this against "stack too deep". Scripts that pass it go on working.
    .addOption(new Option('--ir-minimum').hideHelp())
  addProjectFlags(addTestFlags(command)).action(async (_path, flags: CoverageFlags) => {
    const measured = trailingCommand(command)
    const { measureCoverage } = await import('../coverage/measure.ts')
    await measureCoverage(flags, measured)
  })
}
