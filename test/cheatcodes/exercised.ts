import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { loadConfig } from '#compiler'
import { openProject, runProject } from '#runner'
import { withBuiltInFamilies } from '../../packages/cheatcodes/src/families/index.ts'
import { DispatchTable } from '../../packages/cheatcodes/src/table.ts'

const TESTS = join(import.meta.dirname, '..')
const FORK_TESTS = readdirSync(join(TESTS, 'fork/suite/test')).map(
  (name) => `fork/suite/test/${name}`,
)

/**
 * Families that a suite recorded from forge cannot call, as they are cheatvm's own or need a
 * server, with the files under test/ that call them.
 */
const TESTED_ELSEWHERE = {
  cheats: ['fixtures/gate/src/Gate.sol', '../contracts/examples/Token.t.sol'],
  forks: FORK_TESTS,
  persistence: FORK_TESTS,
  rpc: FORK_TESTS,
}

/** Runs every Solidity suite on this thread, and gives the cheatcodes that were called. */
async function calledBySuites() {
  const called = new Set()
  const { find } = DispatchTable.prototype
  DispatchTable.prototype.find = function (address, selector) {
    const entry = find.call(this, address, selector)
    called.add(entry)
    return entry
  }
  try {
    for (const name of readdirSync(join(TESTS, 'suites'))) {
      const overrides = { threads: 1, fuzz: { runs: 1 }, invariant: { runs: 1 } }
      const project = await openProject(
        loadConfig({ root: join(TESTS, 'suites', name), overrides }),
      )
      await runProject(project, { settings: { ignoresSavedFailures: true } })
    }
  } finally {
    DispatchTable.prototype.find = find
  }
  return called
}

function isTestedElsewhere({ family, name }) {
  const files = TESTED_ELSEWHERE[family.name] ?? []
  return files.some((file) => readFileSync(join(TESTS, file), 'utf8').includes(`.${name}(`))
}

export async function uncalledCheatcodes() {
  const called = await calledBySuites()
  return new DispatchTable(withBuiltInFamilies())
    .entries()
    .filter((entry) => !called.has(entry) && !isTestedElsewhere(entry))
    .map(({ family, canonical }) => `${family.name}: ${canonical}`)
}
