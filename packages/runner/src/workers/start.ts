import { Worker } from 'node:worker_threads'
import type { BuildDescriptor } from '#compiler'
import type { Project, RunSettings } from '../open.ts'
import type { Plan } from '../schedule/plan.ts'
import type { Report } from '../schedule/work.ts'

/** What a worker needs to run tests. */
export interface Assignment extends Omit<Project, 'build' | 'extensions' | 'suites'> {
  build: BuildDescriptor
  settings: RunSettings
  plan: Plan
  board: SharedArrayBuffer
}

/** What a worker sends. Its output goes this way too, since Node's own way loses the last of it. */
export type WorkerMessage =
  Report | { kind: 'output'; stream: 'stdout' | 'stderr'; chunk: string | Uint8Array }

/** Only the command runs on threads. Its entry serves them too, so that they share its code cache. */
export function startWorker(workerData: { job: 'tests' | 'mutation' }): Worker {
  // Node would close the pipes of `ffi` a second time, as it does not see a socket close them.
  const options = { workerData, trackUnmanagedFds: false }
  return new Worker(new URL('bin/cheatvm.js', import.meta.url), options)
}

/** Workers that have been started before there is work for them. */
const spares = new Set<Worker>()

export function startSpares(count: number): void {
  while (spares.size < count) {
    const worker = startWorker({ job: 'tests' })
    // If it cannot start, the one that takes its place will say why.
    worker.on('error', () => spares.delete(worker)).unref()
    spares.add(worker)
  }
}

export function assignWorker(assignment: Assignment): Worker {
  const [worker = startWorker({ job: 'tests' })] = spares
  spares.delete(worker)
  worker.ref()
  // The user's config may have changed variables since the worker took its copy of them.
  worker.postMessage([assignment, { ...process.env }])
  return worker
}
