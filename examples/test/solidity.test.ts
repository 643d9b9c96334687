import { expect } from 'chai'
import { compareSuites } from 'cheatvm'
import { describeSolidity } from 'cheatvm/mocha'

await describeSolidity()

describe('the two backends', () => {
  it('agree on every test that both can run', async () => {
    const { tests, differing, needInterceptor } = await compareSuites()
    expect(differing).to.deep.equal([])
    expect([tests.length, needInterceptor.length]).to.deep.equal([5, 1])
  })
})
