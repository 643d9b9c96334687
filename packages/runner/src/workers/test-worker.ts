import { parentPort, workerData } from 'node:worker_threads'
import { openBuild } from '../../../compiler/src/index.ts'
import { loadExtensions } from '../extensions/load.ts'
import { JobBoard } from '../schedule/board.ts'
import { work } from '../schedule/work.ts'
import type { Assignment, WorkerMessage } from './start.ts'

function send(message: WorkerMessage): void {
  parentPort?.postMessage(message)
}

for (const stream of ['stdout', 'stderr'] as const) {
  process[stream].write = (chunk) => {
    send({ kind: 'output', stream, chunk })
    return true
  }
}

async function main({ build, settings, plan, board, ...shared }: Assignment): Promise<void> {
  const { root, cachePath } = shared.config
  const project = {
    ...shared,
    build: openBuild(build),
    extensions: await loadExtensions(root, cachePath),
    suites: plan.map(({ suite }) => suite),
  }
  await work({
    project,
    settings,
    plan,
    board: new JobBoard(plan, board),
    send,
  })
}

// A rejection ends the thread, which the pool reports.
void main(workerData)
