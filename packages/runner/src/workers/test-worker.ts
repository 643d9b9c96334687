import { once } from 'node:events'
import { type MessagePort, parentPort } from 'node:worker_threads'
import { openBuild } from '#compiler'
import { loadExtensions, placeLibraries } from '#project'
import { JobBoard } from '../schedule/board.ts'
import { work } from '../schedule/work.ts'
import type { Assignment, WorkerMessage } from './start.ts'

function send(message: WorkerMessage): void {
  parentPort?.postMessage(message)
}

/** Makes this thread take the jobs of the run that has started it. */
export async function serveAsWorker(): Promise<void> {
  for (const stream of ['stdout', 'stderr'] as const) {
    process[stream].write = (chunk) => {
      send({ kind: 'output', stream, chunk })
      return true
    }
  }

  const [[assignment, environment]] = await once(parentPort as MessagePort, 'message')
  for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name]
  Object.assign(process.env, environment)
  const { build, settings, plan, board, ...shared } = assignment as Assignment
  const { root, cachePath } = shared.config
  const project = {
    ...shared,
    build: placeLibraries(openBuild(build), shared.config),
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
