import { Worker } from 'node:worker_threads'
import type { BuildDescriptor } from '#compiler'
import type { Project, RunSettings } from '../open.ts'
import type { Plan } from '../schedule/plan.ts'
import type { Report } from '../schedule/work.ts'

/** What a worker starts from. */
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
export function startWorker(workerData: Assignment | { job: 'mutation' }): Worker {
  // Node would close the pipes of `ffi` a second time, as it does not see a socket close them.
  const options = { workerData, trackUnmanagedFds: false }
  return new Worker(new URL('bin/cheatvm.js', import.meta.url), options)
}
