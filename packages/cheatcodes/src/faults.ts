// What a user's code throws fails its transaction. Every open frame reverts on the way out, which
// gives the failure a line, a call tree and a gas figure.

import { inspect } from 'node:util'
import { type Answer, ForkError, type Host, type MaybePromise, StateMiss } from '#evm'
import { encodeCheatcodeError } from './cheat-error.ts'
import type { Tape } from './tape.ts'

const fatal = new WeakSet<object>()

/** Makes an error end its transaction on the spot. That is for those after which the EVM must not go on. */
export function asFatal<Thrown>(error: Thrown): Thrown {
  fatal.add(Object(error))
  return error
}

/** Runs what a user's code has asked of the EVM. An error such as a timeout only passes through that code. */
export function onBehalf<Result>(work: () => Result): Result {
  try {
    const result = work()
    if (result instanceof Promise) result.catch(asFatal)
    return result
  } catch (error) {
    throw asFatal(error)
  }
}

/** Call it within `tape.perform`, so that a replay fails at the same place. */
export function failWith(
  error: unknown,
  tape: Tape,
  { inspectors }: Host,
  reason?: string,
): Answer {
  // An endpoint's failure says nothing about the user's code or the test's input.
  if (error instanceof StateMiss || error instanceof ForkError) throw error
  const { name, message } = error instanceof Error ? error : new Error(inspect(error))
  // An inspector's `fail` gives the whole reason.
  const output = encodeCheatcodeError(
    reason ?? (name === 'InspectorFailure' ? message : `${name}: ${message}`),
  )
  tape.affect(() => inspectors.fail({ error, output }))
  return { status: 'revert', output }
}

/** Runs a user's code that answers a call, as `tape.perform` does. */
export function performAnswer<Given extends MaybePromise<Answer | undefined>>(
  tape: Tape,
  host: Host,
  answer: () => Given,
): Given | undefined {
  const fail = (error: unknown): Answer => {
    if (fatal.has(error as object)) throw error
    return failWith(error, tape, host)
  }
  const contained = (): MaybePromise<Answer | undefined> => {
    try {
      const given = host.reruns.once<Answer | undefined>(answer)
      return given instanceof Promise ? given.catch(fail) : given
    } catch (error) {
      return fail(error)
    }
  }
  return tape.perform(contained) as Given | undefined
}
