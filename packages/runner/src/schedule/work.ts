import type { Project, RunSettings } from '../open.ts'
import type { Notice, SearchStatus, SetUpReport, TestResult } from '../results/results.ts'
import { Session } from '../session.ts'
import type { Claim, JobBoard } from './board.ts'
import { isDecisive } from './jobs.ts'
import type { Plan, PlannedSuite } from './plan.ts'

/** What a thread tells the main one. Suites and jobs go by their index in the plan. */
export type Report =
  | { kind: 'opening'; suite: number }
  | { kind: 'opened'; suite: number; setUp: SetUpReport; milliseconds: number }
  | { kind: 'started'; suite: number; job: number }
  | { kind: 'progress'; suite: number; job: number; fraction: number; status: SearchStatus }
  | { kind: 'notice'; suite: number; job: number; notice: Notice }
  | { kind: 'finished'; suite: number; job: number; results: TestResult[] }
  | { kind: 'idle' }

export interface Workload {
  project: Project
  settings: RunSettings
  plan: Plan
  board: JobBoard
  send(report: Report): void
  signal?: AbortSignal
}

async function workOnSuite(workload: Workload, session: Session, claim: Claim): Promise<void> {
  const { plan, board, send, signal } = workload
  const { index } = claim
  const { suite, jobs } = plan[index] as PlannedSuite
  send({ kind: 'opening', suite: index })
  if (claim.isFirst) {
    const start = performance.now()
    const setUp = await session.open(suite)
    const milliseconds = performance.now() - start
    send({ kind: 'opened', suite: index, setUp, milliseconds })
    if (setUp.obstacles) board.skipTo(index, jobs.length)
    board.share(index, setUp.isRepeatable ? milliseconds : undefined)
  }
  while (!signal?.aborted) {
    const place = { suite: index, job: board.claimJob(index) }
    const job = jobs[place.job]
    if (!job) return
    send({ kind: 'started', ...place })
    const results = await session.runJob(suite, job, {
      onProgress: (fraction, status) => send({ kind: 'progress', ...place, fraction, status }),
      onNotice: (notice) => send({ kind: 'notice', ...place, notice }),
    })
    // The parts of a timed campaign do not follow one another, and stop by themselves.
    if (job.timeout === undefined && results.every(isDecisive))
      board.skipTo(index, place.job - job.part.index + job.part.count)
    send({ kind: 'finished', ...place, results })
  }
}

/** What every thread does, the main one too: it takes jobs from the board until none is left. */
export async function work(workload: Workload): Promise<void> {
  const { project, settings, board, send, signal } = workload
  const session = new Session(project, settings, signal)
  while (!signal?.aborted) {
    const claim = await board.claimSuite()
    if (!claim) break
    await workOnSuite(workload, session, claim)
  }
  send({ kind: 'idle' })
}
