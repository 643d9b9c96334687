// Failures that no `await` delivers to a test. They fail the test when it ends, or else the process.

import { writeSync } from 'node:fs'
import timers from 'node:timers/promises'
import { inspect } from 'node:util'

/** Taken now, as a test may install fake timers. */
const sleep = timers.setTimeout
/** A client that polls without a pause never comes to rest. */
const MOST_ROUNDS = 100

export interface LooseEnd {
  /** Undefined if it is no fault. */
  readonly error: Error | undefined
  /** Keeps it from reaching the next test. */
  discard?(): void
}

const looseEnds = new Map<object, LooseEnd>()
/** The ends of tests that wait for the next answer. */
const waiters: (() => void)[] = []
let requestCount = 0
let answerCount = 0
let lastRejected: Promise<unknown> | undefined

function failProcess(): void {
  for (const error of takeLooseEnds()) {
    writeSync(2, `cheatvm: ${inspect(error)}\n`)
    process.exitCode ||= 1
  }
}

/** mocha sets the exit code in a listener of its own, so this one has to come after it. */
function watchExit(): void {
  process.off('exit', failProcess).on('exit', failProcess)
}

export function missingAwait(cause: unknown): LooseEnd {
  const reason = cause instanceof Error ? cause.message : String(cause)
  return {
    error: new Error(`missing await: nothing waited for this failure: ${reason}`, { cause }),
  }
}

/** mocha ignores an unhandled rejection, after emitting it again without its own listener. */
function noteRejection(reason: unknown, promise: Promise<unknown>): void {
  if (promise === lastRejected) return
  lastRejected = promise
  setLooseEnd(promise, missingAwait(reason))
  // Node ends the process only if nobody listens.
  if (process.listenerCount('unhandledRejection') === 1) throw reason
}

function noteHandled(promise: Promise<unknown>): void {
  looseEnds.delete(promise)
}

/** Records the loose end of `owner`, or that it no longer has one. */
export function setLooseEnd(owner: object, end: LooseEnd | undefined): void {
  if (!end) return void looseEnds.delete(owner)
  looseEnds.set(owner, end)
  watchExit()
}

/** Only for tests: in any other program, Node or the program's own listener deals with them. */
export function watchRejections(): void {
  if (process.listeners('unhandledRejection').includes(noteRejection)) return
  process.prependListener('unhandledRejection', noteRejection)
  // mocha's parallel workers drop the other listener after each file, and keep this one.
  process.off('rejectionHandled', noteHandled).on('rejectionHandled', noteHandled)
}

/** Makes the end of a test wait until `noteAnswer` has been called too. */
export function noteRequest(): void {
  if (requestCount++ === 0) process.on('beforeExit', watchExit)
}

export function noteAnswer(): void {
  answerCount++
  while (waiters.length > 0) waiters.pop()?.()
}

/** Makes the end of a test wait for a check that nothing awaits. Until it passes, it is a fault. */
export function adoptCheck(check: Promise<unknown>, unfinished: Error): void {
  setLooseEnd(check, { error: unfinished })
  const pass = (): void => setLooseEnd(check, undefined)
  noteRequest()
  void check.then(pass, (cause) => setLooseEnd(check, missingAwait(cause))).then(noteAnswer)
}

/** Gives a promise that calls `onUse` when something waits for it. */
export function whenAwaited<Value>(promise: Promise<Value>, onUse: () => void): Promise<Value> {
  const then: typeof promise.then = (...handlers) => {
    onUse()
    return Promise.prototype.then.apply(promise, handlers) as never
  }
  // `await` would bypass the `then` of a promise whose constructor is Promise.
  return Object.assign(promise, { then, constructor: undefined })
}

export function takeLooseEnds(): Error[] {
  const ends = [...looseEnds.values()]
  looseEnds.clear()
  for (const end of ends) end.discard?.()
  return ends.flatMap(({ error }) => error ?? [])
}

/**
 * Waits for the requests that a test has left running. Then it rejects if one has failed with
 * nothing waiting for it, or if no call has followed an expectation or a prank. Under mocha,
 * node:test, vitest and jest this runs after each test by itself.
 *
 * @example
 * afterEach(verifyTest)
 */
export async function verifyTest(): Promise<void> {
  // A transaction is several requests, and ethers puts a timer before each.
  for (let round = 0, seen = 0; seen < requestCount && round < MOST_ROUNDS; round++) {
    seen = requestCount
    while (answerCount < seen) await new Promise<void>((wake) => waiters.push(wake))
    await sleep(1)
    await sleep(1)
  }
  const [first] = takeLooseEnds()
  if (first) throw first
}
