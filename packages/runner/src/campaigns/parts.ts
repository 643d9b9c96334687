// A long campaign is cut into parts with seeds of their own. Bounded by runs, the cut depends on the
// settings alone and the parts keep their discoveries to themselves, so that the result is the same
// however many threads take parts. A timed campaign has a part for each thread, and they share.

import { GasTally } from '#analysis'
import type { Config } from '#compiler'
import { Bulletin } from '#fuzz'
import { failuresOf, verdictWith } from '../results/failures.ts'
import type { Measurement, TestResult, Verdict } from '../results/results.ts'
import { mergeSearches } from '../results/search.ts'
import type { Test } from '../selection/discovery.ts'
import { CallCounts } from './invariant/call-counts.ts'

/** Guidance starts over in each part, so a part must be long enough for it to run dry. */
const MIN_FUZZ_RUNS = 25_000
const MIN_INVARIANT_CALLS = 250_000
const MIN_INVARIANT_RUNS = 256
const MAX_PARTS = 32
/** The share of a timeout by whose end each thing that precedes the search must be over. */
const PREPARATION_SHARES = { unitTests: 0.2, recall: 0.5 }
const LEAST_SEARCH_SHARE = 0.25

/** One share of a test's runs. Most tests have only one. */
export interface Part {
  index: number
  count: number
  /** The Bulletin of a campaign that has several. */
  memory?: SharedArrayBuffer
}

function countParts({ kind }: Test, { fuzz, invariant }: Config, threads: number): number {
  const { runs, depth, timeout } = invariant
  if (kind === 'fuzz') return fuzz.timeout === undefined ? fuzz.runs / MIN_FUZZ_RUNS : threads
  if (kind !== 'invariant') return 1
  if (timeout !== undefined) return threads
  return Math.min(runs / MIN_INVARIANT_RUNS, (runs * depth) / MIN_INVARIANT_CALLS)
}

/** The parts that a test's runs are split into, each of which any thread may take. */
export function partsOf(test: Test, config: Config, threads: number): Part[] {
  const count = Math.min(MAX_PARTS, Math.max(1, Math.floor(countParts(test, config, threads))))
  const memory = count > 1 ? Bulletin.allocate() : undefined
  return Array.from({ length: count }, (_, index) => ({ index, count, memory }))
}

/** When a part ends. As in forge, a timeout takes the place of the number of runs. */
export class Allowance {
  /** Whether it belongs to a thread that helps with a timed campaign, and may come too late to. */
  readonly isHelping: boolean
  /** Infinite under a timeout. */
  private readonly runs: number
  private readonly milliseconds: number
  private readonly isTimed: boolean
  private startTime = 0
  private deadline: number | undefined = undefined
  private readonly bulletin: Bulletin<never> | undefined

  constructor({ runs, timeout }: { runs: number; timeout?: number }, part: Part) {
    const { index, count, memory } = part
    const isTimed = timeout !== undefined
    this.isTimed = isTimed
    this.isHelping = isTimed && index > 0
    this.runs = isTimed ? Infinity : Math.floor(runs / count) + Number(index < runs % count)
    this.milliseconds = (timeout ?? 0) * 1000
    this.bulletin = isTimed && memory ? new Bulletin(memory) : undefined
  }

  /** Saved failures come before it, or a few dozen would leave a short campaign no time for its corpus. */
  start(): void {
    const timeLeft = this.bulletin?.timeLeft(this.milliseconds) ?? this.milliseconds
    this.startTime = performance.now()
    this.deadline = this.isTimed ? this.startTime + timeLeft : undefined
  }

  get isTimeUp(): boolean {
    if (this.deadline === undefined) return false
    return performance.now() >= this.deadline || this.bulletin?.hasEnded === true
  }

  /** Whether others answer for the campaign if this part checks nothing. */
  get mayBeIdle(): boolean {
    return this.isHelping || this.bulletin?.hasEnded === true
  }

  allows(done: number): boolean {
    return done < this.runs && !this.isTimeUp
  }

  hasTimeFor(preparation: keyof typeof PREPARATION_SHARES): boolean {
    const { startTime, deadline = Infinity } = this
    return performance.now() - startTime < (deadline - startTime) * PREPARATION_SHARES[preparation]
  }

  /** A call cannot be cut short, so what precedes the search may have overrun its share. */
  leaveTimeToSearch(): void {
    if (this.deadline === undefined || this.isHelping) return
    const least = performance.now() + this.milliseconds * LEAST_SEARCH_SHARE
    this.deadline = Math.max(this.deadline, least)
  }

  /** From 0 to 1. */
  fractionDone(done: number): number {
    const { deadline, milliseconds, runs } = this
    return Math.min(1, deadline ? 1 - (deadline - performance.now()) / milliseconds : done / runs)
  }

  /** Stops the other threads of a timed campaign. */
  end(): void {
    this.bulletin?.endTime()
  }
}

function mergeMeasurements(measurements: readonly Measurement[]): Measurement {
  const [first] = measurements as [Measurement]
  const tally = new GasTally()
  const counts = new CallCounts()
  const totals = { runs: 0, calls: 0, reverts: 0 }
  for (const measurement of measurements) {
    if (measurement.kind === 'fuzz') tally.addAll(measurement.gasCounts ?? [])
    if (measurement.kind !== 'invariant') continue
    for (const key of ['runs', 'calls', 'reverts'] as const) totals[key] += measurement[key]
    counts.addAll(measurement.functions ?? [])
  }
  if (first.kind === 'invariant') {
    const searches = measurements.flatMap(
      (each) => (each.kind === 'invariant' && each.search) || [],
    )
    return { ...first, ...totals, functions: counts.list(), search: mergeSearches(searches) }
  }
  return first.kind === 'fuzz' ? { ...first, ...tally.summarize(), gasCounts: undefined } : first
}

function bestValueOf({ measurement }: Verdict): bigint | undefined {
  return measurement.kind === 'invariant' ? measurement.bestValue : undefined
}

/** Takes the results of the parts in order, up to the first that is decisive. */
export function mergeParts(results: readonly TestResult[]): Verdict {
  const decisive = results.reduce((kept, result) => {
    if (kept.status !== 'Success' && result.measurement.kind === 'invariant') return kept
    const [keptValue, value] = [bestValueOf(kept), bestValueOf(result)]
    const isBetter = value !== undefined && (keptValue === undefined || value > keptValue)
    return result.status !== 'Success' || isBetter ? result : kept
  })
  const measurement = mergeMeasurements(results.map((result) => result.measurement))
  if (measurement.kind === 'invariant') measurement.bestValue = bestValueOf(decisive)
  const warnings = [...new Set(results.flatMap((result) => result.warnings ?? []))]
  const failures = failuresOf(
    decisive.signature,
    results.flatMap((result) => result.failures ?? []),
  )
  // The first failure may come from another part, and none of this one's details may stay.
  if (failures.length > 0)
    return verdictWith({ status: 'Failure', measurement, warnings }, failures)
  return { ...decisive, measurement, warnings }
}
