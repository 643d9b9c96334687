// The command after `--`, whose runtimes are measured along with the project's Solidity tests.

import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { constants, tmpdir } from 'node:os'
import { join } from 'node:path'
import spawn from 'cross-spawn'
import { type MeasurementPlan, type Reading, readReadings, withPlan } from '#analysis'
import { type Build, type Config, compile, ProjectError } from '#compiler'
import { chooseForge, loadExtensions, withForgeRules } from '#project'
import { NoTestsError, type SuiteResult } from '#runner'
import { readTestFlags, type TestFlags } from './commands/test-flags.ts'
import { CompileProgress } from './compile-progress.ts'
import { flush } from './output.ts'
import { Interruption, type RunTestsOptions, runTests } from './run-tests.ts'
import { printNote, printWarning } from './terminal.ts'

/** `src` and all of `test`, since TypeScript may deploy a mock that no Solidity test imports. */
export async function compileForCommand(
  flags: TestFlags,
): Promise<{ config: Config; build: Build }> {
  const { config: given } = readTestFlags(flags, () => {})
  const extensions = await loadExtensions(given.root, given.cachePath)
  const config = withForgeRules(given, chooseForge(given, extensions).version)
  const { onProgress, onCompiled, stop } = new CompileProgress()
  const options = { onProgress, testFiles: () => true, testScripts: false }
  const { build, warnings } = await compile(config, options).finally(stop)
  onCompiled(warnings)
  return { config, build }
}

/** A project whose tests are all in the command need have none in Solidity. */
export async function runAnyTests(
  flags: TestFlags,
  options: RunTestsOptions,
): Promise<SuiteResult[]> {
  try {
    return (await runTests({ ...flags, force: false }, options)).results
  } catch (error) {
    if (!(error instanceof NoTestsError)) throw error
    if (error.isFiltered) printNote(`Solidity: ${error.message}`)
    return []
  }
}

/** Gives its exit code, which for a signal is that of a shell. */
async function run(
  command: readonly string[],
  plan: MeasurementPlan,
  isForTools: boolean,
): Promise<number> {
  const [program = '', ...args] = command
  await flush()
  const child = spawn(program, args, { env: withPlan(plan), stdio: [0, isForTools ? 2 : 1, 2] })
  let isInterrupted = false
  const passOn = (signal: NodeJS.Signals): void => {
    isInterrupted = true
    // A terminal has sent its Ctrl-C to the command too, and a second would cut its clean-up short.
    if (signal !== 'SIGINT' || !process.stdin.isTTY) child.kill(signal)
  }
  process.on('SIGINT', passOn).on('SIGTERM', passOn)
  const [code, signal] = await once(child, 'exit')
    .catch((error) => {
      const reason = error.code === 'ENOENT' ? 'there is no such program' : error.message
      throw new ProjectError(`cannot run "${program}": ${reason}`)
    })
    .finally(() => process.off('SIGINT', passOn).off('SIGTERM', passOn))
  if (isInterrupted) throw new Interruption('interrupted: there is no report')
  return code ?? 128 + constants.signals[signal as NodeJS.Signals]
}

/** Runs the command, and gives what its runtimes have counted. Its failure becomes this process's. */
export async function measureCommand(
  command: readonly string[],
  builds: Omit<MeasurementPlan, 'folder'>,
  { json, junit }: TestFlags,
): Promise<Reading[]> {
  const plan = { ...builds, folder: mkdtempSync(join(tmpdir(), 'cheatvm-readings-')) }
  try {
    const code = await run(command, plan, Boolean(json || junit))
    if (code !== 0) process.exitCode = code
    const readings = await readReadings(plan)
    if (!readings) printWarning(`the command started no runtime in ${plan.build.root}`)
    return readings ?? []
  } finally {
    rmSync(plan.folder, { recursive: true, force: true })
  }
}
