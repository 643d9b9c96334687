import { expect } from 'chai'
import { Chain, fromHex, News, NO_BYTES } from '#evm'
import { CONTRACTS, op, push, SENDER } from './programs.ts'

const [TARGET] = CONTRACTS
const COMPARISON = `${op(0x10, push(1n), '36')}50`

function tracer(code) {
  const chain = new Chain()
  chain.world.setCode(TARGET, fromHex(`0x${code}`))
  const { feedback } = chain
  feedback.start([])
  const trace = (context, data = NO_BYTES) => {
    feedback.beginTrace(context)
    const result = chain.transact({ caller: SENDER, target: TARGET, data, gasLimit: 10n ** 8n })
    expect(result.status).to.equal('success')
    return feedback.endTrace()
  }
  return { feedback, trace }
}

describe('the probes of a campaign', () => {
  it('are one for each place, turn of a loop and context', () => {
    // It counts down from three, and then compares once more.
    const { feedback, trace } = tracer(`60035b600190038060025750${COMPARISON}`)
    const probes = (context) => {
      trace(context)
      const seen = feedback.comparisons()
      return Array.from({ length: seen.count }, (_, at) => [seen.site(at), seen.probe(at)])
    }
    const first = probes(0)
    const both = [...first, ...probes(1)]
    expect(first).to.have.length(4)
    expect(new Set(both.map(([site]) => site)).size).to.equal(4)
    expect(new Set(both.map(([, probe]) => probe)).size).to.equal(8)
    expect(probes(0)).to.deep.equal(first)
  })

  it('are forgotten by the next campaign', () => {
    const { feedback, trace } = tracer(COMPARISON)
    const news = [trace(0), trace(0)]
    feedback.start([])
    expect([...news, trace(0)].map((bits) => bits & News.probe)).to.deep.equal([1, 0, 1])
  })

  it('still show a new outcome when there are more places than room', () => {
    const { trace } = tracer(COMPARISON.repeat(70_000))
    trace(0)
    expect(trace(0)).to.equal(0)
    expect(trace(0, new Uint8Array(2)) & News.outcome).to.equal(News.outcome)
  })
})
