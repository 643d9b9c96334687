import type { Amount } from '../schedule/board.ts'

/** About twice what a worker takes to start. With less to do, it only competes for the processor. */
const WORK_PER_WORKER_MILLISECONDS = 200

/**
 * How many workers the open work is worth, beside the main thread. Estimates are scaled up by how
 * far the run has fallen behind them, so that a wrong one costs only a moment.
 */
export function workersWanted(planned: Amount, open: Amount, elapsedMilliseconds: number): number {
  const takenMilliseconds = planned.milliseconds - open.milliseconds
  const lag = Math.max(1, elapsedMilliseconds / Math.max(1, takenMilliseconds))
  // The main thread is about to take the first job itself.
  const jobs = open.jobs === planned.jobs ? open.jobs - 1 : open.jobs
  return Math.min(jobs, Math.floor((open.milliseconds * lag) / WORK_PER_WORKER_MILLISECONDS))
}
