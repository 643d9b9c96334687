// Only a test framework knows where one test ends and the next begins.

import { inspect } from 'node:util'
import { takeLooseEnds, verifyTest, watchRejections } from './loose-ends.ts'

interface MochaTest {
  fn(this: unknown): unknown
  /** Whether it takes a `done` callback. */
  async: boolean
  state?: string
}

interface MochaSuite {
  suites: MochaSuite[]
  tests: { err?: object }[]
  getHooks(kind: string): { err?: object }[]
}

interface MochaContext {
  currentTest: MochaTest
  test: { error(error: unknown): void; parent: MochaSuite }
}

type Register = (hook: (this: MochaContext) => unknown) => void

const HOOK_KINDS = ['beforeAll', 'beforeEach', 'afterEach', 'afterAll']
const verified = new WeakSet<MochaTest>()
let hooked: Register | undefined
let isInOtherFramework = false

/** A fault that a hook reports comes after mocha has counted the test as passed. */
function verifyWithinTest(this: MochaContext): void {
  const test = this.currentTest
  if (test.async || verified.has(test)) return
  verified.add(test)
  const { fn } = test
  test.fn = async function () {
    await fn.call(this)
    if (!test.state) await verifyTest()
  }
}

async function verifyAfterTest(this: MochaContext): Promise<void> {
  const test = this.currentTest
  if (test.state !== 'passed') return void takeLooseEnds()
  if (verified.has(test)) return
  verified.add(test)
  // A hook that threw would end the whole run.
  await verifyTest().catch((error) => this.test.error(error))
}

/** A bigint on an error, as ethers puts there, makes mocha's JSON reporter exit with 0 and no report. */
function makeErrorsWritable(suite: MochaSuite): void {
  const hooks = HOOK_KINDS.flatMap((kind) => suite.getHooks(kind))
  for (const { err = {} } of [...suite.tests, ...hooks]) {
    for (const key of Object.getOwnPropertyNames(err)) {
      const value = Reflect.get(err, key)
      const text = inspect(value, { depth: 8 })
      if (typeof value !== 'string' && /\dn\b/.test(text)) Reflect.set(err, key, text)
    }
  }
  suite.suites.forEach(makeErrorsWritable)
}

/** mocha takes hooks at any time, and `--parallel` gives each file new ones. */
function addMochaHooks(): boolean {
  const globals = globalThis as unknown as Record<string, Register | undefined>
  const { before, suiteSetup, beforeEach = globals.setup, afterEach = globals.teardown } = globals
  if (!(before ?? suiteSetup) || !beforeEach || !afterEach) return false
  if (afterEach !== hooked) {
    hooked = afterEach
    beforeEach(verifyWithinTest)
    afterEach(verifyAfterTest)
    ;(globals.after ?? globals.suiteTeardown)?.(function () {
      makeErrorsWritable(this.test.parent)
    })
  }
  return true
}

/** Call it whenever a chain is used. Until one is, unhandled rejections are none of our concern. */
export function hookIntoMocha(): void {
  if (addMochaHooks() || isInOtherFramework) watchRejections()
}

/** jest fails a file that adds a hook after its tests have started, so that is hidden from it. */
function asIfLoading(register: () => void): void {
  const key = Object.getOwnPropertySymbols(globalThis).find(
    ({ description }) => description === 'JEST_STATE_SYMBOL',
  )
  const state = key ? Reflect.get(globalThis, key) : {}
  const { hasStarted, currentlyRunningTest } = state
  Object.assign(state, { hasStarted: false, currentlyRunningTest: null })
  try {
    register()
  } catch {
    // jasmine throws at such a late hook. The check at the end of the process remains.
  }
  Object.assign(state, { hasStarted, currentlyRunningTest })
}

/** The others take hooks only while a test file loads. */
export function hookIntoTests(): void {
  if (addMochaHooks()) return
  // A hook of node:test would make a plain script print a test report.
  const { moduleLoadList = [] } = process as { moduleLoadList?: string[] }
  const nodeTest =
    moduleLoadList.includes('NativeModule test') && process.getBuiltinModule('node:test')
  const frameworks = [Reflect.get(globalThis, '__vitest_index__'), globalThis, nodeTest]
  const framework = frameworks.find((candidate) => candidate?.afterEach)
  isInOtherFramework = framework !== undefined
  asIfLoading(() => framework?.afterEach(verifyTest))
}
