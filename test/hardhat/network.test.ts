import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { expect } from 'chai'
import { REPOSITORY } from '../cli/cheatvm.ts'
import { root } from '../runtime/hosts.ts'

// The entry installs the matchers into chai, so its tests have a process of their own.
it('runs tests that were written for Hardhat', () => {
  const program = join(REPOSITORY, 'node_modules/mocha/lib/cli/cli.js')
  const spec = join(import.meta.dirname, '*.spec.ts')
  const args = ['--import=tsx', program, '--no-config', '--timeout=0', '--reporter=json', spec]
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' })
  expect(stderr).to.equal('')
  const { failures, passes } = JSON.parse(stdout)
  expect(failures.map(({ title, err }) => `${title}: ${err.message}`)).to.deep.equal([
    'does not hold: missing await: nothing waited for this failure: expected the transaction to revert, but it succeeded',
  ])
  expect(passes).to.have.length.above(10)
})
