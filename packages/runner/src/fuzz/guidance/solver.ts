import { absolute } from '../../../../cheatcodes/src/index.ts'
import { Order } from '../../../../evm/src/index.ts'
import { MAX_LENGTH, type Generator as ValueGenerator } from '../generator.ts'
import { isPlainText, type Knob, measure, replaceAt, valueAt } from '../knobs.ts'
import { bitLength, fits, type Input, type Value, wrap } from '../shapes.ts'
import { type Change, copies } from './copies.ts'
import { flipped, modular, powerLaw, type Sample, secant } from './estimates.ts'
import type { Goal, Point } from './point.ts'
import { PreimageFinder } from './preimages.ts'

const MAX_COPIES = 4
const MAX_PROBED_KNOBS = 6
const MAX_DESCENT_STEPS = 12
/** How many knobs may move for one goal: its own, and those that mend the checks on the way. */
const MAX_MOVED_KNOBS = 3

/** Yields inputs to run and is told what each led to. Returns a point that meets its goal, if any. */
export type Search = Generator<Input, Point | undefined, Point>

/** Whether a scalar may take a value that was worked out from a comparison. */
export type Admission = (knob: Knob & { kind: 'scalar' }, value: bigint, point: Point) => boolean

/** A goal, and the paths of the knobs that an outer search has set and that must stay. */
interface Task {
  goal: Goal
  held: readonly string[]
}

function sampleOf(point: Point | undefined, knob: Knob, goal: Goal): Sample | undefined {
  const operands = point?.operands(goal)
  const value = point && valueAt(point.input, knob.path)
  if (!point || !operands || value === undefined) return undefined
  return {
    at: measure(value),
    gap: point.gap(goal) as bigint,
    left: operands[0],
    right: operands[1],
  }
}

/** The equality on the way to a goal that a change has broken, such as a checksum. */
function brokenCheck(before: Point, after: Point, { probe }: Goal): Goal | undefined {
  const { comparisons } = before
  for (let index = 0; index < (before.indexOf(probe) ?? 0); index++) {
    const check = {
      probe: comparisons.probe(index),
      kind: comparisons.kind(index),
      order: comparisons.order(index),
    }
    if (after.indexOf(check.probe) === undefined || after.meets(check)) continue
    return check.order === Order.equal ? check : undefined
  }
  return undefined
}

function rangeOf(knob: Knob): { min: bigint; max: bigint } {
  return knob.kind === 'scalar' ? knob.shape : { min: 0n, max: BigInt(MAX_LENGTH) }
}

/** Works out inputs that make a comparison go another way. */
export class Solver {
  private readonly generator: ValueGenerator
  private readonly admits: Admission
  private readonly preimages: PreimageFinder

  constructor(generator: ValueGenerator, admits: Admission) {
    this.generator = generator
    this.admits = admits
    this.preimages = new PreimageFinder(generator.sources.literals)
  }

  /** Takes no run unless an operand looks like a part of the input. */
  *byCopying(point: Point, goal: Goal, held: readonly string[] = []): Search {
    const operands = point.operands(goal)
    if (!operands) return undefined
    const task = { goal, held }
    const knobs = this.freeKnobs(point, task)
    const copied = yield* this.tryChanges(point, task, copies(knobs, operands, goal, false))
    if (copied || goal.order !== Order.equal) return copied
    return yield* this.tryChanges(point, task, this.preimages.changes(point, knobs, operands))
  }

  /** Moves one knob after another, and follows those that move the operands. */
  *byProbing(point: Point, goal: Goal, held: readonly string[] = []): Search {
    const task = { goal, held }
    for (const knob of this.someOf(this.freeKnobs(point, task))) {
      for (const isNear of [true, false]) {
        const neighbour = yield* this.neighbour(point, task, knob, isNear)
        if (neighbour?.meets(goal)) return neighbour
        const gap = neighbour?.gap(goal)
        if (!neighbour || gap === undefined || gap === point.gap(goal)) continue
        const found = isNear
          ? yield* this.descend(point, neighbour, task, knob)
          : yield* this.followFar(point, neighbour, task, knob)
        if (found) return found
      }
    }
    return undefined
  }

  private freeKnobs({ knobs }: Point, { held }: Task): readonly Knob[] {
    return held.length === 0 ? knobs : knobs.filter(({ path }) => !held.includes(path.join()))
  }

  /** A run of knobs from a random place, so that each attempt favours other ones. */
  private someOf(knobs: readonly Knob[]): Knob[] {
    const start = this.generator.sources.random.below(knobs.length)
    return [...knobs.slice(start), ...knobs.slice(0, start)].slice(0, MAX_PROBED_KNOBS)
  }

  private *tryChanges(from: Point, task: Task, changes: Iterable<Change>): Search {
    let tries = 0
    for (const change of changes) {
      const point = yield* this.visit(from, task, change)
      if (point?.meets(task.goal)) return point
      if (point && ++tries === MAX_COPIES) break
    }
    return undefined
  }

  /** Returns where the change leads, whether or not that meets the goal. */
  private *visit(from: Point, { goal, held }: Task, change: Change): Search {
    const value = this.valueFor(from, change)
    if (value === undefined) return undefined
    const point = yield replaceAt(from.input, change.knob.path, value)
    const isLost = point.indexOf(goal.probe) === undefined && held.length + 1 < MAX_MOVED_KNOBS
    const check = isLost && brokenCheck(from, point, goal)
    if (!check) return point
    const nowHeld = [...held, change.knob.path.join()]
    const mended =
      (yield* this.byCopying(point, check, nowHeld)) ??
      (yield* this.byProbing(point, check, nowHeld))
    return mended ?? point
  }

  private valueFor(from: Point, { knob, value }: Change): Value | undefined {
    const current = valueAt(from.input, knob.path)
    if (current === undefined) return undefined
    if (knob.kind === 'scalar') {
      const isNew = typeof value === 'bigint' && value !== current && fits(knob.shape, value)
      return isNew && this.admits(knob, value, from) ? value : undefined
    }
    const length = Number(measure(value))
    if (length < 0 || length > MAX_LENGTH) return undefined
    if (knob.kind === 'list') {
      const old = current as Input
      return Array.from(
        { length },
        (_, at) => old[at] ?? this.generator.element(knob.shape.element),
      )
    }
    const filler = (): Uint8Array => this.generator.filler(knob.shape, length)
    if (typeof value !== 'bigint')
      return !knob.shape.isText || isPlainText(value) ? value : undefined
    const resized = Buffer.concat([current as Uint8Array, filler()], length)
    return !knob.shape.isText || isPlainText(resized) ? resized : filler()
  }

  /** A step of one shows the slope. A far step shows what division and masks hide from it. */
  private *neighbour(point: Point, task: Task, knob: Knob, isNear: boolean): Search {
    const key = `${isNear} ${knob.path}`
    if (!point.neighbours.has(key)) {
      const value = isNear ? this.nearValue(knob) : this.farValue(knob)
      const found =
        value === undefined ? undefined : yield* this.visit(point, task, { knob, value })
      point.neighbours.set(key, found)
    }
    return point.neighbours.get(key)
  }

  private nearValue(knob: Knob): bigint {
    const { min, max } = rangeOf(knob)
    const value = measure(knob.value)
    const goesUp = value === min || (value < max && this.generator.sources.random.chance(70))
    return value + (goesUp ? 1n : -1n)
  }

  private farValue(knob: Knob): Change['value'] | undefined {
    if (knob.kind === 'list') return undefined
    if (knob.kind === 'blob') return this.generator.filler(knob.shape, knob.value.length)
    const { random } = this.generator.sources
    const { shape, value } = knob
    const bits = Math.max(bitLength(value), random.chance(50) ? 96 : shape.bits)
    return wrap(shape, random.bits(Math.min(bits, shape.bits)))
  }

  private *followFar(point: Point, far: Point, task: Task, knob: Knob): Search {
    const moved = { ...knob, value: valueAt(far.input, knob.path) } as Knob
    const operands = far.operands(task.goal) as [bigint, bigint]
    const descended =
      knob.kind === 'scalar' ? yield* this.descend(point, far, task, knob) : undefined
    return (
      descended ?? (yield* this.tryChanges(far, task, copies([moved], operands, task.goal, true)))
    )
  }

  /** The secant method, for as long as the gap closes. Then the guesses for wrapping arithmetic. */
  private *descend(start: Point, neighbour: Point, task: Task, knob: Knob): Search {
    const { goal } = task
    const first = sampleOf(start, knob, goal)
    const second = sampleOf(neighbour, knob, goal)
    if (!first || !second || first.at === second.at) return undefined
    const { min, max } = rangeOf(knob)
    let [older, newer, from] = [first, second, neighbour]
    for (let step = 0, misses = 0; step < MAX_DESCENT_STEPS && older.gap !== newer.gap; step++) {
      const estimate = (step > 0 ? powerLaw(older, newer) : undefined) ?? secant(older, newer)
      const value = estimate < min ? min : estimate > max ? max : estimate
      if (value === older.at || value === newer.at) break
      const point = yield* this.visit(from, task, { knob, value })
      if (point?.meets(goal)) return point
      const sample = sampleOf(point, knob, goal)
      if (!point || !sample) break
      const best = absolute(older.gap) < absolute(newer.gap) ? older : newer
      if (absolute(sample.gap) >= absolute(best.gap) && ++misses === 2) break
      ;[older, newer, from] = [sample.gap === best.gap ? older : best, sample, point]
    }
    if (knob.kind !== 'scalar' || goal.order !== Order.equal) return undefined
    const isNear = absolute(second.at - first.at) === 1n
    const line = secant(first, second)
    const guesses = [
      flipped(first, second),
      isNear ? modular(first, second) : undefined,
      isNear && !fits(knob.shape, line) ? line : undefined,
    ]
    const changes = guesses.flatMap((guess) =>
      guess === undefined ? [] : { knob, value: wrap(knob.shape, guess) },
    )
    return yield* this.tryChanges(neighbour, task, changes)
  }
}
