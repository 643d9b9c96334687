// The examples themselves run against the packed package, in test/package.

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { globSync } from 'tinyglobby'
import { generateCustomCheatcodes } from '#cheatcodes'
import { loadExtensions } from '../../packages/project/src/extensions/load.ts'
import { REPOSITORY } from '../cli/cheatvm.ts'

const PAGES = [
  'README.md',
  'docs/writing-cheatcodes.md',
  'docs/precompiles.md',
  'docs/inspectors.md',
]

const read = (path) => readFileSync(join(REPOSITORY, path), 'utf8')
const unindented = (text) => text.replace(/^ +/gm, '')

describe('the examples', () => {
  // The README also shows the test that `init --mocha` writes.
  const sources = globSync(['examples/**/*.{ts,sol}', 'packages/cli/src/scaffold/mocha.ts'], {
    cwd: REPOSITORY,
  })
    .map(read)
    .map(unindented)

  for (const page of PAGES) {
    it(`hold every code sample of ${page}`, () => {
      const samples = [...read(page).matchAll(/^```(?:ts|solidity)\n(.*?)^```/gms)].map(
        ([, code]) => code,
      )
      expect(samples).to.have.length.above(1)
      const strays = samples.filter(
        (code) => !sources.some((text) => text.includes(unindented(code))),
      )
      expect(strays).to.deep.equal([])
    })
  }

  it('have the interface that `cheatvm generate` writes', async () => {
    for (const project of ['examples', 'examples/bank']) {
      const { cheatcodes, precompiles } = await loadExtensions(join(REPOSITORY, project))
      expect(read(`${project}/test/Cheatcodes.sol`)).to.equal(
        generateCustomCheatcodes(cheatcodes, 'cheatvm generate', precompiles),
      )
    }
  })
})
