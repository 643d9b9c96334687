import { ComparisonKind, type Feedback, News, Order } from '../../../../evm/src/index.ts'
import type { Random } from '../random.ts'
import type { Input, Tuple } from '../shapes.ts'
import { type Goal, Point } from './point.ts'
import type { Search, Solver } from './solver.ts'

const ORDERS = [Order.equal, Order.less, Order.greater]
const MAX_STUDIES = 24
const MAX_RUNS_PER_GOAL = 40
/** An equality on a narrower value comes about by chance often enough. */
const LEAST_KEY = 1n << 8n
/** Goals that have been given up are taken up again each time the campaign has grown this much. */
const FORGIVENESS_FACTOR = 3
const FIRST_FORGIVENESS = 512

/** A point, and the goals that are yet to be tried from it. The last is next. */
interface Study {
  point: Point
  goals?: Goal[]
}

/** One way of solving, with the points that wait for it. The last is next. */
interface Stage {
  solve(point: Point, goal: Goal): Search
  maxAttempts: number
  attempts: Map<number, number>
  studies: Study[]
}

interface Pursuit {
  goal: Goal
  search: Search
  reply: Point | undefined
  runs: number
}

/** Decides which comparison to work on next, and proposes the inputs for it. */
export class Guide {
  /** How many times it has made operands equal. */
  solvedCount = 0
  private readonly feedback: Feedback
  private readonly solver: Solver
  private readonly random: Random
  /** Copying is nearly free, so it is tried for every goal before probing is for any. */
  private readonly stages: Stage[]
  /** The probes that have been made equal, and whether chance is unlikely to do that again. */
  private readonly solved = new Map<number, boolean>()
  private readonly shapesWithKeys = new Set<Tuple>()
  private pursuit: Pursuit | undefined
  private awaitsReply = false
  private runs = 0
  private nextForgiveness = FIRST_FORGIVENESS

  constructor(feedback: Feedback, solver: Solver, random: Random) {
    this.feedback = feedback
    this.solver = solver
    this.random = random
    const stage = (maxAttempts: number, solve: Stage['solve']): Stage => ({
      solve,
      maxAttempts,
      attempts: new Map(),
      studies: [],
    })
    this.stages = [
      stage(4, (point, goal) => solver.byCopying(point, goal)),
      stage(3, (point, goal) => solver.byProbing(point, goal)),
    ]
  }

  /** Call it before a run that the guide is to learn from. */
  watch(context = 0): void {
    this.feedback.beginTrace(context)
  }

  /** Call it after that run. Returns its news. */
  learn(shape: Tuple, input: Input): number {
    const news = this.feedback.endTrace()
    if (++this.runs === this.nextForgiveness) {
      this.nextForgiveness *= FORGIVENESS_FACTOR
      for (const { attempts } of this.stages) attempts.clear()
    }
    if (news === 0 && !this.awaitsReply) return news
    const point = this.lastPoint(shape, input)
    if (this.awaitsReply && this.pursuit) this.pursuit.reply = point
    this.awaitsReply = false
    if (news !== 0) this.enqueue(point, news !== News.closer)
    return news
  }

  /** Has the last run studied although it showed nothing new: its state or path may suit better. */
  revisit(shape: Tuple, input: Input): void {
    this.enqueue(this.lastPoint(shape, input), false)
  }

  /** Whether inputs of this shape have met an equality that random ones do not pass. */
  hasKey(shape: Tuple): boolean {
    return this.shapesWithKeys.has(shape)
  }

  /** Makes the last run pass an equality that has been solved before, with today's operands. */
  unlock(shape: Tuple, input: Input, onlyKeys: boolean): void {
    if (this.pursuit || this.solved.size === 0) return
    const point = this.lastPoint(shape, input)
    const { comparisons } = point
    const goals: Goal[] = []
    for (let index = 0; index < comparisons.count; index++) {
      const probe = comparisons.probe(index)
      const isKey = this.solved.get(probe)
      if (isKey === undefined || (onlyKeys && !isKey)) continue
      if (comparisons.order(index) === Order.equal) continue
      goals.push({ probe, kind: comparisons.kind(index), order: Order.equal })
    }
    if (goals.length === 0) return
    const goal = this.random.pick(goals)
    this.pursuit = { goal, search: this.solveAgain(point, goal), reply: undefined, runs: 0 }
  }

  /** The input to run next, which must then be watched and learnt from. Undefined if it has none. */
  next(): Input | undefined {
    for (this.pursuit ??= this.nextPursuit(); this.pursuit; this.pursuit = this.nextPursuit()) {
      const { goal, search, reply } = this.pursuit
      const step = search.next(reply as Point)
      if (step.done && step.value) this.noteSolved(step.value, goal)
      if (step.done || ++this.pursuit.runs > MAX_RUNS_PER_GOAL) continue
      this.awaitsReply = true
      return step.value
    }
    return undefined
  }

  /** Drops the points that it holds, once the state that they were run in is gone. */
  abandon(): void {
    this.pursuit = undefined
    this.awaitsReply = false
    for (const stage of this.stages) stage.studies.length = 0
  }

  private *solveAgain(point: Point, goal: Goal): Search {
    return (
      (yield* this.solver.byCopying(point, goal)) ?? (yield* this.solver.byProbing(point, goal))
    )
  }

  private lastPoint(shape: Tuple, input: Input): Point {
    return new Point(shape, input, this.feedback.comparisons())
  }

  private enqueue(point: Point, isUrgent: boolean): void {
    for (const { studies } of this.stages) {
      if (isUrgent) studies.push({ point })
      else studies.unshift({ point })
      if (studies.length > MAX_STUDIES) studies.shift()
    }
  }

  private noteSolved(point: Point, goal: Goal): void {
    if (goal.order !== Order.equal) return
    this.solvedCount++
    const [value = 0n] = point.operands(goal) ?? []
    const isKey = goal.kind === ComparisonKind.equality && value >= LEAST_KEY
    this.solved.set(goal.probe, isKey || this.solved.get(goal.probe) === true)
    if (isKey) this.shapesWithKeys.add(point.shape)
  }

  private nextPursuit(): Pursuit | undefined {
    for (const stage of this.stages) {
      for (let study = stage.studies.at(-1); study; study = stage.studies.at(-1)) {
        study.goals ??= this.goalsOf(study.point, stage)
        const goal = study.goals.pop()
        if (!goal) stage.studies.pop()
        if (!goal || !this.isOpen(goal, stage)) continue
        const key = keyOf(goal)
        stage.attempts.set(key, (stage.attempts.get(key) ?? 0) + 1)
        return { goal, search: stage.solve(study.point, goal), reply: undefined, runs: 0 }
      }
    }
    return undefined
  }

  private isOpen(goal: Goal, { attempts, maxAttempts }: Stage): boolean {
    const isMissing = (this.feedback.missingOrders(goal.probe, goal.kind) & goal.order) !== 0
    return isMissing && (attempts.get(keyOf(goal)) ?? 0) < maxAttempts
  }

  /** Those tried least come last, then tests for equality, then the later ones in the run. */
  private goalsOf({ comparisons }: Point, stage: Stage): Goal[] {
    const goals: (Goal & { rank: number })[] = []
    for (let index = 0; index < comparisons.count; index++) {
      const probe = comparisons.probe(index)
      const kind = comparisons.kind(index)
      const isEquality = kind === ComparisonKind.equality
      // Chance makes things unequal soon enough.
      const missing = this.feedback.missingOrders(probe, kind) & (isEquality ? Order.equal : -1)
      for (const order of ORDERS) {
        if (!(missing & order)) continue
        const attempts = stage.attempts.get(keyOf({ probe, kind, order })) ?? 0
        const rank = Number(isEquality) - 2 * attempts
        if (attempts < stage.maxAttempts) goals.push({ probe, kind, order, rank })
      }
    }
    return goals.sort((left, right) => left.rank - right.rank)
  }
}

function keyOf({ probe, order }: Goal): number {
  return probe * 8 + order
}
