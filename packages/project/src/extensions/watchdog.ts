import { executionAsyncId } from 'node:async_hooks'
import { writeSync } from 'node:fs'
import { createRequire } from 'node:module'
import { performance } from 'node:perf_hooks'
import { threadId, Worker } from 'node:worker_threads'
import { blockedMilliseconds } from '#evm'
import { isUsersFrame, usersStack } from './stack.ts'

const TICK_MILLISECONDS = 100
/** Lets the pacer, which needs no force, be the one to stop a call that it can stop. */
const GRACE_TICKS = 5
const [PULSE, LIMIT] = [0, 1]
/** A process can hold two copies of this module, and each has its own watches. */
const ALARM = `cheatvm.alarm.${Math.random()}`

/**
 * Runs on a thread of its own. When the watched thread's event loop has stood still for too long,
 * it has V8's inspector call `alarm` there, and then abandon all that is on that thread's stack.
 */
const WATCHDOG = `
const { workerData: { cells, threadId } } = require('node:worker_threads')
const { once } = require('node:events')
let [pulse, stillTicks, isBusy] = [0, 0, false]
setInterval(async () => {
  const [now, limit] = [Atomics.load(cells, ${PULSE}), Atomics.load(cells, ${LIMIT})]
  stillTicks = now === pulse ? stillTicks + 1 : 0
  pulse = now
  if (limit === 0 || stillTicks < limit || isBusy) return
  isBusy = true
  if (await interrupt()) stillTicks = 0
  isBusy = false
}, ${TICK_MILLISECONDS})

async function interrupt() {
  const session = new (require('node:inspector/promises').Session)()
  session.connectToMainThread()
  let post = (method, params) => session.post(method, params)
  if (threadId !== 0) {
    const sessionId = await new Promise((resolve) => {
      session.on('NodeWorker.attachedToWorker', ({ params: { sessionId, workerInfo } }) => {
        if (workerInfo.title.startsWith('[worker ' + threadId + ']')) resolve(sessionId)
      })
      session.post('NodeWorker.enable', { waitForDebuggerOnStart: false })
    })
    post = async (method, params) => {
      const message = JSON.stringify({ id: 1, method, params })
      session.post('NodeWorker.sendMessageToWorker', { sessionId, message })
      const [reply] = await once(session, 'NodeWorker.receivedMessageFromWorker')
      return JSON.parse(reply.params.message).result
    }
  }
  const { result } = await post('Runtime.evaluate', { expression: 'globalThis[Symbol.for("${ALARM}")]()' })
  if (result.value) await post('Runtime.terminateExecution')
  session.disconnect()
  return result.value
}`

const watches = new Set<{ seconds: number; onStopped: (error: Error) => void }>()
/** Loaded late, since most runs watch nothing. */
let inspector: typeof import('node:inspector') | undefined
let cells: Int32Array | undefined
let lastPulse = 0

/** A clock that stands still while the thread is held by a fetch. */
function ownMilliseconds(): number {
  return performance.now() - blockedMilliseconds()
}

function pulse(cells: Int32Array): void {
  lastPulse = ownMilliseconds()
  Atomics.add(cells, PULSE, 1)
}

function longestWatch(): number {
  return Math.max(0, ...Array.from(watches, ({ seconds }) => seconds))
}

/** Runs on top of the loop's own stack. Returns whether to stop it: cheatvm's own code goes on. */
function alarm(): boolean {
  if (ownMilliseconds() - lastPulse < longestWatch() * 1000) return false
  const error = new Error(
    `a handler or hook ran for more than ${longestWatch()} s without a pause. If it is no endless loop, raise the timeout.`,
  )
  // The first two frames are those of this call.
  const [heading, , , ...frames] = (error.stack as string).split('\n')
  if (watches.size === 0 || (frames.length > 0 && !frames.some(isUsersFrame))) return false
  error.stack = [heading, ...frames].join('\n')
  // Node does not survive the loss of a stack that is inside a callback, such as a timer's.
  if (executionAsyncId() !== 0) {
    writeSync(2, `${usersStack(error)}\n`)
    process.exit(1)
  }
  for (const { onStopped } of watches) onStopped(error)
  return true
}

function start(): Int32Array {
  const cells = new Int32Array(new SharedArrayBuffer(8))
  Reflect.set(globalThis, Symbol.for(ALARM), alarm)
  setInterval(() => pulse(cells), TICK_MILLISECONDS).unref()
  new Worker(WATCHDOG, {
    eval: true,
    execArgv: [],
    env: {},
    workerData: { cells, threadId },
  }).unref()
  return cells
}

function update(): void {
  const ticks = Math.ceil((longestWatch() * 1000) / TICK_MILLISECONDS)
  cells ??= start()
  pulse(cells)
  Atomics.store(cells, LIMIT, ticks && Math.min(ticks + GRACE_TICKS, 2 ** 31 - 1))
}

/**
 * Stops code that holds this thread for `seconds`, at no cost to code that does not. No `finally`
 * runs and no promise settles, so give up whatever was in progress. `onStopped` runs just before the
 * stop, which drops pending microtasks. Returns a function that ends the watch.
 */
export function watchForEndlessLoop(
  seconds: number,
  onStopped: (error: Error) => void,
): () => void {
  inspector ??= createRequire(import.meta.url)('node:inspector')
  // A breakpoint holds the thread too.
  if (seconds === 0 || inspector?.url()) return () => {}
  const watch = { seconds, onStopped }
  watches.add(watch)
  update()
  return () => {
    watches.delete(watch)
    update()
  }
}
