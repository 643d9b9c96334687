// A user's code reads state synchronously and must not run twice, so another thread fetches for it.

import { createRequire } from 'node:module'
import { performance } from 'node:perf_hooks'
import { clearImmediate, setImmediate } from 'node:timers'
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads'
import { ForkError } from './errors.ts'
import type { Endpoint } from './http-transport.ts'
import type { Query } from './queries.ts'

/** A thread that lives gives a sign far more often. */
const LONGEST_SILENCE_MILLISECONDS = 60_000

export interface FetchRequest {
  endpoint: Endpoint
  block: bigint
  query: Query
}

export interface FetchReply {
  text?: string
  failure?: string
}

/** The fetching thread raises `signs` with each reply, and every second while it works on one. */
export interface FetchLine {
  port: MessagePort
  signs: Int32Array
}

let line: FetchLine | undefined
let blockedBefore = 0
let blockedSince: number | undefined

/** The milliseconds for which fetches have held this thread. Timeouts leave them out. */
export function blockedMilliseconds(): number {
  return blockedBefore + (blockedSince === undefined ? 0 : performance.now() - blockedSince)
}

function endWait(): void {
  blockedBefore = blockedMilliseconds()
  blockedSince = undefined
}

function startThread(): FetchLine {
  const { port1, port2 } = new MessageChannel()
  const signs = new Int32Array(new SharedArrayBuffer(4))
  new Worker(createRequire(import.meta.url).resolve('#fetch-thread'), {
    // What the user has Node preload must not run once more.
    execArgv: [],
    env: { ...process.env, NODE_OPTIONS: '' },
    workerData: { port: port2, signs } satisfies FetchLine,
    transferList: [port2],
  }).unref()
  return { port: port1, signs }
}

function exchange(request: FetchRequest): FetchReply {
  // A line on which a reply is still due must not be used again.
  const { port, signs } = line ?? startThread()
  line = undefined
  port.postMessage(request)
  for (;;) {
    const seen = Atomics.load(signs, 0)
    const received = receiveMessageOnPort(port)
    if (received) {
      line = { port, signs }
      return received.message
    }
    if (Atomics.wait(signs, 0, seen, LONGEST_SILENCE_MILLISECONDS) === 'timed-out')
      return { failure: 'the thread that fetches state has stopped' }
  }
}

/** Holds this thread until the value is there, so the endpoint must not need this thread. */
export function fetchBlocking(endpoint: Endpoint, block: bigint, query: Query): string | undefined {
  const environmentVariables = new Map(endpoint.environmentVariables)
  endWait()
  blockedSince = performance.now()
  // The watchdog can stop a loop in mid-wait, past any `finally`. The timeouts' clock would stand still for good.
  const ending = setImmediate(endWait)
  const { text, failure } = exchange({
    endpoint: { ...endpoint, environmentVariables },
    block,
    query,
  })
  clearImmediate(ending)
  endWait()
  if (failure === undefined) return text
  const hint = failure.includes('no reply within')
    ? '. A handler or hook held its thread meanwhile, so the endpoint must not depend on that thread'
    : ''
  throw new ForkError(failure + hint)
}
