// An invariant test can have several failures, some of which it shares with the others of its campaign.

import type { Failure, Verdict } from './results.ts'

/** That of the test's own invariant, and then those that fail every test. Of equal ones, the first. */
export function failuresOf(signature: string, all: readonly Failure[]): Failure[] {
  return [signature, undefined]
    .flatMap((owner) => all.filter(({ invariant }) => invariant === owner))
    .filter(({ id }, index, list) => list.findIndex((other) => other.id === id) === index)
}

/** The verdict reads as that of its first failure, if it has any. */
export function verdictWith<Base extends Verdict>(base: Base, failures: Failure[]): Base {
  if (!failures[0]) return { ...base, failures }
  const { id, invariant, ...first } = failures[0]
  const stack = failures.find((failure) => failure.stack !== undefined)?.stack
  return { ...base, ...first, status: 'Failure', stack, failures }
}
