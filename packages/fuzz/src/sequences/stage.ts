// What the search needs of the chain that its sequences run on.

import type { Mark, MaybePromise } from '#evm'
import type { Returned } from './returned.ts'
import type { Action, PlayedStep, Sequence, Step } from './steps.ts'

/** A place in a sequence to come back to. */
export interface Checkpoint {
  readonly mark: Mark
  readonly actions: readonly Action[]
  /** The number of calls that lead to it. */
  readonly length: number
  /** The last of them, and where it was made. */
  readonly step: PlayedStep | undefined
  readonly previous: Checkpoint | undefined
  /** The length at which the invariants were last due. */
  readonly dueAt: number
  readonly returned: Returned | undefined
  /** The ether that its senders have been given. */
  readonly minted: bigint
}

export function stepsTo(place: Checkpoint): PlayedStep[] {
  const steps: PlayedStep[] = []
  for (let at = place; at.step; at = at.previous as Checkpoint) steps.push(at.step)
  return steps.reverse()
}

/** A call that is discarded, or that fails an assertion, takes no place in the sequence. */
export type Ending = 'succeeded' | 'reverted' | 'discarded' | 'failed'

/** A call that has been made. */
export interface Attempt {
  step: Step
  ending: Ending
  news: number
}

/** Whatever fails in these calls is reported, so they must be ones that the suite allows. */
export interface Stage<Trial extends Attempt = Attempt> {
  readonly here: Checkpoint
  /** How many calls have been made, whether or not a sequence has kept them. */
  readonly callCount: number
  readonly isOver: boolean
  /** Lets other work through, if that is due. */
  beat(): MaybePromise<void>
  goTo(place: Checkpoint): void
  /** Goes to the end of a sequence, unwatched. Returns false if one of its targets is missing. */
  reach(sequence: Sequence): Promise<boolean>
  /** Makes a call that is not watched, and checks no invariant. */
  play(step: Step): MaybePromise<unknown>
  /** Makes a call with the guide watching, which takes what it sees for the work of `cause`. */
  run(step: Step, cause?: Step): MaybePromise<Trial>
}
