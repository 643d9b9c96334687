import { expect } from 'chai'
import { createRuntime } from '#api'
import { project } from '../compiler/project.ts'
import { rejection } from '../runtime/hosts.ts'
import { startAnvil } from './node.ts'

describe("a fork's chain id", () => {
  let anvil
  before(async () => {
    anvil = await startAnvil([])
  })
  after(() => anvil?.stop())

  async function p256Price(chainId, settings = '') {
    await anvil.request('anvil_setChainId', chainId)
    const { root } = project({ 'foundry.toml': `[profile.default]\n${settings}` })
    const runtime = await createRuntime({ root, fork: anvil.url })
    return (await runtime.send({ to: `0x${'100'.padStart(40, '0')}` })).gasUsed - 21_000n
  }

  it("turns on the OP Stack's prices, unless a setting names the network", async () => {
    expect(await p256Price(8453)).to.equal(3450n)
    expect(await p256Price(8453, 'network = "ethereum"')).to.equal(6900n)
    expect(await p256Price(1234, 'chain_id = 10')).to.equal(6900n)
    expect(await p256Price(1234, 'optimism = true')).to.equal(3450n)
  })

  it("stops a run that would need Tempo's rules", async () => {
    expect((await rejection(p256Price(4217))).message).to.include("chain 4217 has Tempo's rules")
  })
})
