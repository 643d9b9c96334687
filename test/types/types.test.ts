import { join } from 'node:path'
import { expect } from 'chai'
import { cheatvm, REPOSITORY, start } from '../cli/cheatvm.ts'
import { bundled, MOCHA, node } from '../runtime/bundled.ts'
import { fixtureRoot } from '../runtime/hosts.ts'

async function expectCompiles(project) {
  const { stdout, code } = await start('npx', ['tsc', '-p', project], { cwd: REPOSITORY }).ended
  expect(stdout).to.equal('')
  expect(code).to.equal(0)
}

describe('the public types', () => {
  it('accept the examples and right uses, and refuse wrong ones', () =>
    expectCompiles('test/types'))
})

describe('the types from `cheatvm generate`', () => {
  const root = fixtureRoot('typed')
  before(async () => {
    const { code, stderr } = await cheatvm(['generate'], { cwd: root })
    expect(code, stderr).to.equal(0)
  })

  it('accept right uses, and refuse wrong ones', () => expectCompiles(root))

  it('say what the runtime really takes and gives', async () => {
    const file = join(await bundled([join(root, 'test/shop.spec.ts')]), 'shop.spec.mjs')
    const { stdout } = node(root, MOCHA, '--no-config', '--timeout=0', file)
    expect(stdout).to.include('5 passing').and.not.include('failing')
  })
})
