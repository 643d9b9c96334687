import type { Worker } from 'node:worker_threads'
import { usersStack } from '#project'
import type { Report } from '../schedule/work.ts'
import { type Assignment, assignWorker, type WorkerMessage } from './start.ts'
import { isShortRun, setThrift } from './thrift.ts'

/** A worker thread died, so some tests have no result. */
export class WorkerError extends Error {
  override name = 'WorkerError'
}

export interface PoolEvents {
  onReport(report: Report): void
  onCrash(error: WorkerError): void
}

/** Threads that take jobs from the same board as the main thread. */
export class Pool {
  private readonly workers: Worker[] = []
  private readonly assignment: Assignment
  private readonly events: PoolEvents
  private loadingCount = 0

  constructor(assignment: Assignment, events: PoolEvents) {
    this.assignment = assignment
    this.events = events
  }

  get size(): number {
    return this.workers.length
  }

  growTo(size: number): void {
    while (this.workers.length < size) this.workers.push(this.startOne())
  }

  /** Does not wait: a worker that is still loading would hold up the end of a short run. */
  stop(): void {
    if (this.size > 0) setThrift(false)
    for (const worker of this.workers) {
      worker.removeAllListeners('message').removeAllListeners('exit')
      void worker.terminate()
    }
  }

  private startOne(): Worker {
    let latest: Report | undefined
    let cause: unknown
    this.loadingCount++
    setThrift(false)
    const worker = assignWorker(this.assignment)
      .once('message', () => this.noteLoaded())
      .on('message', (report: WorkerMessage) => {
        if (report.kind === 'output') return void process[report.stream].write(report.chunk)
        latest = report
        this.events.onReport(report)
        // What a user's cheatcode left open must not keep this thread's event loop from draining.
        if (report.kind === 'idle') worker.unref()
      })
      .on('error', (error) => {
        cause = error
      })
      .on('exit', (code) => {
        if (latest?.kind === 'idle' && cause === undefined) return
        const why = cause === undefined ? `it exited with code ${code}` : usersStack(cause)
        const what = `a worker thread crashed${this.describeActivity(latest)}`
        const message = `${what}. To run without workers, use -j 1.\n${why}`
        this.events.onCrash(new WorkerError(message, { cause }))
      })
    return worker
  }

  private noteLoaded(): void {
    if (--this.loadingCount > 0) return
    setThrift(isShortRun(this.assignment.plan, this.size + 1))
  }

  private describeActivity(report: Report | undefined): string {
    if (!report || report.kind === 'idle') return ''
    const planned = this.assignment.plan[report.suite]
    const test = 'job' in report ? planned?.jobs[report.job]?.tests[0]?.signature : 'setUp()'
    return ` in ${test} of ${planned?.suite.contract.id}`
  }
}
