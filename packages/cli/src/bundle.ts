// The entry of the bundle, for the command and for its workers.

import { isMainThread, workerData } from 'node:worker_threads'
import { provideEntry } from '#project'
import { serveAsWorker } from '#runner'

provideEntry(() => import('#api'))
// In a worker, a rejection ends the thread, which the pool reports.
if (isMainThread) void import('./main.ts')
else if (workerData.job === 'mutation') void import('#mutation').then((own) => own.serveTrials())
else void serveAsWorker()
