import { ComparisonKind, type Comparisons, type Feedback, News, Order } from '#evm'
import type { Goal, Point } from './point.ts'

const MAX_STUDIES = 24
/** How many of the visits to a place may fail before the rest are given up. */
const FAILED_VISITS = 2
const FAILED_EQUALITY_VISITS = 6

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
  /** Each is its rank, the index of its comparison and its order, packed so that they sort as numbers. */
  goals: Int32Array | undefined
  left: number
}

const ORDER_BITS = 3
const ORDER_MASK = 7
const RANK_SHIFT = 16

function keyOf(place: number, order: number): number {
  return (place << ORDER_BITS) | order
}

function count(counts: Map<number, number>, key: number): void {
  counts.set(key, (counts.get(key) ?? 0) + 1)
}

/** The goals that wait for one way of solving. The newest point, which has come furthest, is first. */
export class Agenda {
  /** The runs that its goals have taken. */
  runs = 0
  private readonly feedback: Feedback
  private readonly limits: AgendaLimits
  private readonly attempts = new Map<number, number>()
  /** The attempts at all visits to a place together, since one of them last succeeded. */
  private readonly siteAttempts = new Map<number, number>()
  private taken = 0
  private studies: Study[] = []

  constructor(feedback: Feedback, limits: AgendaLimits) {
    this.feedback = feedback
    this.limits = limits
  }

  add(point: Point, scope: Scope): void {
    const { studies } = this
    studies.push({ point, scope, goals: undefined, left: 0 })
    if (studies.length <= MAX_STUDIES) return
    const minor = studies.findIndex((study) => study.scope === 'closer')
    studies.splice(minor >= 0 && minor < MAX_STUDIES / 2 ? minor : 0, 1)
  }

  take(): { start: Point; goal: Goal } | undefined {
    for (let study = this.studies.at(-1); study; study = this.studies.at(-1)) {
      study.goals ??= this.goalsOf(study)
      while (study.left > 0) {
        const packed = study.goals[--study.left] as number
        const index = (packed & ((1 << RANK_SHIFT) - 1)) >> ORDER_BITS
        const goal = this.attempt(study.point.comparisons, index, packed & ORDER_MASK)
        if (goal) return { start: study.point, goal }
      }
      this.studies.pop()
    }
    return undefined
  }

  /** Says that the goal which was taken last has been met. */
  noteSuccess(): void {
    this.siteAttempts.delete(this.taken)
  }

  dropPoints(): void {
    if (this.studies.length > 0) this.studies = []
  }

  forgetAttempts(): void {
    this.attempts.clear()
    this.siteAttempts.clear()
  }

  private attempt(comparisons: Comparisons, index: number, order: number): Goal | undefined {
    const probe = comparisons.probe(index)
    const kind = comparisons.kind(index)
    if (!(this.feedback.missingOrders(probe, kind) & order)) return undefined
    const site = keyOf(comparisons.site(index), order)
    const visits = kind === ComparisonKind.equality ? FAILED_EQUALITY_VISITS : FAILED_VISITS
    if ((this.siteAttempts.get(site) ?? 0) >= this.limits.attempts * visits) return undefined
    count(this.attempts, keyOf(probe, order))
    count(this.siteAttempts, site)
    this.taken = site
    return { probe, kind, order }
  }

  /** Next come those tried least, those of wide operands, equalities, and the later ones in the run. */
  private goalsOf(study: Study): Int32Array {
    const { comparisons } = study.point
    const goals: number[] = []
    for (let index = 0; index < comparisons.count; index++) {
      const isCloser = (comparisons.news(index) & News.closer) !== 0
      if (study.scope === 'closer' && !isCloser) continue
      const kind = comparisons.kind(index)
      const isEquality = kind === ComparisonKind.equality
      if (!isEquality && comparisons.visit(index) >= this.limits.visits) continue
      const probe = comparisons.probe(index)
      // Chance makes things unequal soon enough.
      const missing = this.feedback.missingOrders(probe, kind) & (isEquality ? Order.equal : -1)
      if (missing === 0) continue
      // From closer than ever, an equality that has been given up is worth more attempts.
      const allowed = this.limits.attempts * (isCloser && isEquality ? 3 : 1)
      for (let order = 1; order <= missing; order <<= 1) {
        const attempts = missing & order ? (this.attempts.get(keyOf(probe, order)) ?? 0) : allowed
        if (attempts >= allowed) continue
        const merit = Number(isEquality) + (comparisons.isWide(index) ? 2 : 0)
        goals.push(((merit - 2 * attempts) << RANK_SHIFT) | keyOf(index, order))
      }
    }
    study.left = goals.length
    return new Int32Array(goals).sort()
  }
}
