import { setTimeout } from 'node:timers/promises'
import { type Plan, type PlannedSuite, totalEstimate } from './plan.ts'

// The cells of each suite.
const IS_TAKEN = 0
const JOBS_TAKEN = 1
const SHARING = 2
const CELLS_PER_SUITE = 3

/** What the SHARING cell holds. A positive value is the milliseconds that joining costs. */
const UNDECIDED = 0
const NOT_SHARED = -1

const POLL_MILLISECONDS = 5
/** About what V8 spends on a thread's first invariant campaigns, until it has optimised their code. */
const WARM_UP_MILLISECONDS = 400

function hasShortCampaign({ jobs }: PlannedSuite): boolean {
  const hasCampaign = jobs.some(({ tests }) => tests[0]?.kind === 'invariant')
  return hasCampaign && totalEstimate(jobs) < WARM_UP_MILLISECONDS
}

/** An amount of work, with its estimated time. */
export interface Amount {
  jobs: number
  milliseconds: number
}

/** A suite for a thread to work on. */
export interface Claim {
  index: number
  /** False when the thread joins one that another has set up already. */
  isFirst: boolean
}

/**
 * Hands each job to exactly one thread, with no message between the threads. A thread takes a
 * whole suite while there is one, and then helps with the suite that has most left to do.
 */
export class JobBoard {
  /** A worker makes a board of its own from this and a copy of the plan. */
  readonly memory: SharedArrayBuffer
  private readonly cells: Int32Array
  private readonly plan: Plan
  /** The suites with short invariant campaigns. Whoever takes the first goes on with the others. */
  private readonly shortCampaigns: number[]
  /** The suites that this thread has yet to ask for, in its order. */
  private preferred: number[]

  constructor(plan: Plan, memory?: SharedArrayBuffer) {
    const cellCount = plan.length * CELLS_PER_SUITE
    this.plan = plan
    this.shortCampaigns = plan.flatMap((suite, index) => (hasShortCampaign(suite) ? index : []))
    const followers = this.shortCampaigns.slice(1)
    this.preferred = [
      ...[...plan.keys()].filter((suite) => !followers.includes(suite)),
      ...followers,
    ]
    this.memory = memory ?? new SharedArrayBuffer(cellCount * Int32Array.BYTES_PER_ELEMENT)
    this.cells = new Int32Array(this.memory)
  }

  /** What no thread has taken, less what only one thread may take. */
  get openWork(): Amount {
    const jobs = this.plan.flatMap((_, index) =>
      this.sharingOf(index) === NOT_SHARED ? [] : this.jobsLeft(index),
    )
    return { jobs: jobs.length, milliseconds: totalEstimate(jobs) }
  }

  /** Undefined when nothing is left that is worth this thread's while. */
  async claimSuite(): Promise<Claim | undefined> {
    const next = this.takeSuite()
    if (next !== undefined) return { index: next, isFirst: true }
    for (;;) {
      let best = { index: -1, gain: 0 }
      let isUndecided = false
      for (const index of this.plan.keys()) {
        const sharing = this.sharingOf(index)
        const left = this.jobsLeft(index)
        isUndecided ||= sharing === UNDECIDED && left.length > 1
        const gain = sharing > 0 ? totalEstimate(left) - sharing : 0
        if (gain > best.gain) best = { index, gain }
      }
      if (best.gain > 0) return { index: best.index, isFirst: false }
      if (!isUndecided) return undefined
      await setTimeout(POLL_MILLISECONDS)
    }
  }

  /** The first thread of a suite says whether others may set it up too, and at what cost. */
  share(suite: number, setUpMilliseconds: number | undefined): void {
    const sharing = setUpMilliseconds === undefined ? NOT_SHARED : Math.ceil(setUpMilliseconds) + 1
    Atomics.store(this.cells, suite * CELLS_PER_SUITE + SHARING, sharing)
  }

  /** The index of the suite's next job. It is past the end when none is left. */
  claimJob(suite: number): number {
    return Atomics.add(this.cells, suite * CELLS_PER_SUITE + JOBS_TAKEN, 1)
  }

  /** Leaves the suite's jobs before that index undone, if no thread has taken them. */
  skipTo(suite: number, job: number): void {
    const cell = suite * CELLS_PER_SUITE + JOBS_TAKEN
    let taken = Atomics.load(this.cells, cell)
    while (taken < job) taken = Atomics.compareExchange(this.cells, cell, taken, job)
  }

  private takeSuite(): number | undefined {
    const next = this.preferred.find(
      (suite) => Atomics.exchange(this.cells, suite * CELLS_PER_SUITE + IS_TAKEN, 1) === 0,
    )
    if (next === undefined) return undefined
    const goesOnWith = next === this.shortCampaigns[0] ? this.shortCampaigns : []
    this.preferred = [...goesOnWith, ...this.preferred.slice(this.preferred.indexOf(next) + 1)]
    return next
  }

  private sharingOf(suite: number): number {
    return Atomics.load(this.cells, suite * CELLS_PER_SUITE + SHARING)
  }

  private jobsLeft(suite: number): PlannedSuite['jobs'] {
    const taken = Atomics.load(this.cells, suite * CELLS_PER_SUITE + JOBS_TAKEN)
    return this.plan[suite]?.jobs.slice(taken) ?? []
  }
}
