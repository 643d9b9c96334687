import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { availableParallelism, tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Worker } from 'node:worker_threads'
import pLimit, { type LimitFunction } from 'p-limit'
import type { BuildDescriptor } from '#compiler'
import { usersStack } from '#project'
import { type Project, type RunSettings, type Suite, startWorker, WorkerError } from '#runner'
import { restoreFiles } from './file-keeper.ts'
import type { Survey } from './survey.ts'
import type { Finding, Trial } from './trial.ts'
import type { Briefing, Builds, Task } from './worker.ts'

/** A thread, which is started when it is first needed. */
export class Hand {
  /** Runs one piece of work at a time, among all the hands. */
  readonly alone: LimitFunction
  private readonly briefing: Briefing
  private readonly signal: AbortSignal | undefined
  private isStopped = false
  private thread: { worker: Worker; crash: Promise<never> } | undefined

  constructor(briefing: Briefing, signal: AbortSignal | undefined, alone: LimitFunction) {
    this.alone = alone
    this.briefing = briefing
    this.signal = signal
  }

  survey(build: BuildDescriptor, suite: Suite): Promise<Survey> {
    return this.ask({ kind: 'survey', build, suite })
  }

  trial(builds: Builds, trial: Trial): Promise<Finding[]> {
    return this.ask({ kind: 'trial', ...builds, trial })
  }

  async stop(): Promise<void> {
    this.isStopped = true
    await this.thread?.worker.terminate()
  }

  private async ask<Answer>(task: Task): Promise<Answer> {
    if (this.isStopped) throw new Error('the run has ended')
    this.thread ??= this.start()
    const { worker, crash } = this.thread
    worker.postMessage(task)
    try {
      return (await Promise.race([crash, once(worker, 'message', { signal: this.signal })]))[0]
    } catch (cause) {
      if (this.signal?.aborted) throw cause
      const { id } = (task.kind === 'trial' ? task.trial : task).suite.contract
      throw new WorkerError(`a worker thread crashed in ${id}.\n${usersStack(cause)}`, { cause })
    }
  }

  private start(): NonNullable<Hand['thread']> {
    const worker = startWorker(this.briefing)
    const crash = once(worker, 'exit').then(([code]) =>
      Promise.reject(`it exited with code ${code}`),
    )
    crash.catch(() => {})
    return { worker, crash }
  }
}

/** Gives `work` a thread for each core. */
export async function withCrew<Result>(
  { config, fallbackSeed, forkHead }: Project,
  { settings, signal }: { settings: RunSettings; signal?: AbortSignal },
  work: (hands: Hand[]) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'cheatvm-mutants-'))
  const briefing: Briefing = {
    job: 'mutation',
    config: { ...config, verbosity: 0 },
    fallbackSeed,
    forkHead,
    settings,
    folder,
    safe: { folder: join(folder, 'files'), lock: new Int32Array(new SharedArrayBuffer(4)) },
  }
  const length = config.threads || availableParallelism()
  const alone = pLimit(1)
  const hands = Array.from({ length }, () => new Hand(briefing, signal, alone))
  try {
    return await work(hands)
  } finally {
    await Promise.all(hands.map((hand) => hand.stop()))
    restoreFiles(briefing.safe)
    rmSync(folder, { recursive: true, force: true })
  }
}
