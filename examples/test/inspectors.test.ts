import { expect } from 'chai'
import { createRuntime } from 'cheatvm'
import { describeSolidity } from 'cheatvm/mocha'
import { reentrancy } from '../extensions/reentrancy.ts'
import { tokenFlows } from '../extensions/token-flows.ts'

const root = new URL('../bank', import.meta.url)

describe('inspectors', () => {
  it('catch the robbery of the bank', async () => {
    const runtime = await createRuntime({ root, inspectors: [reentrancy] })
    const bank = await runtime.deploy('Bank')
    const robber = await runtime.deploy('Robber')
    await bank.deposit({ value: 100n })

    const failure = await robber.rob(bank, { value: 100n }).catch((error) => error)
    expect(failure.message).to.include('Bank writes to storage after it was re-entered')
    expect(failure.stack).to.match(/at Bank.withdraw .*Bank.sol:24:/)
  })

  it('add up the transfers that stand', async () => {
    const runtime = await createRuntime({ root, inspectors: [tokenFlows] })
    const [alice, bob] = runtime.accounts
    await runtime.cheats.label(alice, 'alice')
    await runtime.cheats.label(bob, 'bob')
    const bank = await runtime.deploy('Bank')
    await bank.deposit({ value: 100n })
    for (const amount of [30n, 500n, 12n]) await bank.transfer(bob, amount).catch(() => {})

    expect(runtime.takeFindings().tokenFlows).to.deep.equal([
      { token: 'Bank', from: `0x${'0'.repeat(40)}`, to: 'alice', amount: 100n },
      { token: 'Bank', from: 'alice', to: 'bob', amount: 42n },
    ])
  })
})

await describeSolidity({ root })
