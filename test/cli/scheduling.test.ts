import { cachedDataVersionTag } from 'node:v8'
import { expect } from 'chai'
import { JobBoard } from '../../packages/runner/src/schedule/board.ts'
import { longestFirst } from '../../packages/runner/src/schedule/plan.ts'
import { readHistory } from '../../packages/runner/src/schedule/timings.ts'
import { workersWanted } from '../../packages/runner/src/workers/sizing.ts'
import { isShortRun, setThrift } from '../../packages/runner/src/workers/thrift.ts'
import { project } from '../compiler/project.ts'

const jobOf = (estimate, kind = 'unit') => ({ estimate, tests: [{ kind }] })
const planOf = (...suites) =>
  suites.map((jobs, suite) => ({ suite, jobs: jobs.map((job) => (job.tests ? job : jobOf(job))) }))
const amount = (jobs, milliseconds) => ({ jobs, milliseconds })

describe('scheduling', () => {
  it('puts the longest suites first', () => {
    const order = longestFirst(planOf([1, 1], [9], [2, 3])).map(({ suite }) => suite)
    expect(order).to.deep.equal([1, 2, 0])
  })

  it('takes nothing from a history of the wrong form', () => {
    for (const text of ['null', '{"timings":"ab","workers":0.5}', '{"workers":{"toString":1}}']) {
      const history = readHistory(project({ 'cache/cheatvm/timings-2.json': text }).config())
      expect(history).to.deep.equal({ timings: new Map(), workers: 0 })
    }
  })

  it('starts no worker for a small run or a single job', () => {
    expect(workersWanted(amount(50, 150), amount(50, 150), 0)).to.equal(0)
    expect(workersWanted(amount(1, 9000), amount(1, 9000), 0)).to.equal(0)
  })

  it('starts workers for a large run, and for one that falls behind its estimate', () => {
    expect(workersWanted(amount(50, 900), amount(50, 900), 0)).to.equal(4)
    expect(workersWanted(amount(3, 3), amount(2, 2), 50)).to.equal(0)
    expect(workersWanted(amount(3, 3), amount(2, 2), 500)).to.equal(2)
  })

  it('makes V8 thrifty only for a short run, and leaves code caches usable afterwards', () => {
    const planWith = (job) => [{ jobs: [{ calls: 256 }, job] }]
    expect(isShortRun(planWith({ calls: 200_000 }), 2)).to.equal(true)
    expect(isShortRun(planWith({ calls: 400_000 }), 2)).to.equal(false)
    expect(isShortRun(planWith({ calls: 256, timeout: 60 }), 2)).to.equal(false)

    const usual = cachedDataVersionTag()
    setThrift(true)
    const thrifty = cachedDataVersionTag()
    setThrift(false)
    expect(thrifty).not.to.equal(usual)
    expect(cachedDataVersionTag()).to.equal(usual)
  })

  it('leaves short invariant campaigns to one thread, until the others have nothing else', async () => {
    const campaign = (estimate) => [jobOf(estimate, 'invariant')]
    const plan = planOf(
      campaign(900),
      campaign(90),
      campaign(80),
      [70],
      campaign(60),
      [50],
      campaign(40),
    )
    const main = new JobBoard(plan)
    const worker = new JobBoard(plan, main.memory)
    const taken = []
    for (const board of [worker, main, worker, main, worker, worker, main])
      taken.push((await board.claimSuite()).index)
    expect(taken).to.deep.equal([0, 1, 3, 2, 5, 4, 6])
    expect([await main.claimSuite(), await worker.claimSuite()]).to.deep.equal([
      undefined,
      undefined,
    ])
  })

  it('lets a thread join only a suite that is worth setting up again', async () => {
    const plan = planOf([500, 500], [50, 50], [20, 20])
    const main = new JobBoard(plan)
    const worker = new JobBoard(plan, main.memory)
    for (const [index, setUpMilliseconds] of [undefined, 200, 5].entries()) {
      expect(await main.claimSuite()).to.deep.equal({ index, isFirst: true })
      main.share(index, setUpMilliseconds)
    }
    expect(await worker.claimSuite()).to.deep.equal({ index: 2, isFirst: false })
    expect([main.claimJob(2), worker.claimJob(2)]).to.deep.equal([0, 1])
    expect(await worker.claimSuite()).to.equal(undefined)
  })
})
