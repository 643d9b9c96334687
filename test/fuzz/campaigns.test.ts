import { expect } from 'chai'
import { fixture } from '../cli/fixtures.ts'
import { campaigns } from './campaigns.ts'

describe('a campaign', () => {
  let project
  before(async () => {
    project = await fixture('fuzzing')
  })

  it('has the same figures whether one thread or two take its parts', async () => {
    const alone = await campaigns(project, '--mc Long --fuzz-seed 1 -j 1')
    expect(alone['Long.test_long'].kind.Fuzz.runs).to.equal(50_001)
    expect(await campaigns(project, '--mc Long --fuzz-seed 1 -j 2')).to.deep.equal(alone)
  })

  it('goes on past its runs until a timeout', async () => {
    const results = await campaigns(project, '--mc Timed')
    expect(results['Timed.test_timed'].kind.Fuzz.runs).to.be.above(1)
    expect(results['Timed.invariant_timed'].kind.Invariant.runs).to.be.above(1)
  })

  it('shows its calls and reverts, and warns if every call reverted', async () => {
    const { stdout, code } = await project.run('test --mc Walled')
    expect(stdout).to.include('[PASS] invariant_stands() (runs: 4, calls: 80, reverts: 80)')
    expect(stdout).to.include('| Wall     | climb    | 80    | 80      | 0        |')
    expect(stdout).to.include('Warning: Every call of the campaign reverted')
    expect(code).to.equal(0)
  })
})
