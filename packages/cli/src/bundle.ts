import { isMainThread } from 'node:worker_threads'

// The entry of the bundle, for the command and for its workers.
void (isMainThread ? import('./main.ts') : import('../../runner/src/workers/test-worker.ts'))
