import { describeChoice, type ForgeChoice } from '#project'
import {
  anticipateRun,
  hasFailure,
  isPartialRun,
  openProject,
  type Project,
  type RunSettings,
  recordFailures,
  runProject,
  type Suite,
  type SuiteResult,
  selectFailures,
  selectShard,
  settleGasSnapshots,
} from '#runner'
import { readTestFlags, type TestFlags } from './commands/test-flags.ts'
import { CompileProgress } from './compile-progress.ts'
import { testsRan } from './events.ts'
import { reserveStandardOutput } from './output.ts'
import { favourTests } from './priority.ts'
import { findingsReporter } from './reporters/findings.ts'
import { jsonReporter } from './reporters/json.ts'
import { junitReporter } from './reporters/junit.ts'
import type { Reporter } from './reporters/reporter.ts'
import { summaryReporter } from './reporters/summary.ts'
import { textReporter } from './reporters/text.ts'
import { colorsFor, printNote, printWarning } from './terminal.ts'
import { CampaignProgress } from './test-progress.ts'

/** The user stopped the run with Ctrl-C. Its results so far have been printed. */
export class Interruption extends Error {
  override name = 'Interruption'
}

export interface RunTestsOptions {
  /** Added to those that the flags give. */
  settings?: RunSettings
  /** Gives more settings, which can be known only once the project is compiled. */
  prepare?: (project: Project) => Promise<RunSettings>
  /** In place of those that the flags ask for. */
  reporters?: readonly Reporter[]
  /** Narrows the run further. */
  select?: (project: Project) => Suite[]
}

export interface TestRun {
  project: Project
  results: SuiteResult[]
}

export function announceForge(choice: ForgeChoice): void {
  printNote(describeChoice(choice))
}

/** Compiles the project, and finds the tests that the flags ask for. */
export async function openTests(
  flags: TestFlags,
  { onConfig, onForge }: { onConfig?: typeof anticipateRun; onForge?: typeof announceForge } = {},
): Promise<{ project: Project; settings: RunSettings }> {
  if (flags.json || flags.junit) reserveStandardOutput()
  const { config, settings } = readTestFlags(flags, () => {})
  onConfig?.(config)
  const { onProgress, onCompiled, stop } = new CompileProgress()
  const onChosen = (choice: ForgeChoice): void => {
    onForge?.(choice)
    for (const warning of config.warnings) printWarning(warning)
  }
  const options = { onForge: onChosen, onProgress, onCompiled, testScripts: flags.rerun }
  const project = await openProject(config, options).finally(stop)
  if (flags.shard) project.suites = selectShard(project.suites, flags.shard)
  if (flags.rerun) project.suites = selectFailures(project.suites, config)
  return { project, settings }
}

function reportersFor(flags: TestFlags, { extensions }: Project): Reporter[] {
  const { json, junit, summary, detailed, suppressSuccessfulTraces } = flags
  const colors = colorsFor(process.stdout)
  const summaries = summary ? [summaryReporter({ json, detailed }, colors)] : []
  if (junit) return [junitReporter()]
  if (json) return summary ? summaries : [jsonReporter(extensions.inspectors)]
  const findings = findingsReporter(extensions.inspectors)
  return [findings, textReporter(colors, suppressSuccessfulTraces), ...summaries]
}

export function hasUsersCode({ extensions }: Project): boolean {
  const { cheatcodes, precompiles, inspectors } = extensions
  return cheatcodes.length + precompiles.length + inspectors.length > 0
}

/**
 * Ctrl-C ends the run in good order. A listener cannot run during an endless loop in a user's
 * JavaScript, so a project that has any keeps the default, which ends the process at once.
 */
async function untilInterrupt<Result>(
  project: Project,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<{ result: Result; isInterrupted: boolean }> {
  const interrupt = new AbortController()
  const abort = (): void => interrupt.abort()
  if (!hasUsersCode(project)) process.once('SIGINT', abort)
  try {
    return { result: await work(interrupt.signal), isInterrupted: interrupt.signal.aborted }
  } finally {
    process.off('SIGINT', abort)
  }
}

function kindsOfTests({ suites }: Project): number {
  const bits = { unit: 1, table: 1, fuzz: 2, invariant: 4 }
  return suites.flatMap(({ tests }) => tests).reduce((all, { kind }) => all | bits[kind], 0)
}

/** What all commands that run tests do: compile, run, print and set the exit code. */
export async function runTests(flags: TestFlags, options: RunTestsOptions = {}): Promise<TestRun> {
  const { project, settings } = await openTests(flags, {
    onConfig: anticipateRun,
    onForge: announceForge,
  })
  project.suites = options.select?.(project) ?? project.suites
  Object.assign(settings, await options.prepare?.(project))
  const reporters = [...(options.reporters ?? reportersFor(flags, project))]
  if (flags.jsonFile) reporters.push(jsonReporter(project.extensions.inspectors, flags.jsonFile))
  const { onProgress, onFailure, onSuite, stop } = new CampaignProgress(project.config.showProgress)
  const start = performance.now()
  const { result: results, isInterrupted } = await untilInterrupt(project, (signal) =>
    runProject(project, {
      settings: { ...settings, ...options.settings },
      failFast: flags.failFast,
      signal,
      onStart: favourTests,
      onProgress,
      onFailure,
      onSuite(result) {
        onSuite(result.id)
        for (const reporter of reporters) reporter.onSuite?.(result)
      },
    }).finally(stop),
  )
  for (const reporter of reporters) reporter.onEnd(results, performance.now() - start)

  const hasFailed = results.some(hasFailure)
  if (hasFailed && !flags.allowFailure) process.exitCode = 1
  const isPartial = (): boolean =>
    Boolean(flags.shard || options.select) || isPartialRun(project.config, [])
  recordFailures(project.config, project.suites, results, isPartial)
  if (isInterrupted) throw new Interruption('interrupted: the remaining tests did not run')
  // forge leaves the files alone under --json and --junit.
  const leavesFiles = flags.json || flags.junit || flags.shard || flags.rerun || options.select
  settleGasSnapshots(project, results, !leavesFiles)
  testsRan.publish(kindsOfTests(project))
  return { project, results }
}
