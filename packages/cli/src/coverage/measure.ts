import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { Coverage, type CoverageOptions, type FileCoverage } from '#analysis'
import { type BuildDescriptor, writeAtomically } from '#compiler'
import { type Project, type RunSettings, readingsOf } from '#runner'
import { readTestFlags, type TestFlags } from '../commands/test-flags.ts'
import { CompileProgress } from '../compile-progress.ts'
import { compileForCommand, measureCommand, runAnyTests } from '../measured-command.ts'
import { print } from '../output.ts'
import { runTests } from '../run-tests.ts'
import { colorsFor, printNote, printWarning } from '../terminal.ts'
import { htmlPages } from './html.ts'
import { lcov } from './lcov.ts'
import { REPORT_KINDS, type ReportKind } from './report-kinds.ts'
import { summaryLines, undecidedWarning } from './summary.ts'

export interface CoverageFlags extends TestFlags, CoverageOptions {
  report?: ReportKind[]
  reportFile?: string
  irMinimum?: boolean
}

interface Measured {
  root: string
  files: FileCoverage[]
}

/** Fuzz tests get the same inputs every time, unless a seed is set. */
const SEED = 1n

function writeHtml(folder: string, files: readonly FileCoverage[]): void {
  for (const [name, page] of htmlPages(files)) writeAtomically(join(folder, name), page)
  printNote(`Wrote ${join(folder, 'index.html')}`)
}

function compileTwin(coverage: Coverage): Promise<BuildDescriptor> {
  const { onProgress, stop } = new CompileProgress()
  return coverage.compile(onProgress).finally(stop)
}

function settingsFor(project: Project, coverageBuild: BuildDescriptor): RunSettings {
  project.fallbackSeed = SEED
  return { command: 'coverage', coverageBuild }
}

async function measureTests(flags: TestFlags, options: CoverageOptions): Promise<Measured> {
  const prepare = async (project: Project): Promise<RunSettings> =>
    settingsFor(project, await compileTwin(new Coverage(project, options)))
  const { project, results } = await runTests(flags, { prepare })
  const files = new Coverage(project, options).report(readingsOf(results))
  return { root: project.config.root, files }
}

async function measureWithCommand(
  command: readonly string[],
  flags: TestFlags,
  options: CoverageOptions,
): Promise<Measured> {
  const { config, build } = await compileForCommand(flags)
  const coverage = new Coverage({ config, build }, options)
  const coverageBuild = await compileTwin(coverage)
  const prepare = async (project: Project): Promise<RunSettings> =>
    settingsFor(project, coverageBuild)
  const results = await runAnyTests(flags, { prepare })
  const readings = await measureCommand(command, { build: build.descriptor, coverageBuild }, flags)
  return { root: config.root, files: coverage.report([...readingsOf(results), ...readings]) }
}

export async function measureCoverage(
  allFlags: CoverageFlags,
  command?: readonly string[],
): Promise<void> {
  const { report: kinds, reportFile, includeLibs, excludeTests, irMinimum: _, ...others } = allFlags
  const flags = { ...others, coverage: { report: kinds, reportFile, includeLibs, excludeTests } }
  const options = readTestFlags(flags, () => {}).config.coverage
  const { report } = options
  for (const kind of report.filter((kind) => !REPORT_KINDS.includes(kind))) {
    printWarning(`the coverage report \`${kind}\` is not supported, and is left out.`)
  }
  const { root, files } = await (command
    ? measureWithCommand(command, flags, options)
    : measureTests(flags, options))

  if (report.includes('summary')) {
    const { stdout } = process
    const isForTools = flags.json || flags.junit
    const lines = summaryLines(files, colorsFor(stdout), stdout.columns)
    if (isForTools) printNote(stripVTControlCharacters(lines.join('\n')))
    else print(['', ...lines])
  }
  if (report.includes('lcov')) {
    writeAtomically(options.reportFile, lcov(files))
    printNote(`Wrote ${options.reportFile}`)
  }
  if (report.includes('html')) writeHtml(join(root, 'coverage'), files)
  const warning = undecidedWarning(files)
  if (warning) printWarning(warning)
}
