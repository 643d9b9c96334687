import { join, resolve } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { Coverage, type CoverageOptions, type FileCoverage } from '#analysis'
import { writeAtomically } from '#compiler'
import { type Project, type RunSettings, readingsOf } from '#runner'
import type { TestFlags } from '../commands/test-flags.ts'
import { CompileProgress } from '../compile-progress.ts'
import { print } from '../output.ts'
import { runTests } from '../run-tests.ts'
import { colorsFor, printNote, printWarning } from '../terminal.ts'
import { htmlPages } from './html.ts'
import { lcov } from './lcov.ts'
import { summaryLines, undecidedWarning } from './summary.ts'

export type ReportKind = 'summary' | 'lcov' | 'html'

export interface CoverageFlags extends TestFlags, CoverageOptions {
  report?: ReportKind[]
  reportFile?: string
  irMinimum?: boolean
}

/** Fuzz tests get the same inputs every time, unless a seed is set. */
const SEED = 1n

function writeHtml(folder: string, files: readonly FileCoverage[]): void {
  for (const [name, page] of htmlPages(files)) writeAtomically(join(folder, name), page)
  printNote(`Wrote ${join(folder, 'index.html')}`)
}

export async function measureCoverage(allFlags: CoverageFlags): Promise<void> {
  const {
    report = ['summary'],
    reportFile = 'lcov.info',
    includeLibs,
    excludeTests,
    irMinimum: _,
    ...flags
  } = allFlags
  const options = { includeLibs, excludeTests }
  const prepare = async (project: Project): Promise<RunSettings> => {
    project.fallbackSeed = SEED
    const { onProgress, stop } = new CompileProgress()
    const coverageBuild = await new Coverage(project, options).compile(onProgress).finally(stop)
    return { command: 'coverage', coverageBuild }
  }
  const { project, results } = await runTests(flags, { prepare })
  const files = new Coverage(project, options).report(readingsOf(results))
  const { root } = project.config

  if (report.includes('summary')) {
    const { stdout } = process
    const isForTools = flags.json || flags.junit
    const lines = summaryLines(files, colorsFor(stdout), stdout.columns)
    if (isForTools) printNote(stripVTControlCharacters(lines.join('\n')))
    else print(['', ...lines])
  }
  if (report.includes('lcov')) {
    const path = resolve(root, reportFile)
    writeAtomically(path, lcov(files))
    printNote(`Wrote ${path}`)
  }
  if (report.includes('html')) writeHtml(join(root, 'coverage'), files)
  const warning = undecidedWarning(files)
  if (warning) printWarning(warning)
}
