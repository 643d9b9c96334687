import { Worker } from 'node:worker_threads'
import type { BuildDescriptor, Config } from '../../../compiler/src/index.ts'
import type { RunSettings } from '../project.ts'
import type { Plan } from '../schedule/plan.ts'
import type { Report } from '../schedule/work.ts'

/** What a worker starts from. */
export interface Assignment {
  config: Config
  build: BuildDescriptor
  fallbackSeed: bigint
  forkHead: BigInt64Array
  variables: SharedArrayBuffer
  settings: RunSettings
  plan: Plan
  board: SharedArrayBuffer
}

/** What a worker sends. Its output goes this way too, since Node's own way loses the last of it. */
export type WorkerMessage =
  Report | { kind: 'output'; stream: 'stdout' | 'stderr'; chunk: string | Uint8Array }

export function startWorker(workerData: Assignment): Worker {
  // Node would close the pipes of `ffi` a second time, as it does not see a socket close them.
  const options = { workerData, trackUnmanagedFds: false }
  // The bundle's entry serves workers too, so that they share its code cache.
  if (!import.meta.url.endsWith('.ts')) {
    return new Worker(new URL('bin/cheatvm.js', import.meta.url), options)
  }
  // When cheatvm runs from its sources, a worker does not inherit the TypeScript loader.
  const entry = JSON.stringify(new URL('./test-worker.ts', import.meta.url))
  const loader = JSON.stringify(import.meta.resolve('tsx/esm/api'))
  const script = `import(${loader}).then((tsx) => tsx.register() && import(${entry}))`
  return new Worker(script, { ...options, eval: true })
}
