// A long campaign is cut into parts with seeds and corpora of their own. The cut depends on the
// settings alone, so that the result is the same however many threads take parts.

import { GasTally } from '#analysis'
import type { Config } from '#compiler'
import type { Measurement, Verdict } from '../results/results.ts'
import type { Test } from '../selection/discovery.ts'
import { CallCounts } from './invariant/call-counts.ts'

/** Guidance starts over in each part, so a part must be long enough for it to run dry. */
const MIN_FUZZ_RUNS = 25_000
const MIN_INVARIANT_CALLS = 250_000
const MIN_INVARIANT_RUNS = 256
const MAX_PARTS = 32

/** One share of a test's runs. Most tests have only one. */
export interface Part {
  index: number
  count: number
}

/** How many parts a test's runs are split into, each of which any thread may take. */
export function countParts({ kind }: Test, { fuzz, invariant }: Config): number {
  const { runs, depth, timeout } = invariant
  let count = 1
  if (kind === 'fuzz' && fuzz.timeout === undefined) count = fuzz.runs / MIN_FUZZ_RUNS
  if (kind === 'invariant' && timeout === undefined) {
    count = Math.min(runs / MIN_INVARIANT_RUNS, (runs * depth) / MIN_INVARIANT_CALLS)
  }
  return Math.min(MAX_PARTS, Math.max(1, Math.floor(count)))
}

/** When a part ends. As in forge, a timeout takes the place of the number of runs. */
export class Allowance {
  /** Infinite under a timeout. */
  readonly runs: number
  private readonly deadline: number | undefined

  constructor({ runs, timeout }: { runs: number; timeout?: number }, { index, count }: Part) {
    this.deadline = timeout === undefined ? undefined : performance.now() + timeout * 1000
    this.runs = this.deadline ? Infinity : Math.floor(runs / count) + Number(index < runs % count)
  }

  get isTimeUp(): boolean {
    return this.deadline !== undefined && performance.now() >= this.deadline
  }

  allows(done: number): boolean {
    return done < this.runs && !this.isTimeUp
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
  if (first.kind === 'invariant') return { ...first, ...totals, functions: counts.list() }
  return first.kind === 'fuzz' ? { ...first, ...tally.summarize(), gasCounts: undefined } : first
}

function bestValueOf({ measurement }: Verdict): bigint | undefined {
  return measurement.kind === 'invariant' ? measurement.bestValue : undefined
}

/** Takes the verdicts of the parts in order, up to the first that is not a success. */
export function mergeParts(verdicts: readonly Verdict[]): Verdict {
  const decisive = verdicts.reduce((kept, verdict) => {
    const [keptValue, value] = [bestValueOf(kept), bestValueOf(verdict)]
    const isWorse = keptValue !== undefined && (value === undefined || value <= keptValue)
    return verdict.status === 'Success' && isWorse ? kept : verdict
  })
  const measurement = mergeMeasurements(verdicts.map((verdict) => verdict.measurement))
  if (measurement.kind === 'invariant') measurement.bestValue = bestValueOf(decisive)
  const warnings = [...new Set(verdicts.flatMap((verdict) => verdict.warnings ?? []))]
  return { ...decisive, measurement, warnings }
}
