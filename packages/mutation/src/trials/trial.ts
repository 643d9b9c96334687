// Tries one mutant against tests of one suite. A failure counts as a kill only if it happens twice,
// the same input passes without the mutant, and the gas of the switches cannot be the cause.

import { rmSync } from 'node:fs'
import type { Suite, Test } from '#runner'
import type { Switch } from '../builds/switches.ts'
import type { Bench, Run } from './bench.ts'
import { type Conditions, Observations } from './probe.ts'
import { roomyGasLimit } from './survey.ts'

export interface PlannedTest {
  test: Test
  /** The most that one of its transactions uses without a mutant. */
  usualGas: number
}

export interface Trial {
  suite: Suite
  tests: PlannedTest[]
  /** Undefined on a build of the mutant's own. */
  on: Switch | undefined
  /** The usual gas of the suite's deployment and `setUp`, if they reach the switch. */
  setUpGas: number | undefined
  /** Whether tests get all their gas, and not just a multiple of the usual. */
  isUnbounded: boolean
  /** By `Date.now()`. */
  deadline: number | undefined
}

export type Ending =
  /** These settle the mutant. */
  | 'killed'
  | 'endless'
  | 'overdue'
  /** A call ran into the timeout, which it might not without the switches. */
  | 'stalled'
  /** Only a trial with all its gas can tell. */
  | 'bounded'
  /** Only a build of the mutant's own can tell. */
  | 'gasDependent'
  /** Something was thrown, or the test failed only once. */
  | 'unclear'
  /** The test fails without the mutant too. */
  | 'unsound'

export interface Finding {
  planned: PlannedTest
  ending: Ending
  reason: string
}

export interface Benches {
  mutated: Bench
  /** The same one, if the mutant has a switch. */
  unmutated: Bench
  /** Where both save failures. */
  folder: string
  /** The most that the project lets a transaction use. */
  allowedGas: number
}

function boundOf(usualGas: number): number {
  return 10 * usualGas + 1_000_000
}

function hasFailed({ result }: Run): boolean {
  return result.status === 'Failure'
}

/** A shared build has gas to spare. Calls hold some back, so less than the limit may be too much. */
function mayExceedLimit({ allowedGas }: Benches, { on }: Trial, { seen }: Run): boolean {
  return on !== undefined && seen.mostGas > allowedGas * 0.875
}

function gasLimitFor(bench: Bench, { on, isUnbounded }: Trial, usualGas: number): number {
  const wanted = Math.max(boundOf(usualGas), isUnbounded ? bench.plentyOfGas : 0)
  return Math.min(wanted, on ? roomyGasLimit(bench) : bench.gasLimit)
}

async function run(
  bench: Bench,
  trial: Trial,
  { test, usualGas }: PlannedTest,
  options: Pick<Conditions, 'on' | 'isWatched' | 'repeatsFailure'>,
): Promise<Run> {
  const { suite, on, setUpGas, isUnbounded, deadline } = trial
  const conditionsFor = (gas: number): Conditions => {
    const gasLimit = gasLimitFor(bench, trial, gas)
    return { ...options, gasLimit, isBounded: !isUnbounded && gasLimit === boundOf(gas), deadline }
  }
  const seen = new Observations()
  if (setUpGas !== undefined && options.on) await bench.open(suite, conditionsFor(setUpGas), seen)
  else
    await bench.open(suite, {
      gasLimit: on ? roomyGasLimit(bench) : Math.min(bench.gasLimit, Number.MAX_SAFE_INTEGER),
    })
  return bench.run(test, conditionsFor(usualGas), seen)
}

/** What it means that a run has not come to a verdict of its own. */
function interruptionOf({ result, seen }: Run): Ending | undefined {
  const { cutShortBy } = seen
  if (cutShortBy)
    return ({ bound: 'bounded', runaways: 'endless', deadline: 'overdue' } as const)[cutShortBy]
  if (result.stack === undefined) return undefined
  return result.reason?.startsWith('TimeoutError') ? 'stalled' : 'unclear'
}

async function endingOf(
  benches: Benches,
  trial: Trial,
  planned: PlannedTest,
  first: Run,
): Promise<Ending> {
  const { mutated, unmutated } = benches
  const { on, isUnbounded } = trial
  const repeatsFailure = first.result.replay?.file !== undefined
  const needsRepeat = !interruptionOf(first) && first.seen.runaways === 0
  const watched = needsRepeat
    ? await run(mutated, trial, planned, { on, isWatched: true, repeatsFailure })
    : first
  const interruption = interruptionOf(watched)
  if (interruption) return interruption
  if (!hasFailed(watched)) return 'unclear'

  const control = await run(unmutated, trial, planned, { repeatsFailure: true })
  if (control.seen.cutShortBy === 'deadline') return 'overdue'
  if (hasFailed(control)) return isUnbounded ? 'unsound' : 'bounded'
  if (watched.seen.runaways > 0) return 'endless'
  // A campaign may excuse a call that runs out of gas.
  if (planned.test.kind === 'invariant' && mayExceedLimit(benches, trial, watched))
    return 'gasDependent'
  return on && watched.seen.dependsOnGas ? 'gasDependent' : 'killed'
}

/** A finding for each test that does not plainly pass, up to the first that makes the others needless. */
export async function runTrial(benches: Benches, trial: Trial): Promise<Finding[]> {
  const { on, isUnbounded } = trial
  const findings: Finding[] = []
  for (const planned of trial.tests) {
    const first = await run(benches.mutated, trial, planned, { on, isWatched: isUnbounded })
    if (!hasFailed(first)) {
      if (mayExceedLimit(benches, trial, first))
        findings.push({ planned, ending: 'gasDependent', reason: 'it may exceed the gas limit' })
      continue
    }
    const ending = await endingOf(benches, trial, planned, first)
    rmSync(benches.folder, { recursive: true, force: true })
    const { signature, reason = 'assertion failed' } = first.result
    const isOfSetUp = signature !== planned.test.signature
    findings.push({ planned, ending, reason: isOfSetUp ? `${signature}: ${reason}` : reason })
    if (['killed', 'endless', 'overdue', 'stalled'].includes(ending)) break
  }
  return findings
}
