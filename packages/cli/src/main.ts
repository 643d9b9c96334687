#!/usr/bin/env node
import { createRequire } from 'node:module'
import { Command, CommanderError } from 'commander'

import { ProjectError, WorkerError } from '../../runner/src/index.ts'
import { addBuildCommand } from './commands/build.ts'
import { addTestCommand } from './commands/test.ts'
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
addTestCommand(program)
addBuildCommand(program)

/** Faults of the project or the machine, which a stack would only bury. */
function isExpected(error: unknown): error is Error {
  const isSystemError = error instanceof Error && 'syscall' in error
  return isSystemError || error instanceof ProjectError || error instanceof WorkerError
}

try {
  await program.parseAsync()
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2
  } else {
    if (!isExpected(error)) throw error
    printError(error.message)
    process.exitCode = 1
  }
}
