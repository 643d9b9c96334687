import type { Project, RunSettings } from '../open.ts'
import type { SetUpReport, TestResult } from '../results/results.ts'
import { Session } from '../session.ts'
import type { Claim, JobBoard } from './board.ts'
import type { Plan, PlannedSuite } from './plan.ts'

/** What a thread tells the main one. Suites and jobs go by their index in the plan. */
export type Report =
  | { kind: 'opening'; suite: number }
  | { kind: 'opened'; suite: number; setUp: SetUpReport; milliseconds: number }
  | { kind: 'started'; suite: number; job: number }
  | { kind: 'progress'; suite: number; job: number; done: number; total: number }
  | { kind: 'finished'; suite: number; job: number; result: TestResult }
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
    const result = await session.runJob(suite, job, (done, total) =>
      send({ kind: 'progress', ...place, done, total }),
    )
    if (result.status !== 'Success')
      board.skipTo(index, place.job - job.part.index + job.part.count)
    send({ kind: 'finished', ...place, result })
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
