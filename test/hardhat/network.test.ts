import { join } from 'node:path'
import { expect } from 'chai'
import { bundled, MOCHA, node } from '../runtime/bundled.ts'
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
