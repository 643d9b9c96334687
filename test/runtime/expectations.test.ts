import { BrowserProvider } from 'ethers'
import { createWalletClient, custom, publicActions } from 'viem'
import { foundry } from 'viem/chains'
import { createRuntime } from '#api'
import { calldata, deployOn, HOSTS, rejection, root, VM } from './hosts.ts'
import { ownChai } from './own-chai.ts'

const { expect } = await ownChai()

const STRANGER = '0x000000000000000000000000000000000000bEEF'

for (const { title, start } of HOSTS.filter(({ backend }) => backend === 'interceptor')) {
  describe(`expectations from TypeScript: ${title}`, () => {
    let host
    let probe
    const cheat = (...call) => host.send({ to: VM, data: calldata(...call) })
    const expectCall = () => cheat('expectCall(address,bytes)', STRANGER, '0x')
    async function expectUnmet(sending, message) {
      const error = await rejection(sending)
      expect(error.name).to.equal('UnmetExpectation')
      expect(error.message).to.include(message)
      expect(await probe.use('count')).to.equal(0n)
      expect((await probe.send('failSilently')).status).to.equal('revert')
    }
    before(async () => {
      host = await start()
      probe = await deployOn(host, 'runtime', 'Probe')
    })

    it('rejects for a call that does not revert, or reverts in another way', async () => {
      await cheat('expectRevert()')
      await expectUnmet(probe.send('record'), 'next call did not revert as expected')
      await cheat('expectRevert(bytes4)', '0x12345678')
      await expectUnmet(probe.send('divide', 0), 'Error != expected error')
    })

    it('rejects for a missing call, whatever else happens', async () => {
      await expectCall()
      await expectUnmet(probe.send('record'), 'but was called 0 times')
      await expectCall()
      await expectUnmet(probe.send('divide', 0), '0 times. The call failed: panic: division')
      await expectCall()
      await expectUnmet(host.send({ data: '0x00' }), 'but was called 0 times')
      await expectCall()
      await cheat('expectRevert()')
      await expectUnmet(probe.send('failSilently'), 'but was called 0 times')
    })

    it('rejects for a missing log or creation', async () => {
      await cheat('expectEmit()')
      await expectUnmet(probe.send('failSilently'), 'expected an emit')
      await cheat('expectCreate(bytes,address)', '0x00', STRANGER)
      await expectUnmet(probe.send('failSilently'), 'expected CREATE call')
    })

    it('counts a call that is made before a revert, and only once', async () => {
      await cheat('expectCall(address,bytes,uint64)', STRANGER, '0x', 1)
      expect((await probe.send('forwardThenRevert', STRANGER, '0x')).reason).to.equal('undone')
      await probe.use('forward', STRANGER, '0x')
    })
  })
}

describe('an unmet expectation', () => {
  let runtime
  let probe
  before(async () => {
    runtime = await createRuntime({ root })
    probe = await runtime.deploy('Probe')
  })

  it('is no revert to ethers or to the matchers', async () => {
    const signer = await new BrowserProvider(runtime.provider).getSigner()
    for (const contract of [probe, probe.connect(signer)]) {
      await runtime.cheats.expectCall(STRANGER, '0x')
      const error = await rejection(expect(contract.divide(0)).to.be.reverted)
      expect(error.message).to.include('unmet expectation')
      expect(error.code).to.not.equal('CALL_EXCEPTION')
    }
  })

  it('is no revert to viem', async () => {
    const [account] = runtime.accounts
    const transport = custom(runtime.provider)
    const client = createWalletClient({ account, chain: foundry, transport }).extend(publicActions)
    const abi = JSON.parse(probe.interface.formatJson())
    await runtime.cheats.expectRevert()
    const error = await rejection(
      client.writeContract({ abi, address: probe.target, functionName: 'record' }),
    )
    expect(error.message).to.include('unmet expectation')
    expect(error.walk(({ name }) => /Revert/.test(name))).to.equal(null)
  })

  it('is no revert when a contract has set it', async () => {
    const data = calldata('expectCall(address,bytes)', STRANGER, '0x')
    const error = await rejection(expect(probe.forward(VM, data)).to.be.reverted)
    expect(error.name).to.equal('UnmetExpectation')
  })

  it('changes no estimate', async () => {
    const estimate = await probe.record.estimateGas()
    await runtime.cheats.expectRevert()
    expect(await probe.record.estimateGas()).to.equal(estimate)
    await probe.failSilently()
  })
})
