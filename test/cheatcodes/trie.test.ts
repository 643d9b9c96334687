import { expect } from 'chai'
import fc from 'fast-check'
import { Trie } from '../../packages/cheatcodes/src/state/trie.ts'

const key = fc.string({ unit: fc.constantFrom('0', '1', 'a'), maxLength: 5 })
const step = fc.record({ target: fc.nat(), action: fc.nat(9), key, value: fc.nat() })

describe('Trie', () => {
  it('behaves as a Map, and apart from its copies', () => {
    const property = fc.property(fc.array(step, { size: 'medium' }), key, (steps, text) => {
      const pairs = [[new Trie(), new Map()]]
      for (const { target, action, key, value } of steps) {
        const [trie, map] = pairs[target % pairs.length]
        if (action === 0) pairs.push([trie.copy(), new Map(map)])
        else if (action === 1) expect([...trie]).to.deep.equal([...map])
        else for (const one of [trie, map]) one.set(key, value)
      }
      for (const [trie, map] of pairs) {
        expect([trie.size, ...trie]).to.deep.equal([map.size, ...map])
        for (const one of [text, ...map.keys()]) expect(trie.get(one)).to.equal(map.get(one))
        const prefixes = [...map.keys()].filter((one) => text.startsWith(one))
        expect(trie.prefixesOf(text)).to.deep.equal(prefixes.sort().reverse())
      }
    })
    fc.assert(property, { seed: 1, numRuns: 200 })
  })

  it('keeps a change to an inner trie from its copies', () => {
    const trie = new Trie()
    trie.open('a').open('b').set('c', 1)
    const copy = trie.copy()
    trie.open('a').open('b').set('c', 2)
    expect([trie, copy].map((one) => one.get('a').get('b').get('c'))).to.deep.equal([2, 1])
  })
})
