// Each folder of test/suites is a Foundry project, and its expected.tsv holds forge's results.
import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { cheatvm } from '../cli/cheatvm.ts'
import { uncalledCheatcodes } from './exercised.ts'
import { differences, readTable, TABLES, tableOf } from './expected.ts'

const SUITES = join(import.meta.dirname, '../suites')

describe("Solidity suites against forge's results", () => {
  for (const name of readdirSync(SUITES)) {
    const root = join(SUITES, name)
    for (const [table, flags] of Object.entries(TABLES)) {
      if (!existsSync(join(root, table))) continue
      for (const engine of ['wasm', 'reference']) {
        it(`${[name, ...flags].join(' ')} on the ${engine} engine`, async () => {
          // A saved failure would be tried first, and found again without the fuzzer.
          for (const saved of ['fuzz', 'invariant']) {
            rmSync(join(root, 'cache', saved), { recursive: true, force: true })
          }
          const expected = readTable(join(root, table))
          const run = await cheatvm(['test', '--json', '--engine', engine, ...flags], { cwd: root })
          expect(differences(expected, tableOf(run)).join('\n')).to.equal('')
          const hasFailure = [...expected.values()].some(({ status }) => status === 'Failure')
          expect(run.code, run.stderr).to.equal(hasFailure ? 1 : 0)
        })
      }
    }
  }
})

describe('a failure under dynamic test linking', () => {
  it('names the line as it was written', async () => {
    const { stdout } = await cheatvm(['test', '--mt', 'test_reverts'], {
      cwd: join(SUITES, 'linking'),
    })
    expect(stdout).to.include('at LinkingTest.test_reverts (test/Linking.t.sol:92)')
  })
})

// In this file, since two files run at once and the suites write to their folders.
describe('every built-in cheatcode', () => {
  it('is called by a test', async () => {
    expect((await uncalledCheatcodes()).join('\n')).to.equal('')
  })
})
