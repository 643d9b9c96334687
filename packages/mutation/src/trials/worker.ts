import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { parentPort, threadId, workerData } from 'node:worker_threads'
import { type BuildDescriptor, openBuild } from '#compiler'
import { allocateVariables, gasLimitOf, loadExtensions, placeLibraries } from '#project'
import type { Project, RunSettings, Suite } from '#runner'
import { Bench } from './bench.ts'
import { FileKeeper, type Safe } from './file-keeper.ts'
import { survey } from './survey.ts'
import { runTrial, type Trial } from './trial.ts'

/** That of EIP-7825. */
const TRANSACTION_GAS_CAP = 2 ** 24

/** What a worker starts from. */
export interface Briefing extends Pick<Project, 'config' | 'fallbackSeed' | 'forkHead'> {
  job: 'mutation'
  settings: RunSettings
  /** A temporary one, which the threads share. */
  folder: string
  safe: Safe
}

export interface Builds {
  build: BuildDescriptor
  /** Goes with a mutant's own build, from which it differs only in lacking the mutant. */
  control?: BuildDescriptor
}

export type Task = Builds & ({ kind: 'survey'; suite: Suite } | { kind: 'trial'; trial: Trial })

/** Makes this thread answer each task that it is sent. */
export async function serveTrials(): Promise<void> {
  // What users' cheatcodes print would come once for each mutant.
  for (const stream of [process.stdout, process.stderr]) stream.write = () => true

  const { settings, config, fallbackSeed, forkHead, ...briefing } = workerData as Briefing
  const folder = join(briefing.folder, String(threadId))
  const files = new FileKeeper(briefing.safe)
  const extensions = await loadExtensions(config.root, config.cachePath)
  const common = { extensions, fallbackSeed, forkHead, variables: allocateVariables(), suites: [] }
  const cap = config.enableTxGasLimit ? TRANSACTION_GAS_CAP : Infinity
  const allowedGas = Math.min(Number(gasLimitOf(config)), cap)
  const benches = new Map<string, Bench>()

  function benchFor(build: BuildDescriptor, isShared: boolean): Bench {
    const limits = isShared ? { codeSizeLimit: undefined, enableTxGasLimit: false } : {}
    const bench =
      benches.get(build.index) ??
      new Bench(
        {
          ...common,
          config: { ...config, ...limits },
          build: placeLibraries(openBuild(build), config),
        },
        settings,
        folder,
        files,
      )
    benches.set(build.index, bench)
    return bench
  }

  async function perform(task: Task): Promise<unknown> {
    for (const index of benches.keys()) {
      if (index !== task.build.index && index !== task.control?.index) benches.delete(index)
    }
    rmSync(folder, { recursive: true, force: true })
    if (task.kind === 'survey') return survey(benchFor(task.build, true), task.suite)
    const mutated = benchFor(task.build, task.trial.on !== undefined)
    const unmutated = task.control ? benchFor(task.control, false) : mutated
    return runTrial({ mutated, unmutated, folder, allowedGas }, task.trial)
  }

  // A rejection ends the thread, which the crew reports.
  parentPort?.on('message', async (task: Task) => {
    const answer = await perform(task)
    files.restore()
    parentPort?.postMessage(answer)
  })
}
