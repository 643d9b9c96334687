import { describeChoice, printableLines, provideEntry } from '#project'
import { openProject, type ProjectOptions, readProjectOptions } from '#runner'
import { hookIntoTests } from '#runtime'
import { mochaGlobals } from './globals.ts'
import { expectDeclarations } from './guard.ts'
import { TestDriver } from './test-driver.ts'
import { liftingTimeout } from './timeout.ts'
import { reportToMocha } from './verdict.ts'

provideEntry(() => import('#api'))

export type { ProjectOptions }

/**
 * Makes each test contract of a Foundry project a `describe`, and each test an `it`. Await it at
 * the top level of a test file.
 *
 * @example
 * await describeSolidity({ root: new URL('..', import.meta.url) })
 */
export async function describeSolidity(options: ProjectOptions = {}): Promise<void> {
  const mocha = mochaGlobals()
  const markDeclared = expectDeclarations(mocha)
  const { config, settings } = readProjectOptions(options)
  const project = await openProject(config, {
    onForge: (choice) => console.warn(printableLines(describeChoice(choice))),
    onCompiled(warnings) {
      for (const { text } of warnings) console.warn(printableLines(text))
    },
  })
  const driver = new TestDriver(project, settings)
  await driver.load()

  markDeclared()
  hookIntoTests()
  mocha.after('gas snapshots', () => driver.finish())
  for (const suite of project.suites) {
    mocha.describe(suite.contract.id, () => {
      mocha.afterEach(() => driver.abandonRunningTest())
      for (const test of suite.tests) {
        mocha.it(test.signature, async function () {
          const liftTimeout = liftingTimeout(this.runnable(), test.signature)
          reportToMocha(test, await driver.run(suite, test, liftTimeout), this)
        })
      }
    })
  }
}
