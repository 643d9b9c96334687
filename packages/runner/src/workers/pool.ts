import type { Worker } from 'node:worker_threads'
import type { SuiteResult } from '../results.ts'
import type { Assignment, Report } from './protocol.ts'
import { startWorker } from './start.ts'

/** A worker thread died, so some tests have no result. */
export class WorkerError extends Error {
  override name = 'WorkerError'
}

export interface PoolEvents {
  onResult(result: SuiteResult): void
  onCrash(error: WorkerError): void
}

/** Threads that take suites from the same queue as the main thread. */
export class Pool {
  private readonly workers: Worker[] = []
  private readonly events: PoolEvents

  constructor(events: PoolEvents) {
    this.events = events
  }

  start(count: number, assignment: Assignment): void {
    while (this.workers.length < count) this.workers.push(this.startOne(assignment))
  }

  /** Does not wait: a worker that is still loading would hold up the end of a short run. */
  stop(): void {
    for (const worker of this.workers) {
      worker.removeAllListeners('message').removeAllListeners('exit')
      void worker.terminate()
    }
  }

  private startOne(assignment: Assignment): Worker {
    let running: string | undefined
    let cause: Error | undefined
    return startWorker(assignment)
      .on('message', (report: Report) => {
        running = report.kind === 'started' ? report.id : undefined
        if (report.kind === 'finished') this.events.onResult(report.result)
      })
      .on('error', (error) => {
        cause = error
      })
      .on('exit', (code) => {
        if (code === 0 && running === undefined) return
        const when = running === undefined ? '' : ` while running ${running}`
        const why = cause?.message ?? `it exited with code ${code}`
        const message = `a worker thread crashed${when}: ${why}. To run without workers, use -j 1.`
        this.events.onCrash(new WorkerError(message, { cause }))
      })
  }
}
