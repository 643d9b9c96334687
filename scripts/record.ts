// Rewrites every table of expected results under test/ from a run of forge, and prints what changed.
//
//   npm run record -- [SUITE…]
//
// A row with a note under `differs` is kept. If the note starts with "forge crashes", forge skips the test.

import { rmSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { globSync } from 'tinyglobby'
import { compilerFlags, foundryBinary } from '../bench/forge.ts'
import {
  differences,
  maskedLike,
  readTable,
  TABLES,
  tableOf,
  WITHOUT_SIGNATURES,
  writeTable,
} from '../test/cheatcodes/expected.ts'
import { REPOSITORY, start } from '../test/cli/cheatvm.ts'

async function record(file: string): Promise<void> {
  const root = dirname(file)
  const before = readTable(file)
  const kept = new Map([...before].filter(([, { differs }]) => differs))
  const crashing = [...kept.values()].filter(({ differs }) => differs.startsWith('forge crashes'))
  const skipped = `^(${crashing.map(({ test }) => test.split('(')[0]).join('|')})\\(`
  const flags = ['test', '--json', '-j', '1', '--no-match-test', skipped, ...compilerFlags(root)]
  flags.push('--remappings', `cheatvm/=${join(REPOSITORY, 'contracts')}/`)
  // forge would try a saved failure first, and give it another reason.
  const forgetFailures = (): void => {
    for (const saved of ['fuzz', 'invariant'])
      rmSync(join(root, 'cache', saved), { recursive: true, force: true })
  }
  forgetFailures()
  const run = await start(foundryBinary('forge'), [...flags, ...TABLES[basename(file)]], {
    cwd: root,
    env: WITHOUT_SIGNATURES,
  }).ended
  forgetFailures()

  const theirs = tableOf(run)
  const after = new Map(
    [...theirs].map(([id, row]) => [id, maskedLike(before.get(id) ?? row, row)]),
  )
  for (const [id, row] of kept) {
    const isSame = differences(new Map([[id, row]]), theirs).every((line) => !line.startsWith(id))
    if (isSame) console.log(`${id}: forge agrees with this row, so remove its note`)
    after.set(id, row)
  }
  writeTable(file, [...after.values()])
  console.log(`${relative(REPOSITORY, file)}: ${after.size} rows, ${kept.size} of them kept`)
  for (const line of differences(before, after))
    console.log(`  ${line.replace(/unexpected$/, 'new').replace(/did not run$/, 'gone')}`)
}

const wanted = process.argv.slice(2)
const files = globSync(
  Object.keys(TABLES).map((name) => `test/**/${name}`),
  { cwd: REPOSITORY, absolute: true },
)
  .filter((file) => wanted.length === 0 || wanted.includes(basename(dirname(file))))
  .sort()
if (files.length === 0) throw new Error(`no suite is named ${wanted.join(' or ')}`)
for (const file of files) await record(file)
