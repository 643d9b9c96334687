// Puts Solidity frames into the stacks of errors. V8 formats a stack when it is first read, so a
// revert that a test catches and drops is never traced. ethers and viem throw errors of their own
// in place of the provider's, which only that hook can reach.

import type { MaybePromise, TransactionResult } from '#evm'
import { type HiddenField, hiddenField } from '../hidden-field.ts'

/** A call or transaction that a runtime has run. */
export interface Run {
  readonly result: TransactionResult
  /** The lines that its failure adds to a stack. It never throws. */
  frames(): MaybePromise<string[]>
}

interface Message {
  to?: string | null
  data?: string
}

/** Each keeps its runtime alive. */
const MOST_RECENT = 16
const MAX_NESTING = 8

interface Known {
  /** By the errors, results and request parameters that stand for them. */
  readonly runs: HiddenField<Run>
  /** The latest failures, newest first. */
  readonly recent: { key: string; run: Run }[]
  installed?: typeof Error.prepareStackTrace
}

/** A loader such as tsx can give the matchers another copy of this module than the runtime has. */
const KNOWN = Symbol.for('cheatvm.runs')
const known: Known = Reflect.get(globalThis, KNOWN) ?? { runs: hiddenField(), recent: [] }
Object.defineProperty(globalThis, KNOWN, { value: known })
const { runs, recent } = known

function keyOf({ to, data = '0x' }: Message, output: unknown): string {
  return `${to ?? ''} ${data} ${output}`
}

function findRecent(key: unknown): Run | undefined {
  const wanted = typeof key === 'string' && key.toLowerCase()
  return wanted ? recent.find((one) => one.key.toLowerCase() === wanted)?.run : undefined
}

/** Keeps a failure under a key that a client's error will have, such as its transaction's hash. */
export function noteRecent(key: string, run: Run): void {
  installHook()
  if (recent.unshift({ key, run }) > MOST_RECENT) recent.pop()
}

export function forgetRecent(key: string): void {
  recent.splice(0, Infinity, ...recent.filter((one) => one.key !== key))
}

/** A contract of ethers drops the error of a failed `eth_call`, and keeps only the call and the data. */
export function findRun(subject: unknown, depth = 0): Run | undefined {
  if (typeof subject !== 'object' || subject === null || depth > MAX_NESTING) return undefined
  const { receipt = subject } = subject as { receipt?: Record<string, unknown> }
  const own =
    runs.get(subject) ?? findRecent(Object(receipt).transactionHash ?? Object(receipt).hash)
  // Any error without the `shortMessage` of ethers and viem is a failure in its own right.
  if (own || !('shortMessage' in subject)) return own
  const { cause, info, payload, transaction, data } = subject as Record<string, unknown>
  return (
    findRun(Object(payload ?? Object(info).payload).params) ??
    findRun(cause, depth + 1) ??
    findRecent(transaction && keyOf(transaction, data))
  )
}

function insert(lines: readonly string[], stack: string, message: string): string {
  const end = stack.indexOf('\n    at ', stack.indexOf(message) + message.length)
  const at = end < 0 ? stack.length : end
  return [stack.slice(0, at), ...lines].join('\n') + stack.slice(at)
}

/** Every error of the process comes by, and those of others are not to be looked into. */
function isOfProvider(error: object): boolean {
  return runs.get(error) !== undefined || 'shortMessage' in error
}

function withFrames(error: Error, stack: unknown): unknown {
  const lines = typeof stack === 'string' && isOfProvider(error) && findRun(error)?.frames()
  if (!lines) return stack
  if (!(lines instanceof Promise)) return insert(lines, stack, error.message)
  // The chain is busy or has to wait. A reporter that prints later still gets them.
  void lines.then((late) =>
    Reflect.set(error, 'stack', insert(late, `${error.stack}`, error.message)),
  )
  return stack
}

function formatPlainly(error: Error, sites: NodeJS.CallSite[]): string {
  return [Error.prototype.toString.call(error), ...sites].join('\n    at ')
}

/** Test frameworks set the hook too, at any time, so ours goes around whichever is there. */
function installHook(): void {
  if (known.installed && Error.prepareStackTrace === known.installed) return
  const format = Error.prepareStackTrace ?? formatPlainly
  const hook: typeof format = (error, sites) =>
    hook === known.installed ? withFrames(error, format(error, sites)) : format(error, sites)
  known.installed = hook
  Reflect.set(Error, 'prepareStackTrace', hook)
}

/** Says which run a result stands for. */
export function noteRun<Subject extends object>(subject: Subject, run: Run): Subject {
  runs.set(subject, run)
  return subject
}

/** The same for the error of a request, and for the error that a client makes of that. */
export function noteRejection(error: Error & { data?: string }, run: Run, params: unknown[]): void {
  runs.set(error, run)
  runs.set(params, run)
  noteRecent(keyOf(Object(params[0]), error.data), run)
}

/** The Solidity lines of a stack for a revert, be it an error, a receipt or what `runtime.call` gives. */
export async function solidityFramesOf(subject: unknown): Promise<string[]> {
  const run = findRun(subject)
  return run && run.result.status !== 'success' ? run.frames() : []
}

/** Makes an error stand for the same run as the one that it replaces. */
export function inheritRun(error: Error, replaced: Error): void {
  const run = runs.get(replaced)
  if (run) runs.set(error, run)
}
