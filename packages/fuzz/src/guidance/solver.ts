import { absolute } from '#cheatcodes'
import { Order } from '#evm'
import type { Generator as ValueGenerator } from '../generator.ts'
import { type Knob, measure, valueAt } from '../knobs.ts'
import type { Random } from '../random.ts'
import { type Input, wrap } from '../shapes.ts'
import { type Admission, type Change, Changer, rangeOf } from './changes.ts'
import { fieldCopies, wholeCopies } from './copies.ts'
import { Descent, isChaotic, type Sample, wrappingGuesses } from './descent.ts'
import { type Goal, gapOf, type Operands, type Point } from './point.ts'
import { mayBeHashes, PreimageFinder } from './preimages.ts'

const MAX_COPIES = 4
const MAX_PROBED_KNOBS = 6
const MAX_DESCENT_STEPS = 16
/** How many knobs may move for one goal: its own, and those that mend the checks on the way. */
const MAX_MOVED_KNOBS = 3

/** Yields inputs to run and is told what each led to. Returns a point that meets its goal, if any. */
export type Search = Generator<Input, Point | undefined, Point>

interface Task {
  readonly goal: Goal
  /** The paths of the knobs that outer searches have set, and that must stay. */
  readonly held: readonly string[]
  closest: Point
  /** The changes of the present kind that have been run. */
  tries: number
}

function sampleOf(point: Point | undefined, knob: Knob, goal: Goal): Sample | undefined {
  const operands = point?.operands(goal)
  const value = point && valueAt(point.input, knob.path)
  if (!point || !operands || value === undefined) return undefined
  const { left, right } = operands
  return { at: measure(value), gap: gapOf(operands, goal), left, right }
}

/** The knob as it is at another point, unless its array has become too short. */
function knobAt({ input }: Point, { kind, shape, path }: Knob): Knob | undefined {
  const value = valueAt(input, path)
  return value === undefined ? undefined : ({ kind, shape, value, path } as Knob)
}

/** The first comparison on the way to a goal that a change has turned, and how it went before. */
function brokenCheck(before: Point, after: Point, { probe }: Goal): Goal | undefined {
  const { comparisons } = before
  const index = comparisons.firstTurned(after.comparisons, comparisons.indexOf(probe))
  if (index < 0) return undefined
  return {
    probe: comparisons.probe(index),
    kind: comparisons.kind(index),
    order: comparisons.order(index),
  }
}

/** Works out inputs that make a comparison go another way. */
export class Solver {
  private readonly random: Random
  private readonly changer: Changer
  private readonly preimages: PreimageFinder

  constructor(generator: ValueGenerator, admits: Admission) {
    this.random = generator.sources.random
    this.changer = new Changer(generator, admits)
    this.preimages = new PreimageFinder(generator.sources.literals)
  }

  *solve(point: Point, goal: Goal, held: readonly string[] = []): Search {
    return (yield* this.byCopying(point, goal, held)) ?? (yield* this.byProbing(point, goal, held))
  }

  /** Takes no run unless an operand looks like a part of the input. */
  *byCopying(point: Point, goal: Goal, held: readonly string[] = []): Search {
    const operands = point.operands(goal)
    if (!operands) return undefined
    const task = { goal, held, closest: point, tries: 0 }
    const knobs = freeKnobs(point, held)
    const copied = yield* this.tryCopies(point, task, knobs, operands, false)
    if (copied || goal.order !== Order.equal || !mayBeHashes(operands)) return copied
    task.tries = 0
    return yield* this.tryChanges(point, task, this.preimages.changes(point, knobs, operands))
  }

  /** Moves one knob after another, each from where those before it have got. */
  *byProbing(point: Point, goal: Goal, held: readonly string[] = []): Search {
    const task = { goal, held, closest: point, tries: 0 }
    const knobs = freeKnobs(point, held)
    // Each attempt favours other knobs.
    const start = this.random.below(knobs.length)
    for (let index = 0; index < Math.min(knobs.length, MAX_PROBED_KNOBS); index++) {
      const knob = knobAt(task.closest, knobs[(start + index) % knobs.length] as Knob)
      const found = knob && (yield* this.probe(task.closest, task, knob))
      if (found) return found
    }
    return undefined
  }

  private *probe(point: Point, task: Task, knob: Knob): Search {
    const { goal } = task
    const start = sampleOf(point, knob, goal)
    if (!start) return undefined
    const near = yield* this.neighbour(point, task, 'near', knob)
    if (near?.meets(goal)) return near
    const nearSample = sampleOf(near, knob, goal)
    if (near && nearSample && nearSample.gap !== start.gap) {
      const found = yield* this.descend(near, task, knob, start, nearSample)
      if (found || isChaotic(start, nearSample)) return found
    }

    const far = yield* this.neighbour(point, task, 'far', knob)
    if (!far || far.meets(goal)) return far
    const farSample = sampleOf(far, knob, goal)
    if (farSample?.gap === start.gap) return undefined
    // The knob matters, so any likeness is worth a try. If earlier checks need the rest of it, from here.
    const from = farSample ? far : point
    const isNumeric = farSample && knob.kind === 'scalar'
    const descended = isNumeric ? yield* this.descend(far, task, knob, start, farSample) : undefined
    if (descended) return descended
    return yield* this.tryCopies(from, task, [knobAt(from, knob) as Knob], farSample ?? start, true)
  }

  private *neighbour(point: Point, task: Task, reach: 'near' | 'far', knob: Knob): Search {
    const key = `${reach} ${knob.path}`
    if (!point.neighbours.has(key)) {
      const change = this.changer[reach](knob)
      point.neighbours.set(key, change && (yield* this.visit(point, task, change)))
    }
    return point.neighbours.get(key)
  }

  /** `start` is the point of the second sample. */
  private *descend(start: Point, task: Task, knob: Knob, first: Sample, second: Sample): Search {
    const { goal } = task
    const descent = new Descent(first, second, rangeOf(knob))
    const steps = isChaotic(first, second) ? 0 : MAX_DESCENT_STEPS
    for (let step = 0, from = start; step < steps; step++) {
      const value = descent.next()
      let point = value === undefined ? undefined : yield* this.visit(from, task, { knob, value })
      if (point && !point.reaches(goal)) point = yield* this.retreat(from, point, task)
      if (point?.meets(goal)) return point
      const sample = sampleOf(point, knob, goal)
      if (!point || !sample) break
      descent.add(sample)
      const closestGap = gapOf(task.closest.operands(goal) as Operands, goal)
      if (2n * absolute(sample.gap) < absolute(closestGap)) task.closest = point
      if (sample.at !== value) break
      from = point
    }
    if (knob.kind !== 'scalar' || goal.order !== Order.equal) return undefined
    const guesses = wrappingGuesses(first, second).map((guess) => wrap(knob.shape, guess))
    const changes = guesses
      .filter((value) => !descent.hasTried(value))
      .map((value) => ({ knob, value }))
    task.tries = 0
    return yield* this.tryChanges(start, task, changes)
  }

  /** After a step beyond a bound on the way to the goal, goes back to just within it. */
  private *retreat(from: Point, lost: Point, { goal, held }: Task): Search {
    const bound = brokenCheck(from, lost, goal)
    return bound && bound.order !== Order.equal
      ? yield* this.byCopying(lost, bound, held)
      : undefined
  }

  private *tryCopies(
    from: Point,
    task: Task,
    knobs: readonly Knob[],
    operands: Operands,
    areRelevant: boolean,
  ): Search {
    task.tries = 0
    const whole = wholeCopies(knobs, operands, task.goal, areRelevant)
    const found = whole.length > 0 ? yield* this.tryChanges(from, task, whole) : undefined
    if (found || task.tries === MAX_COPIES) return found
    const fields = fieldCopies(knobs, operands, task.goal, areRelevant)
    return fields.length > 0 ? yield* this.tryChanges(from, task, fields) : undefined
  }

  private *tryChanges(from: Point, task: Task, changes: Iterable<Change>): Search {
    for (const change of changes) {
      const point = yield* this.visit(from, task, change)
      if (point?.meets(task.goal)) return point
      if (point && ++task.tries === MAX_COPIES) break
    }
    return undefined
  }

  /**
   * Returns where the change leads, whether or not that meets the goal. If it breaks an equality
   * on the way, such as a checksum, other knobs mend that.
   */
  private *visit(from: Point, { goal, held }: Task, change: Change): Search {
    const input = this.changer.apply(from, change)
    if (!input) return undefined
    const point = yield input
    if (point.reaches(goal) || held.length + 1 >= MAX_MOVED_KNOBS) return point
    const check = brokenCheck(from, point, goal)
    if (check?.order !== Order.equal) return point
    return (yield* this.solve(point, check, [...held, change.knob.path.join()])) ?? point
  }
}

function freeKnobs({ knobs }: Point, held: readonly string[]): readonly Knob[] {
  return held.length === 0 ? knobs : knobs.filter(({ path }) => !held.includes(path.join()))
}
