import { expect } from 'chai'
import { fixture } from '../cli/fixtures.ts'
import { callsOf, campaigns, resultsOf } from './campaigns.ts'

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

  it('has the same calls and reverts whether one thread or two take its sequences', async () => {
    const figuresOn = async (threads) => {
      const results = await campaigns(project, `--mc Divided --fuzz-seed 1 -j ${threads}`)
      return results['Divided.invariant_divided'].kind.Invariant
    }
    const alone = await figuresOn(1)
    expect(alone).to.include({ runs: 513, calls: 513_000 })
    expect(alone.reverts).to.be.within(1, alone.calls - 1)
    expect(await figuresOn(2)).to.deep.equal(alone)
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

  it('fails on an assertion that forge takes for a revert', async () => {
    const results = await campaigns(project, '--mc Asserting')
    expect(results['Asserting.invariant_worded'].reason).to.equal('books are off: 1 != 0')
    expect(results['Asserting.invariant_flagged'].reason).to.equal('full')
    expect(callsOf(results['Asserting.invariant_worded'])).to.have.length(3)
    expect(results['Asserting.test_afterCaughtRevert'].reason).to.equal('unequal: 1 != 2')
  })

  it('fails when a call succeeds that a handler expects to revert', async () => {
    const { 'Expecting.invariant_guarded': result } = await campaigns(project, '--mc Expecting')
    expect([result.reason, ...callsOf(result)]).to.deep.equal([
      'next call did not revert as expected',
      'pour()',
      'pour()',
    ])
  })

  it('fails when a handler does not get the event or the call that it expects', async () => {
    for (const [EXPECTS_EVENT, reason] of [
      ['1', /^log != expected log/],
      ['0', /^expected call to 0x\w+ with data 0x6e65766572/],
    ]) {
      const run = await project.run('test --json --mc Listening', { env: { EXPECTS_EVENT } })
      expect(resultsOf(run)['Listening.invariant_heard'].reason).to.match(reason)
    }
  })

  it('makes the check that is due after a call that reverts, and replays the failure', async () => {
    const found = await campaigns(project, '--mc Intervals')
    const replayed = resultsOf(await project.run('test --json --mc Intervals'))
    for (const results of [found, replayed]) {
      const failures = Object.values(results).map((result) => [result.reason, ...callsOf(result)])
      expect(failures).to.deep.equal(Array(2).fill(['two', 'pour()', 'pour()']))
    }
  })

  it('fails if it has checked nothing', async () => {
    const results = await campaigns(project, '--mc Idle')
    const causes = {
      test_noRuns: 'fuzz.runs is 0',
      test_rejected: '`vm.assume` rejected every input',
      invariant_noRuns: 'invariant.runs is 0',
      invariant_noDepth: 'invariant.depth is 0',
      invariant_noTime: 'invariant.timeout is 0',
      invariant_rejected: '`vm.assume` rejected every input',
    }
    for (const [name, cause] of Object.entries(causes)) {
      expect(results[`Idle.${name}`].status).to.equal('Failure')
      expect(results[`Idle.${name}`].reason).to.include(`nothing was checked, as ${cause}.`)
    }
  })
})
