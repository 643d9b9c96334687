import { describeChoice, printableLines, provideEntry } from '#project'
import { openProject, type ProjectOptions, readProjectOptions } from '#runner'
import { hookIntoTests } from '#runtime'
import { mochaGlobals } from './globals.ts'
import { expectDeclarations } from './guard.ts'
import { TestDriver } from './test-driver.ts'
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
          // Finding the lines of a failure may need the compiler, and a timeout would hide the reason.
          const liftTimeout = (): void => void this.timeout(0)
          reportToMocha(test, await driver.run(suite, test, liftTimeout), this)
        })
      }
    })
  }
}
