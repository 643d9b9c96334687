import { ComparisonKind, type Feedback, News, Order } from '#evm'
import type { Goal, Point } from './point.ts'

const ORDERS = [Order.equal, Order.less, Order.greater]
const MAX_STUDIES = 24

/** Which of a point's comparisons to take goals from. */
export type Scope = 'all' | 'closer'

export interface AgendaLimits {
  /** For each goal. */
  attempts: number
  /** Beyond this many visits to a place, as in a loop, only equalities are worth the runs. */
  visits: number
}

/** A point, and the goals that are yet to be tried from it. The last is next. */
interface Study {
  point: Point
  scope: Scope
  goals?: Goal[]
}

function keyOf({ probe, order }: Omit<Goal, 'kind'>): number {
  return probe * 8 + order
}

/** The goals that wait for one way of solving. The newest point, which has come furthest, is first. */
export class Agenda {
  /** The runs that its goals have taken. */
  runs = 0
  private readonly feedback: Feedback
  private readonly limits: AgendaLimits
  private readonly attempts = new Map<number, number>()
  private studies: Study[] = []

  constructor(feedback: Feedback, limits: AgendaLimits) {
    this.feedback = feedback
    this.limits = limits
  }

  add(point: Point, scope: Scope): void {
    const { studies } = this
    studies.push({ point, scope })
    if (studies.length <= MAX_STUDIES) return
    const minor = studies.findIndex((study) => study.scope === 'closer')
    studies.splice(minor >= 0 && minor < MAX_STUDIES / 2 ? minor : 0, 1)
  }

  take(): { start: Point; goal: Goal } | undefined {
    for (let study = this.studies.at(-1); study; study = this.studies.at(-1)) {
      study.goals ??= this.goalsOf(study)
      const goal = study.goals.pop()
      if (!goal) this.studies.pop()
      else if (this.feedback.missingOrders(goal.probe, goal.kind) & goal.order) {
        this.attempts.set(keyOf(goal), (this.attempts.get(keyOf(goal)) ?? 0) + 1)
        return { start: study.point, goal }
      }
    }
    return undefined
  }

  dropPoints(): void {
    if (this.studies.length > 0) this.studies = []
  }

  forgetAttempts(): void {
    this.attempts.clear()
  }

  /** Those tried least come last, then tests for equality, then the later ones in the run. */
  private goalsOf({ point: { comparisons }, scope }: Study): Goal[] {
    const goals: (Goal & { rank: number })[] = []
    for (let index = 0; index < comparisons.count; index++) {
      const kind = comparisons.kind(index)
      const isEquality = kind === ComparisonKind.equality
      const isCloser = (comparisons.news(index) & News.closer) !== 0
      if (scope === 'closer' && !isCloser) continue
      if (!isEquality && comparisons.visit(index) >= this.limits.visits) continue
      const probe = comparisons.probe(index)
      // Chance makes things unequal soon enough.
      const missing = this.feedback.missingOrders(probe, kind) & (isEquality ? Order.equal : -1)
      if (missing === 0) continue
      // From closer than ever, an equality that has been given up is worth more attempts.
      const allowed = this.limits.attempts * (isCloser && isEquality ? 3 : 1)
      for (const order of ORDERS) {
        const attempts =
          missing & order ? (this.attempts.get(keyOf({ probe, order })) ?? 0) : allowed
        if (attempts < allowed)
          goals.push({ probe, kind, order, rank: Number(isEquality) - 2 * attempts })
      }
    }
    return goals.sort((left, right) => left.rank - right.rank)
  }
}
