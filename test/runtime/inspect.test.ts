import { expect } from 'chai'
import { getBytes, toBeHex } from 'ethers'
import { createRuntime } from '#api'
import { BACKENDS, calldata, ENGINES, rejection, root } from './hosts.ts'

const SSTORE = 0x55

for (const [engine, backend] of ENGINES.flatMap((one) => BACKENDS.map((other) => [one, other]))) {
  describe(`runtime.inspect: ${backend} backend, ${engine} engine`, () => {
    let runtime
    let probe
    beforeEach(async () => {
      runtime = await createRuntime({ root, engine, backend })
      probe = await runtime.deploy('Probe')
    })

    it('sees each event of a transaction once and in order, until it is removed', async () => {
      const seen = []
      const remove = runtime.inspect({
        enter: ({ depth }) => seen.push(`enter ${depth}`),
        exit: ({ depth }, { status }) => seen.push(`exit ${depth} ${status}`),
        log: ({ topics }) => seen.push(`log ${topics.length}`),
        storage: ({ value, newValue }) => seen.push(`storage ${value} ${newValue}`),
        step: ({ opcode }) => opcode === SSTORE && seen.push('SSTORE'),
      })
      await probe.forward(probe, calldata('record()'))
      remove()
      await probe.record()
      expect(seen).to.deep.equal([
        'enter 0',
        'enter 1',
        'storage 0 undefined',
        'SSTORE',
        'storage 0 1',
        'log 1',
        'exit 1 success',
        'exit 0 success',
      ])
    })

    it('answers a call at once, or later', async () => {
      const answer = { status: 'success', output: getBytes(toBeHex(42, 32)) }
      const remove = runtime.inspect({ enter: () => answer })
      expect(await probe.count()).to.equal(42n)
      remove()
      runtime.inspect({ enter: ({ depth }) => depth === 1 && (async () => answer) })
      expect(await probe.forward.staticCall(probe, calldata('count()'))).to.equal(toBeHex(42, 32))
    })

    it('fails the transaction for a hook that throws, is async or answers badly', async () => {
      const cases = [
        [{ log: () => JSON.parse('{') }, 'JSON'],
        [{ exit: async () => {} }, 'the exit hook returned a promise'],
        [{ enter: () => ({ status: 'success', output: '0x' }) }, 'the enter hook must answer with'],
      ]
      for (const [hooks, message] of cases) {
        const remove = runtime.inspect(hooks)
        expect((await rejection(probe.record())).message).to.include(message)
        remove()
      }
      expect(await probe.count()).to.equal(0n)
      expect(() => runtime.inspect({ onCall() {} })).to.throw('inspect needs a hook')
    })
  })
}
