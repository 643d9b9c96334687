import { expect } from 'chai'
import { cheatvm, REPOSITORY, testsIn } from '../cli/cheatvm.ts'

describe('the example suite in contracts/', () => {
  it('passes', async () => {
    const run = await cheatvm(['test', '--root', 'contracts', '--json'], { cwd: REPOSITORY })
    const statuses = [...testsIn(run).values()].map(({ status }) => status)
    expect(statuses).to.deep.equal(Array(10).fill('Success'))
    expect(run.code).to.equal(0)
  })
})
