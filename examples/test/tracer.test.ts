import { expect } from 'chai'
import { createRuntime } from 'cheatvm'

describe('a custom tracer', () => {
  it('shows that the vault writes before it pays', async () => {
    const runtime = await createRuntime()
    const vault = await runtime.deploy('Vault')
    await vault.deposit({ value: 100n })
    await runtime.cheats.warp(86_401n)

    const trace: string[] = []
    const remove = runtime.inspect({
      enter({ depth, value }) {
        if (depth > 0) trace.push(`pay ${value}`)
      },
      storage({ value, newValue }) {
        if (newValue !== undefined) trace.push(`write ${value} -> ${newValue}`)
      },
    })
    await vault.withdraw()
    remove()

    expect(trace).to.deep.equal(['write 100 -> 0', 'pay 100'])
  })
})
