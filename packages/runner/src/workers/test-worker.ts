import { parentPort, workerData } from 'node:worker_threads'
import { openBuild } from '../../../compiler/src/index.ts'
import { Session } from '../session.ts'
import type { Assignment, Report } from './protocol.ts'
import { Queue } from './queue.ts'

function send(report: Report): void {
  parentPort?.postMessage(report)
}

const { project, build, settings, queue } = workerData as Assignment
const session = new Session({ ...project, build: openBuild(build) }, settings)
for (const suite of new Queue(project.suites, queue)) {
  send({ kind: 'started', id: suite.contract.id })
  send({ kind: 'finished', result: await session.run(suite) })
}
