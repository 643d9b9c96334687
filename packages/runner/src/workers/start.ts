import { Worker } from 'node:worker_threads'
import type { Assignment } from './protocol.ts'

/** The library and the bundle both keep the worker's entry beside this code. */
export function startWorker(workerData: Assignment): Worker {
  if (!import.meta.url.endsWith('.ts')) {
    return new Worker(new URL('./test-worker.js', import.meta.url), { workerData })
  }
  // When cheatvm runs from its sources, a worker does not inherit the TypeScript loader.
  const loader = JSON.stringify(import.meta.resolve('tsx/esm/api'))
  const entry = JSON.stringify(new URL('./test-worker.ts', import.meta.url))
  const script = `import(${loader}).then((tsx) => tsx.register() && import(${entry}))`
  return new Worker(script, { eval: true, workerData })
}
