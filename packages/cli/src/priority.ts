// V8 optimises on four threads whatever the number of cores. On two, they would keep the thread of a
// single test waiting for a tenth of its time. Only Linux gives a thread a priority of its own.

import { readdirSync } from 'node:fs'
import { availableParallelism, getPriority, setPriority } from 'node:os'

const NICENESS = 6
const LOWEST_PRIORITY = 19

/** A sandbox may forbid either step, which costs only time. */
function attempt<Result>(step: () => Result): Result | undefined {
  try {
    return step()
  } catch {
    return undefined
  }
}

/** Those that are there before any worker has started. */
const threads = attempt(() => readdirSync('/proc/self/task').map(Number)) ?? []

/** Puts tests ahead of V8's threads, if that leaves those a core. Otherwise they would fall behind. */
export function favourTests(testThreads: number): void {
  // Under the /proc of another PID namespace, those numbers would name other processes.
  if (!threads.includes(process.pid) || testThreads >= availableParallelism()) return
  const priority = Math.min(getPriority() + NICENESS, LOWEST_PRIORITY)
  for (const thread of threads) {
    if (thread !== process.pid) attempt(() => setPriority(thread, priority))
  }
}
