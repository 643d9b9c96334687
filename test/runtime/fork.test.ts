import { createRuntime } from '#api'
import { root } from './hosts.ts'
import { ownChai } from './own-chai.ts'
import { serve } from './serve.ts'

const { expect } = await ownChai()

const STRANGER = '0x000000000000000000000000000000000000bEEF'

describe('a runtime that forks another', () => {
  let server
  let runtime
  let token
  let reset
  before(async () => {
    const remote = await createRuntime({ root })
    const original = await remote.deploy('Token', [10n])
    await remote.cheats.etch(remote.accounts[1], `0xef0100${original.target.slice(2)}`)
    await original.transfer(STRANGER, 3n)
    server = await serve(remote.provider)
    const url = `http://127.0.0.1:${server.address().port}`
    runtime = await createRuntime({ root, fork: { url, caches: false } })
    token = original.connect(await runtime.getSigner())
    reset = runtime.fixture(() => undefined)
  })
  beforeEach(() => reset())
  after(() => server.close().closeAllConnections())

  it('mines on top of it, and knows what was there before a transaction', async () => {
    for (let round = 0; round < 2; round++) {
      await reset()
      const transfer = await token.transfer(STRANGER, 2n)
      expect(transfer.blockNumber).to.equal(4)
      await expect(transfer).to.changeTokenBalance(token, STRANGER, 2n)
      expect(await token.balanceOf(STRANGER)).to.equal(5n)
    }
  })

  it('deploys, pranks and estimates', async () => {
    await runtime.cheats.prank(STRANGER)
    expect(await (await runtime.deploy('Linked')).answer()).to.equal(42n)
    expect(await token.mint.estimateGas(runtime.accounts[2], 1n)).to.be.above(40_000)
  })

  it('frees its accounts of the code that they have there', async () => {
    const payment = token.runner.sendTransaction({ to: runtime.accounts[1], value: 1n })
    await expect(payment).to.changeEtherBalance(runtime.accounts[1], 1n)
  })
})
