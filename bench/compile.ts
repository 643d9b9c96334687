// Times builds of a copy of a project beside `forge build`, which makes one solc-js call on all its sources.
// node --import=tsx bench/compile.ts FOUNDRY_PROJECT [COMPILER]
// COMPILER is a program for forge to use in place of our solc-js driver, which is faster than solc-js's own.

import { appendFileSync, cpSync, mkdtempSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { globSync } from 'tinyglobby'
import { compilerFlags, foundryBinary } from './forge.ts'
import { CHEATVM, median, time } from './measure.ts'

const EDITED_FILES = 7

const [project, compiler] = process.argv.slice(2)
if (!project) throw new Error('name the folder of a Foundry project')
const cwd = mkdtempSync(join(tmpdir(), 'cheatvm-bench-'))
cpSync(project, cwd, { recursive: true })

const build = (...flags: string[]): Promise<number> =>
  time({ program: process.execPath, args: [CHEATVM, 'build', ...flags], cwd })

for (const folder of ['cache', 'out']) rmSync(join(cwd, folder), { recursive: true, force: true })
const forgeFlags = compiler ? ['--offline', '--use', resolve(compiler)] : compilerFlags(cwd)
const baseline = await time({
  program: foundryBinary('forge'),
  args: ['build', ...forgeFlags],
  cwd,
})
const cold = await build('--force')

const bySize = globSync('**/*.t.sol', {
  cwd,
  absolute: true,
  ignore: ['lib', 'node_modules', 'out'],
}).sort((left, right) => statSync(left).size - statSync(right).size)
const rebuilds: number[] = []
for (let step = 0; step < EDITED_FILES; step++) {
  const file = bySize[Math.round((step * (bySize.length - 1)) / (EDITED_FILES - 1))] as string
  appendFileSync(file, `\n// Edit ${step}\n`)
  rebuilds.push(await build())
}
rmSync(cwd, { recursive: true })

const row = (seconds: number): object => ({
  seconds: Number(seconds.toFixed(1)),
  ratio: Number((seconds / baseline).toFixed(2)),
})
console.table({
  'forge build': row(baseline),
  'cold build': row(cold),
  'after editing a test file, median': row(median(rebuilds)),
  'after editing a test file, slowest': row(Math.max(...rebuilds)),
})
