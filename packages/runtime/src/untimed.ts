interface Runnable {
  /** Node destroys it when the test or hook ends. */
  timer?: { _destroyed?: boolean }
  timeout(milliseconds?: number): number
}

interface Suite {
  parent: Suite
  suites: Suite[]
  /** `runnable` gives the latest test or hook that ran in the suite. */
  ctx: { runnable(): Runnable | undefined }
}

type Describe = (title: string, body: () => void) => Suite | undefined

/** mocha has no name for its root suite, but a new suite knows its parent. */
export function rootSuite(): Suite | undefined {
  const { before, describe, suiteSetup, suite } = globalThis as Record<string, unknown>
  const declare = (before ? describe : suiteSetup && suite) as Describe | undefined
  const root = declare?.('', () => {})?.parent
  root?.suites.pop()
  return root
}

function isRunning(runnable: Runnable | undefined): boolean {
  return runnable?.timer?._destroyed === false
}

function latestIn(suite: Suite | undefined): (Runnable | undefined)[] {
  const suites = suite ? [suite] : []
  for (const { suites: inner } of suites) suites.push(...inner)
  return suites.map(({ ctx }) => ctx.runnable())
}

/** Stops the clock of the running mocha test or hook, whose two seconds a compiler would use up. */
export async function untimed<Result>(work: () => Promise<Result>): Promise<Result> {
  // mocha starts the clock once the test has returned its promise.
  await Promise.resolve()
  const runnable = latestIn(rootSuite()).find(isRunning)
  const limit = runnable?.timeout()
  if (!runnable || !limit) return work()
  const start = Date.now()
  runnable.timeout(0)
  try {
    return await work()
  } finally {
    if (isRunning(runnable)) runnable.timeout(limit + Date.now() - start)
  }
}
