// Only a test framework knows where one test ends and the next begins.

import { inspect } from 'node:util'
import type { TestEnding } from '#project'
import { printFindings } from './findings.ts'
import { endTest, startTest } from './inspectors.ts'
import { takeLooseEnds, verifyTest, watchRejections } from './loose-ends.ts'
import { rootSuite } from './untimed.ts'

interface MochaTest {
  fn(this: unknown): unknown
  /** Whether it takes a `done` callback. */
  async: boolean
  state?: string
  titlePath(): string[]
}

interface MochaSuite {
  file?: string
  suites: MochaSuite[]
  tests: { err?: object; file?: string }[]
  getHooks(kind: string): { err?: object }[]
  afterAll(title: string, hook: () => unknown): void
}

interface MochaContext {
  currentTest: MochaTest
  test: { error(error: unknown): void; parent: MochaSuite }
}

/** What node:test or vitest gives a hook. */
interface OtherContext {
  name?: string
  fullName?: string
  passed?: boolean
  task?: { name: string; suite?: OtherContext['task']; result?: { state: string } }
}

type Register = (hook: (this: MochaContext) => unknown) => void

const HOOK_KINDS = ['beforeAll', 'beforeEach', 'afterEach', 'afterAll']
const verified = new WeakSet<MochaTest>()
const hookedSuites = new WeakSet<object>()
let hooked: Register | undefined
let isInOtherFramework = false

function beginTest(titles: readonly string[]): void {
  startTest({ suite: titles.slice(0, -1).join(' '), name: titles.at(-1) ?? '' })
}

/** Rejects for a loose end, or else for what an inspector has failed the test with. */
async function finishTest(ending: TestEnding): Promise<void> {
  await verifyTest().catch((error) => {
    endTest('failed')
    throw error
  })
  const errors = endTest(ending)
  if (errors.length > 0 && ending === 'passed') throw errors[0]
}

/** A fault that a hook reports comes after mocha has counted the test as passed. */
function verifyWithinTest(this: MochaContext): void {
  const test = this.currentTest
  beginTest(test.titlePath())
  if (test.async || verified.has(test)) return
  verified.add(test)
  const { fn } = test
  test.fn = async function () {
    await fn.call(this)
    if (!test.state) await finishTest('passed')
  }
}

async function verifyAfterTest(this: MochaContext): Promise<void> {
  const test = this.currentTest
  if (test.state !== 'passed') {
    endTest(test.state === 'pending' ? 'skipped' : 'failed')
    return void takeLooseEnds()
  }
  if (verified.has(test)) return
  verified.add(test)
  // A hook that threw would end the whole run.
  await finishTest('passed').catch((error) => this.test.error(error))
}

/** A bigint on an error, as ethers puts there, makes mocha's JSON reporter exit with 0 and no report. */
function makeWritable(error: object = {}): object {
  for (const key of Object.getOwnPropertyNames(error)) {
    const value = Reflect.get(error, key)
    const text = inspect(value, { depth: 8 })
    if (typeof value !== 'string' && /\dn\b/.test(text)) Reflect.set(error, key, text)
  }
  return error
}

function makeErrorsWritable(suite: MochaSuite): void {
  const hooks = HOOK_KINDS.flatMap((kind) => suite.getHooks(kind))
  for (const { err } of [...suite.tests, ...hooks]) makeWritable(err)
  suite.suites.forEach(makeErrorsWritable)
}

function finishRun(this: MochaContext): void {
  const root = this.test.parent
  makeErrorsWritable(root)
  // It comes after the user's own. Under `--parallel`, nobody would read this process's exit code.
  root.afterAll('what the `after` hooks have left', async () => {
    printFindings((root.suites[0] ?? root.tests[0])?.file)
    await verifyTest().catch((error) => Promise.reject(makeWritable(error)))
  })
}

/** mocha takes hooks at any time, and `--parallel` gives each file new ones. */
function addMochaHooks(): boolean {
  const globals = globalThis as unknown as Record<string, Register | undefined>
  const { before, suiteSetup, beforeEach = globals.setup, afterEach = globals.teardown } = globals
  if (!(before ?? suiteSetup) || !beforeEach || !afterEach) return false
  if (afterEach === hooked) return true
  hooked = afterEach
  // Each file gets new functions, but in one process they all add to the same suite.
  const suite = rootSuite() ?? afterEach
  if (!hookedSuites.has(suite)) {
    hookedSuites.add(suite)
    beforeEach(verifyWithinTest)
    afterEach(verifyAfterTest)
    ;(globals.after ?? globals.suiteTeardown)?.(finishRun)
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

/** jest gives a hook no context, and has only the whole title. */
function titlesIn({ task, fullName, name }: OtherContext = {}): string[] {
  if (task) return [...(task.suite?.name ? titlesIn({ task: task.suite }) : []), task.name]
  const title = fullName ?? name ?? Reflect.get(globalThis, 'expect')?.getState?.().currentTestName
  return title?.split(' > ') ?? []
}

function endingIn({ task, passed }: OtherContext = {}): TestEnding {
  if (task?.result?.state === 'skip') return 'skipped'
  return passed === false || task?.result?.state === 'fail' ? 'failed' : 'passed'
}

/** jest would take a parameter for a `done` callback, and vitest for a list of fixtures. */
function withContext(hook: (context?: OtherContext) => unknown): () => unknown {
  return function () {
    // biome-ignore lint/complexity/noArguments: it must declare no parameter
    return hook(arguments[0])
  }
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
  asIfLoading(() => {
    framework?.afterEach(withContext((context) => finishTest(endingIn(context))))
    framework?.beforeEach?.(withContext((context) => beginTest(titlesIn(context))))
    framework?.afterAll?.(() => printFindings())
  })
}
