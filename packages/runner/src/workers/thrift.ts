// V8 optimises our JavaScript anew in each thread. While workers hold the cores, that competes with
// the tests, and takes a third of a short run. With less inlining it takes half as long. Each thread
// would also grow its young generation to 32 MB, which makes such a run no faster.

import { setFlagsFromString } from 'node:v8'
import type { Plan } from '../schedule/plan.ts'

const USUAL_FLAGS = '--max-inlined-bytecode-size-cumulative=920 --semi-space-growth-factor=2'
const THRIFTY_FLAGS = '--max-inlined-bytecode-size-cumulative=100 --semi-space-growth-factor=1'

/** With more calls of the EVM than this for each thread, better code pays for itself. */
const MAX_SHORT_RUN_CALLS = 150_000

export function isShortRun(plan: Plan, threads: number): boolean {
  const jobs = plan.flatMap((planned) => planned.jobs)
  if (jobs.some(({ timeout }) => timeout !== undefined)) return false
  return jobs.reduce((total, { calls }) => total + calls, 0) <= MAX_SHORT_RUN_CALLS * threads
}

/**
 * Holds for all threads. V8 refuses a code cache, Node's own too, that was made under other flags,
 * so this must be off while a thread is loading, and when a cache is written.
 */
export function setThrift(isOn: boolean): void {
  setFlagsFromString(isOn ? THRIFTY_FLAGS : USUAL_FLAGS)
}
