import { fits, type Input, type Shape } from '../shapes.ts'
import { type Fails, type ShrinkBudget, shrinkInput, shrinkList } from '../shrink.ts'
import { inputWith, type Step, type StepInput } from './steps.ts'

/** Moves that try every pair of calls are for sequences no longer than this. */
const MAX_PAIRED_LENGTH = 16

type Steps = readonly Step[]

/** The time that removed calls let pass goes to the next one. */
function without(steps: Steps, at: number, count: number): Step[] {
  const kept = steps.toSpliced(at, count)
  const next = kept[at]
  if (!next) return kept
  let [, , warp, roll] = next.input
  for (const { input } of steps.slice(at, at + count))
    [warp, roll] = [warp + input[2], roll + input[3]]
  return kept.with(at, {
    action: next.action,
    input: inputWith(inputWith(next.input, 2, warp), 3, roll),
  })
}

/** The ways for one call to do the work of two: its arguments, with one of them added up. */
function* sums(members: readonly Shape[], kept: Input, removed: Input): Iterable<Input> {
  for (const [index, shape] of members.entries()) {
    if (shape.kind !== 'scalar' || shape.role !== 'number') continue
    const sum = (kept[index] as bigint) + (removed[index] as bigint)
    if (fits(shape, sum)) yield kept.with(index, sum)
  }
}

/** Shorter sequences that removing one call at a time cannot reach. */
function* pairMoves(steps: Steps): Iterable<Steps> {
  for (const [later, { action, input }] of steps.entries()) {
    for (const [earlier, other] of steps.slice(0, later).entries()) {
      yield without(without(steps, later, 1), earlier, 1)
      if (other.action !== action) continue
      const [args, ...rest] = input
      for (const summed of sums(action.parameters.members, args, other.input[0])) {
        yield without(steps.with(later, { action, input: [summed, ...rest] }), earlier, 1)
      }
    }
  }
}

/** Sequences with fewer senders. */
function* senderMoves(steps: Steps): Iterable<Steps> {
  const [first, ...others] = new Set(steps.map(({ input }) => input[1]))
  for (const replaced of others) {
    yield steps.map(({ action, input }) => ({
      action,
      input: input[1] === replaced ? inputWith(input, 1, first as bigint) : input,
    }))
  }
}

/** Takes out every call that it can, and then makes the arguments simple. */
export async function shrinkSequence(
  start: Steps,
  budget: ShrinkBudget,
  fails: Fails<Steps>,
): Promise<Steps> {
  let steps = start
  const take = async (candidate: Steps): Promise<boolean> => {
    const isTaken = candidate.length > 0 && !budget.isSpent && (await fails(candidate))
    if (isTaken) steps = candidate
    return isTaken
  }
  const takeAny = async (candidates: Iterable<Steps>): Promise<boolean> => {
    for (const candidate of candidates) if (await take(candidate)) return true
    return false
  }

  for (let before: Steps | undefined; steps !== before; ) {
    before = steps
    await shrinkList(steps, take, without)
    if (steps !== before) continue
    if (steps.length <= MAX_PAIRED_LENGTH && (await takeAny(pairMoves(steps)))) continue
    if (await takeAny(senderMoves(steps))) continue
    for (const [index, { action, input }] of steps.entries()) {
      await shrinkInput(action.shape, input, budget, (candidate) =>
        take(steps.with(index, { action, input: candidate as StepInput })),
      )
    }
  }
  return steps
}
