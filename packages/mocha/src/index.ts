import { fileURLToPath } from 'node:url'
import {
  loadConfig,
  openProject,
  printableLines,
  type RunSettings,
} from '../../runner/src/index.ts'
import { mochaGlobals } from './globals.ts'
import { expectDeclarations } from './guard.ts'
import { TestDriver } from './test-driver.ts'
import { reportToMocha } from './verdict.ts'

export interface SolidityOptions extends RunSettings {
  /** The Foundry project. By default, the nearest folder with a foundry.toml. */
  root?: string | URL
  /** The profile of foundry.toml, in place of `FOUNDRY_PROFILE`. */
  profile?: string
  /** A regular expression for the signatures of the tests to run. */
  matchTest?: string
  noMatchTest?: string
  /** A regular expression for the names of the contracts to run. */
  matchContract?: string
  noMatchContract?: string
  /** A glob for the source files to run. */
  matchPath?: string
  noMatchPath?: string
  fuzzRuns?: number
  fuzzSeed?: bigint
  /** From 2 on, each test's logs are printed. */
  verbosity?: number
}

/**
 * Makes each test contract of a Foundry project a `describe`, and each test an `it`. Await it at
 * the top level of a test file.
 *
 * @example
 * await describeSolidity({ root: new URL('..', import.meta.url) })
 */
export async function describeSolidity(options: SolidityOptions = {}): Promise<void> {
  const { root, profile, engine, backend, fuzzRuns, fuzzSeed, ...overrides } = options
  const mocha = mochaGlobals()
  const markDeclared = expectDeclarations(mocha)
  const config = loadConfig({
    root: root instanceof URL ? fileURLToPath(root) : root,
    profile,
    overrides: { ...overrides, fuzz: { runs: fuzzRuns, seed: fuzzSeed } },
  })
  for (const warning of config.warnings) console.warn(`Warning: ${printableLines(warning)}`)
  const project = await openProject(config)
  const driver = new TestDriver(project, { engine, backend })
  await driver.load()

  markDeclared()
  for (const suite of project.suites) {
    mocha.describe(suite.contract.id, () => {
      mocha.afterEach(() => driver.abandonRunningTest())
      for (const test of suite.tests) {
        mocha.it(test.signature, async function () {
          reportToMocha(test, await driver.run(suite, test), this)
        })
      }
    })
  }
}
