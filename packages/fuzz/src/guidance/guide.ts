import { absolute } from '#cheatcodes'
import { ComparisonKind, type Feedback, Order } from '#evm'
import { valueAt } from '../knobs.ts'
import type { Random } from '../random.ts'
import type { Input, Tuple } from '../shapes.ts'
import { Agenda, type Scope } from './agenda.ts'
import { Attention, DISCOVERY, type Extent } from './attention.ts'
import { type Goal, Point } from './point.ts'
import type { Search, Solver } from './solver.ts'

export { DISCOVERY }

const MAX_RUNS_PER_GOAL = 40
/** What looking at a goal costs, in runs. */
const GOAL_COST = 1 / 8
/** Copying is cheaper than probing and goes first, until it has taken this many runs more. */
const COPYING_LEAD = 16
const MAX_FAILED_UNLOCKS = 3
/** Chance draws a number this close to an end of its range often enough. */
const LEAST_KEY = 1n << 8n
/** Goals that have been given up are taken up again each time the campaign has grown this much. */
const FORGIVENESS_FACTOR = 3
const FIRST_FORGIVENESS = 512

interface Pursuit {
  start: Point
  goal: Goal
  search: Search
  agenda: Agenda | undefined
  reply: Point | undefined
  runs: number
}

function hasUnlikelyChange(start: Point, { knobs }: Point): boolean {
  return knobs.some((knob) => {
    if (knob.kind === 'list' || knob.value === valueAt(start.input, knob.path)) return false
    if (knob.kind === 'blob') return true
    return absolute(knob.value) >= LEAST_KEY && knob.shape.max - knob.value >= LEAST_KEY
  })
}

/** Decides which comparison to work on next, and proposes the inputs for it. */
export class Guide {
  /** How many times it has made operands equal. */
  solvedCount = 0
  /** Whether it has seen the last run. */
  isWatching = false
  readonly extent: Extent
  private readonly feedback: Feedback
  private readonly solver: Solver
  private readonly random: Random
  private readonly attention: Attention
  private readonly toCopy: Agenda
  private readonly toProbe: Agenda
  /** The probes that have been made equal, and whether each is a key: one that chance never passes. */
  private readonly solved = new Map<number, boolean>()
  /** How often `unlock` has taken on each probe that it has yet to solve. */
  private readonly unlocks = new Map<number, number>()
  private readonly shapesWithKeys = new WeakSet<Tuple>()
  private afresh: Agenda | undefined = undefined
  private pursuit: Pursuit | undefined = undefined
  private awaitsReply = false
  private runs = 0
  private nextForgiveness = FIRST_FORGIVENESS

  constructor(feedback: Feedback, solver: Solver, random: Random, extent: Extent) {
    this.extent = extent
    this.feedback = feedback
    this.solver = solver
    this.random = random
    this.attention = new Attention(feedback, extent)
    this.toCopy = new Agenda(feedback, { attempts: 3, visits: 12 })
    this.toProbe = new Agenda(feedback, { attempts: 2, visits: 4 })
  }

  /** Call it before a run that the guide is to learn from. */
  watch(context = 0): void {
    this.isWatching = this.attention.isAlert
    if (this.isWatching) this.feedback.beginTrace(context)
  }

  /** What the run goes on to do has probes of its own, whatever came before it. */
  switchContext(context: number): void {
    if (this.isWatching) this.feedback.switchContext(context)
  }

  /** Call it after that run. Returns its news. */
  learn(shape: Tuple, input: Input, isRejected = false): number {
    const news = this.isWatching ? this.feedback.endTrace() : 0
    this.attention.note(news, this.awaitsReply)
    if (!this.isWatching) return news
    if (++this.runs === this.nextForgiveness) {
      this.nextForgiveness *= FORGIVENESS_FACTOR
      this.toCopy.forgetAttempts()
      this.toProbe.forgetAttempts()
      this.unlocks.clear()
    }
    if (!this.awaitsReply && (news === 0 || !this.attention.isHopeful)) return news
    const point = this.lastPoint(shape, input)
    point.isRejected = isRejected
    // A search makes its own use of coming closer.
    if (news & DISCOVERY) this.study(point, 'all')
    else if (!this.awaitsReply) this.study(point, 'closer')
    if (this.awaitsReply && this.pursuit) this.pursuit.reply = point
    this.awaitsReply = false
    return news
  }

  /** Has the last run studied although it showed nothing new: its state or path may suit better. */
  revisit(shape: Tuple, input: Input): void {
    if (!this.attention.isHopeful) return
    this.unlock(shape, input, false)
    this.study(this.lastPoint(shape, input), 'all')
  }

  hasKey(shape: Tuple): boolean {
    return this.shapesWithKeys.has(shape)
  }

  /** Makes the last run pass an equality that other runs have passed, with today's operands. */
  unlock(shape: Tuple, input: Input, onlyKeys: boolean): void {
    if (this.attention.isHopeful)
      this.pursuit ??= this.unlocking(this.lastPoint(shape, input), onlyKeys, 0)
  }

  /** Has the last run studied with no regard to earlier attempts, which had other knobs to turn. */
  studyAfresh(shape: Tuple, input: Input): void {
    if (!this.attention.isHopeful) return
    this.afresh = new Agenda(this.feedback, { attempts: 1, visits: 2 })
    this.afresh.add(this.lastPoint(shape, input), 'all')
  }

  /** The input to run next, which must then be watched and learnt from. Undefined if it has none. */
  next(): Input | undefined {
    if (!this.attention.isHopeful) return undefined
    for (this.pursuit ??= this.nextPursuit(); this.pursuit; ) {
      const { search, agenda, reply } = this.pursuit
      const step = search.next(reply as Point)
      if (!step.done && ++this.pursuit.runs <= MAX_RUNS_PER_GOAL) {
        if (agenda) agenda.runs++
        this.attention.spend(1)
        this.awaitsReply = true
        return step.value
      }
      this.attention.spend(GOAL_COST)
      const end = step.done ? step.value : undefined
      this.pursuit = (end && this.conclude(this.pursuit, end)) ?? this.nextPursuit()
    }
    return undefined
  }

  /** Drops the points that it holds, once the state that they were run in is gone. */
  abandon(): void {
    this.pursuit = undefined
    this.awaitsReply = false
    this.afresh = undefined
    this.toCopy.dropPoints()
    this.toProbe.dropPoints()
  }

  private unlocking(start: Point, onlyKeys: boolean, firstIndex: number): Pursuit | undefined {
    const { solved, unlocks } = this
    const { comparisons } = start
    const goals: Goal[] = []
    for (let index = firstIndex; index < comparisons.count; index++) {
      if (comparisons.order(index) === Order.equal) continue
      const probe = comparisons.probe(index)
      const kind = comparisons.kind(index)
      const isWorthIt = onlyKeys
        ? solved.get(probe)
        : solved.has(probe) ||
          (kind === ComparisonKind.equality && (unlocks.get(probe) ?? 0) < MAX_FAILED_UNLOCKS)
      if (isWorthIt) goals.push({ probe, kind, order: Order.equal })
    }
    if (goals.length === 0) return undefined
    const goal = this.random.pick(goals)
    unlocks.set(goal.probe, (unlocks.get(goal.probe) ?? 0) + 1)
    const search = this.solver.solve(start, goal)
    return { start, goal, search, agenda: undefined, reply: undefined, runs: 0 }
  }

  private lastPoint(shape: Tuple, input: Input): Point {
    return new Point(shape, input, this.feedback.comparisons())
  }

  private study(point: Point, scope: Scope): void {
    this.toCopy.add(point, scope)
    this.toProbe.add(point, scope)
  }

  /** An old lock that has been opened again may have more behind it. Returns the work on the next. */
  private conclude({ start, goal, agenda }: Pursuit, end: Point): Pursuit | undefined {
    const { probe, kind, order } = goal
    agenda?.noteSuccess()
    if (order !== Order.equal) return undefined
    this.solvedCount++
    // Nothing lies behind an equality that the test assumes to be false.
    const isKey =
      kind === ComparisonKind.equality && !end.isRejected && hasUnlikelyChange(start, end)
    this.solved.set(probe, isKey || this.solved.get(probe) === true)
    if (isKey) this.shapesWithKeys.add(end.shape)
    if (agenda) return undefined
    this.study(end, 'all')
    return this.unlocking(end, true, end.comparisons.indexOf(probe) + 1)
  }

  private nextPursuit(): Pursuit | undefined {
    const { toCopy, toProbe, afresh } = this
    if (!this.attention.isHopeful) return undefined
    const isCopyingAhead = toCopy.runs > COPYING_LEAD + toProbe.runs
    return (
      (afresh && this.pursuitFrom(afresh)) ??
      this.pursuitFrom(isCopyingAhead ? toProbe : toCopy) ??
      this.pursuitFrom(isCopyingAhead ? toCopy : toProbe)
    )
  }

  private pursuitFrom(agenda: Agenda): Pursuit | undefined {
    const taken = agenda.take()
    if (!taken) return undefined
    const { start, goal } = taken
    const way =
      agenda === this.toCopy ? 'byCopying' : agenda === this.toProbe ? 'byProbing' : 'solve'
    return { start, goal, search: this.solver[way](start, goal), agenda, reply: undefined, runs: 0 }
  }
}
