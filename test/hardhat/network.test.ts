import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { bundled, entryUrl, MOCHA, node } from '../runtime/bundled.ts'
import { root } from '../runtime/hosts.ts'

// The entry installs the matchers into chai, so its tests have a process of their own.
it('runs tests that were written for Hardhat', async () => {
  const specs = join(await bundled([join(import.meta.dirname, '*.spec.ts')]), '*.spec.mjs')
  const { stdout, stderr } = node(root, MOCHA, '--no-config', '-t', '0', '-R', 'json', specs)
  expect(stderr).to.equal('')
  const { failures, passes } = JSON.parse(stdout)
  expect(failures.map(({ title, err }) => `${title}: ${err.message}`)).to.deep.equal([
    'does not hold: missing await: nothing waited for this failure: expected the transaction to revert, but it succeeded',
    'goes on from an awaited link: missing await: nothing waited for this failure: expected the transaction to revert, but it succeeded',
  ])
  expect(passes).to.have.length.above(10)
})

it('ships no large module that tsx would rewrite, as it does any with an import()', async () => {
  const folder = new URL('../../', await entryUrl('cheatvm/hardhat'))
  const large = readdirSync(folder)
    .filter((name) => name.endsWith('.js'))
    .map((name) => readFileSync(new URL(name, folder), 'utf8'))
    .filter((text) => text.length > 100_000)
  expect(large).not.to.have.length(0)
  expect(large.flatMap((text) => text.match(/.*[^.\w]import\(.*/g) ?? [])).to.deep.equal([])
})
