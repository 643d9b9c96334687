export interface MochaContext {
  skip(): never
  runnable(): MochaRunnable
}

export interface MochaRunnable {
  timedOut: boolean
  timeout(): number
  timeout(milliseconds: number): unknown
}

export interface MochaSuite {
  root: boolean
  tests: MochaTest[]
  suites: MochaSuite[]
  /** `runnable` gives the latest test or hook that ran in the suite. */
  ctx: { runnable(): unknown }
}

interface MochaTest {
  parent: MochaSuite
}

/** The part of mocha's default interface that is used here. */
export interface MochaGlobals {
  describe(title: string, declare: () => void): void
  it(title: string, run: (this: MochaContext) => void | Promise<void>): MochaTest
  before(hook: () => void): void
  after(name: string, hook: () => void): void
  afterEach(hook: () => void): void
}

/** mocha is never imported, so that the user's own copy is the one that runs. */
export function mochaGlobals(): MochaGlobals {
  const globals = globalThis as unknown as Partial<MochaGlobals>
  if (globals.describe && globals.it && globals.before) return globals as MochaGlobals
  throw new Error("describeSolidity needs mocha's `describe` and `it`. Run this file with mocha.")
}
