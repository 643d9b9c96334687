import type { Provider } from 'ethers'
import { adoptCheck, solidityFramesOf } from '#runtime'

/** How the subject of an assertion ended. `provider` is there if the matcher was given one. */
export type Settled = { value: unknown; provider?: Provider } | { error: unknown }

/** What a matcher found. */
export interface Finding {
  holds: boolean
  /** The words of a failure: those that follow "expected the transaction to", and what happened. */
  describe(): [expected: string, actual: string]
}

export type Check = (subject: Settled) => Promise<Finding>

interface Pending {
  readonly subject: Promise<Settled>
  readonly steps: ((subject: Settled) => Promise<void>)[]
  /** Of the first matcher. */
  readonly name: string
  callSite(): string[]
  isAwaited: boolean
  /** The name of the last matcher, if it had a `not`. */
  negated?: string
}

const FLAG = 'cheatvm.pending'

const patient = new WeakSet<Chai.ChaiUtils>()

/**
 * A chai plugin for tests written for Hardhat, which pass with an `await` missing. Such an assertion
 * is then checked all the same, and fails its test only if it does not hold.
 */
export function finishUnawaited({ util }: Chai.ChaiStatic): void {
  patient.add(util)
}

async function runSteps({ subject, steps }: Pending): Promise<void> {
  const settled = await subject
  for (const step of steps) await step(settled)
}

function settle(subject: unknown): Promise<Settled> {
  const start = async (): Promise<unknown> => (typeof subject === 'function' ? subject() : subject)
  return start().then(
    (value) => ({ value }),
    (error) => ({ error }),
  )
}

/** The lines of a stack from the test's own, which V8 formats only if they are asked for. */
function captureCallSite(util: Chai.ChaiUtils, assertion: object): () => string[] {
  const site: { stack?: string } = {}
  Error.captureStackTrace(site, util.flag(assertion, 'ssfi'))
  return () => site.stack?.split('\n').slice(1) ?? []
}

/**
 * A test that does not wait for its assertion could end, and pass, before the result is in. `await`
 * and `return` ask for it before the next tick, so that is when a missing one becomes an error.
 */
function demandAwait(pending: Pending, isPatient: boolean): void {
  pending.isAwaited = false
  const check = (): void => {
    if (pending.isAwaited) return
    pending.isAwaited = true
    const error = new Error(`missing await: write \`await expect(…).to.${pending.name}\``)
    error.stack = [String(error), ...pending.callSite()].join('\n')
    if (!isPatient) throw error
    adoptCheck(runSteps(pending), error)
  }
  // An `await` on the spot has asked within two microtasks, which cost less than a tick.
  void Promise.resolve()
    .then()
    .then(() => pending.isAwaited || process.nextTick(check))
}

/** Adds a check to the chain of an assertion, and makes the assertion wait for all of its checks. */
export function addCheck(
  { AssertionError, util }: Chai.ChaiStatic,
  assertion: object,
  name: string,
  check: Check,
): object {
  const callSite = captureCallSite(util, assertion)
  const pending: Pending = util.flag(assertion, FLAG) ?? {
    subject: settle(util.flag(assertion, 'object')),
    steps: [],
    isAwaited: true,
    name,
    callSite,
  }
  util.flag(assertion, FLAG, pending)
  const isNegated = Boolean(util.flag(assertion, 'negate'))
  // Only `not.be.reverted.and.…` has one reading. Elsewhere chai carries a `not` along the chain.
  if (pending.negated && !['be.reverted', 'revert(…)'].includes(pending.negated) && !isNegated) {
    throw new TypeError(
      `it is unclear whether the \`not\` of ${pending.negated} also covers ${name}. ` +
        'Repeat the `not`, or put the negated matcher last.',
    )
  }
  pending.negated = isNegated ? name : undefined
  util.flag(assertion, 'negate', false)
  const label = util.flag(assertion, 'message')
  pending.steps.push(async (subject) => {
    const { holds, describe } = await check(subject)
    if (holds !== isNegated) return
    const [expected, actual] = describe()
    const sentence = `expected the transaction ${isNegated ? 'not ' : ''}to ${expected}, but ${actual}`
    const error = new AssertionError(label ? `${label}: ${sentence}` : sentence)
    const frames = await solidityFramesOf('error' in subject ? subject.error : subject.value)
    error.stack = [`AssertionError: ${error.message}`, ...frames, ...callSite()].join('\n')
    throw error
  })
  return makeAwaitable(util, assertion)
}

/** Lets a link of a chain be awaited, and demands that it is, even if earlier links have been. */
export function makeAwaitable(util: Chai.ChaiUtils, assertion: object): object {
  const pending: Pending = util.flag(assertion, FLAG)
  if (pending.isAwaited) demandAwait(pending, patient.has(util))
  const run = (): Promise<void> => {
    pending.isAwaited = true
    return runSteps(pending)
  }
  const methods: Pick<Promise<void>, 'then' | 'catch'> = {
    // biome-ignore lint/suspicious/noThenProperty: tests await the assertion itself
    then: (onPass, onFail) => run().then(onPass, onFail),
    catch: (onFail) => run().catch(onFail),
  }
  return Object.assign(assertion, methods)
}

/** Runs one link of a chain. If it is refused, nothing is left over to fail a later test. */
export function link({ util }: Chai.ChaiStatic, assertion: object, add: () => object): object {
  try {
    return add()
  } catch (error) {
    const pending: Pending | undefined = util.flag(assertion, FLAG)
    if (pending) pending.isAwaited = true
    Promise.resolve(util.flag(assertion, 'object')).catch(() => {})
    throw error
  }
}
