// cheatvm 0.1.0 wrote the fixture's failures, snapshots and state.json. Do not write them anew.

import { expect } from 'chai'
import { fixture, shown } from './fixtures.ts'

describe('files of the first release', () => {
  let project
  before(async () => {
    project = await fixture('stored-formats')
  })

  it('replay their failures, with delays and random draws', async () => {
    const { stdout, stderr } = await project.run('test --mc Failing --fuzz-seed 9')
    expect(stdout).to.include('[FAIL: full] invariant_low() (runs: 1, calls: 2, reverts: 0)')
    expect(stdout).to.include('vm.warp(vm.getBlockTimestamp() + 20);')
    expect(stdout).to.include('[FAIL: 61805639313464332683850495814266310963197267747043172531')
    expect(stdout + stderr).not.to.include('Warning')
  })

  it('load their state, and pass the checks of both kinds of gas snapshot', async () => {
    const env = { FORGE_SNAPSHOT_CHECK: 'true' }
    const run = await project.run('snapshot --check --nmc Failing', { env })
    expect([run.code, shown(run, 'PASS').length], run.stderr).to.deep.equal([0, 5])
    expect(project.read('dumped.json')).to.equal(project.read('state.json'))
  })
})
