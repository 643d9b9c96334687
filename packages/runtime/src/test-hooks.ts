// Only a test framework knows where one test ends and the next begins.

import { inspect } from 'node:util'
import { takeLooseEnds, verifyTest } from './loose-ends.ts'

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
export function hookIntoMocha(): boolean {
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

/** The others take hooks only while a test file loads. */
export function hookIntoTests(): void {
  if (hookIntoMocha()) return
  // A hook of node:test would make a plain script print a test report.
  const { moduleLoadList = [] } = process as { moduleLoadList?: string[] }
  const nodeTest =
    moduleLoadList.includes('NativeModule test') && process.getBuiltinModule('node:test')
  const frameworks = [Reflect.get(globalThis, '__vitest_index__'), globalThis, nodeTest]
  frameworks.find((framework) => framework?.afterEach)?.afterEach(verifyTest)
}
