import { createRequire } from 'node:module'
import { inspect } from 'node:util'
import { Command, CommanderError } from 'commander'
import { serveCompileRequest } from '#analysis'
import { usersStack } from '#project'
import { addBuildCommand } from './commands/build.ts'
import { addCompareCommand } from './commands/compare.ts'
import { addCoverageCommand } from './commands/coverage.ts'
import { addGasReportCommand } from './commands/gas-report.ts'
import { addGenerateCommand } from './commands/generate.ts'
import { addInitCommand } from './commands/init.ts'
import { addSnapshotCommand } from './commands/snapshot.ts'
import { addSolcCommand } from './commands/solc.ts'
import { addTestCommand } from './commands/test.ts'
import { ownArguments } from './commands/trailing-command.ts'
import { isExpected } from './errors.ts'
import { flush, printJson } from './output.ts'
import { noteReplayFlags } from './replay-flags.ts'
import { Interruption } from './run-tests.ts'
import { printError } from './terminal.ts'

// Results were lost, so the run cannot count as a pass, and nobody waits for the rest.
process.stdout.on('error', (error) => {
  printError(`cannot write to standard output: ${error.message}`)
  process.exit(1)
})
process.stderr.on('error', () => process.exit(1))

const program = new Command('cheatvm')
  .description('Runs the Solidity tests of a Foundry project.')
  .version(createRequire(import.meta.url)('#package.json').version)
  .showHelpAfterError('Add --help to see the options.')
  .exitOverride()
for (const addCommand of [
  addTestCommand,
  addBuildCommand,
  addSnapshotCommand,
  addCoverageCommand,
  addGasReportCommand,
  addCompareCommand,
  addInitCommand,
  addGenerateCommand,
  addSolcCommand,
]) {
  addCommand(program)
  // Declaring a command's flags takes milliseconds, so those after the chosen one are left out.
  if (program.commands.at(-1)?.name() === ownArguments[2]) break
}
program.hook('preSubcommand', (_, command) => noteReplayFlags(command))
program.command('compile-for-trace', { hidden: true }).action(async () => {
  const build = await serveCompileRequest()
  if (build) printJson(build)
})

let isOver = false
// A user's cheatcode can end the process, which must not look like a pass.
process.on('exit', (code) => {
  if (isOver || code !== 0) return
  printError('the process was ended before the command had finished')
  process.exitCode = 1
})

process.on('uncaughtException', (error) => {
  // A test that is running listens too, and takes the error as its own failure.
  if (process.listenerCount('uncaughtException') > 1) return
  printError(usersStack(error))
  process.exit(1)
})

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2
  if (error instanceof Interruption) {
    printError(error.message)
    return 130
  }
  printError(isExpected(error) ? error.message : inspect(error))
  return 1
}

async function main(): Promise<void> {
  try {
    await program.parseAsync(ownArguments)
  } catch (error) {
    process.exitCode = exitCodeFor(error)
  }
  await flush()
  isOver = true
  // A user's cheatcodes may have left timers or connections open.
  process.exit()
}

void main()
