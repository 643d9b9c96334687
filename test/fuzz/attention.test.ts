import { expect } from 'chai'
import { News } from '#evm'
import { Attention } from '../../packages/fuzz/src/guidance/attention.ts'

function attentionFor(runs, hasState = false) {
  const switches = []
  const feedback = { setRecording: (isOn) => switches.push(isOn) }
  return { attention: new Attention(feedback, { runs, hasState }), switches }
}

function runsInVain(attention) {
  let runs = 0
  for (; attention.isHopeful; runs++) {
    attention.spend(1)
    attention.note(0, true)
  }
  return runs
}

describe('the attention of guidance', () => {
  it('spends a fifth of a campaign in vain, and at least 48 runs', () => {
    const spent = [100, 1000, 5000].map((runs) => runsInVain(attentionFor(runs).attention))
    expect(spent).to.deep.equal([48, 200, 1000])
  })

  it('starts over at a new branch, but not at another turn of a loop', () => {
    const { attention, switches } = attentionFor(1000)
    runsInVain(attention)
    attention.note(News.probe | News.outcome | News.closer, false)
    expect(attention.isHopeful).to.equal(false)
    attention.note(News.outcome | News.site, false)
    expect(runsInVain(attention)).to.equal(200)
    expect(switches).to.deep.equal([])
  })

  it('watches sequences for longer than single calls', () => {
    const watched = [false, true].map((hasState) => {
      const { attention } = attentionFor(32_000, hasState)
      let runs = 0
      for (; attention.isAlert; runs++) attention.note(0, false)
      return runs
    })
    expect(watched).to.deep.equal([2024, 8192])
  })
})
