// The entry of the bundle, for the command and for its workers.

import { isMainThread } from 'node:worker_threads'
import { provideEntry } from '#project'
import { serveAsWorker } from '#runner'

provideEntry(() => import('#api'))
// In a worker, a rejection ends the thread, which the pool reports.
void (isMainThread ? import('./main.ts') : serveAsWorker())
