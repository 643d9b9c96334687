import { resolve } from 'node:path'
import { checkWritable, ProjectError, writeAtomically } from '#compiler'
import { type MutatedFile, scoreOf, selectMutants, tallyOf, testMutants } from '#mutation'
import { hasFailure, type Project, type RunSettings, runProject, type SuiteResult } from '#runner'
import type { MutationFlags } from '../commands/mutation-flags.ts'
import type { TestFlags } from '../commands/test-flags.ts'
import { print, printJson } from '../output.ts'
import { failureLines } from '../reporters/text.ts'
import { announceForge, Interruption, openTests } from '../run-tests.ts'
import {
  colorsFor,
  counted,
  formatDuration,
  plainColors,
  printNote,
  printWarning,
} from '../terminal.ts'
import { CampaignProgress } from '../test-progress.ts'
import { htmlPage } from './html.ts'
import { MutationProgress } from './progress.ts'
import { schemaReport } from './schema.ts'
import { formatScore, reportLines, unsoundWarning } from './text.ts'

/** Fuzz tests get the same inputs every time, unless a seed is set. */
const SEED = 1n

async function runUnmutated(project: Project, settings: RunSettings): Promise<SuiteResult[]> {
  const { onProgress, stop } = new CampaignProgress(project.config.showProgress)
  const options = { settings: { ...settings, ignoresSavedFailures: true }, onProgress }
  const results = await runProject(project, options).finally(stop)
  if (results.every(({ tests }) => tests.every(({ status }) => status === 'Skipped'))) {
    throw new ProjectError('every test has skipped itself, so none can judge mutants.')
  }
  if (!results.some(hasFailure)) return results
  printNote(failureLines(results, plainColors).join('\n'))
  throw new ProjectError(
    'the tests must pass before they can judge mutants. Fix these, or leave them out with --no-match-test.',
  )
}

/** An undecided mutant counts as undetected here, so that a short timeout cannot open the gate. */
function checkScore(files: readonly MutatedFile[], minScore: number): void {
  const tally = tallyOf(files)
  const score = scoreOf({ ...tally, Survived: tally.Survived + tally.RuntimeError })
  if (score === undefined || score >= minScore) return
  const note = tally.RuntimeError > 0 ? ', counting undecided mutants as survivors,' : ''
  throw new ProjectError(
    `the mutation score${note} is ${formatScore(score)}, below --min-score ${minScore}`,
  )
}

export async function mutate(allFlags: TestFlags & MutationFlags): Promise<void> {
  const {
    mutate: paths,
    mutatePath,
    mutateContract,
    since,
    shard,
    minScore,
    html,
    ...others
  } = allFlags
  const { mutationJobs, mutationTimeout, mutationOptimizerRuns, mutationViaIr, ...flags } = others
  if (html !== undefined) checkWritable(resolve(html))
  const { project, settings } = await openTests(
    {
      ...flags,
      threads: mutationJobs ?? flags.threads,
    },
    { onForge: announceForge },
  )
  project.fallbackSeed = SEED
  const { mutation } = project.config
  project.config.mutation = {
    timeout: mutationTimeout ?? mutation.timeout,
    optimizerRuns: mutationOptimizerRuns ?? mutation.optimizerRuns,
    viaIr: mutationViaIr ?? mutation.viaIr,
  }
  const selection = await selectMutants(project, {
    paths: Array.isArray(paths) ? paths : [],
    pathPattern: mutatePath,
    contractPattern: mutateContract,
    since,
    shard,
  })
  const passed = await runUnmutated(project, settings)

  const start = performance.now()
  const { onProgress, onVerdict, stop } = new MutationProgress(selection.mutants.length)
  const interrupt = new AbortController()
  // Files that a test has changed are put back before the process ends.
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => interrupt.abort())
  const results = await testMutants(project, selection, passed, {
    settings,
    signal: interrupt.signal,
    onProgress,
    onVerdict,
  }).finally(stop)

  const { files } = results
  if (flags.json) printJson(schemaReport(files))
  else print(reportLines(files, colorsFor(process.stdout)))
  const warning = unsoundWarning(results)
  if (warning) printWarning(warning)
  if (html !== undefined) {
    writeAtomically(resolve(html), htmlPage(schemaReport(files)))
    printNote(`Wrote ${resolve(html)}`)
  }
  if (interrupt.signal.aborted)
    throw new Interruption('interrupted: the remaining mutants were not tested')
  printNote(
    `Tested ${counted(selection.mutants.length, 'mutant')} in ${formatDuration(performance.now() - start)}`,
  )
  if (minScore !== undefined) checkScore(files, minScore)
}
