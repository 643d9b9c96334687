import { expect } from 'chai'
import fc from 'fast-check'
import { Trail } from '../../packages/cheatcodes/src/state/trail.ts'

const step = fc.record({ target: fc.nat(), copies: fc.boolean(), item: fc.array(fc.nat()) })

describe('Trail', () => {
  it('behaves as an array, and apart from its copies', () => {
    const property = fc.property(fc.array(step, { size: 'medium' }), (steps) => {
      const pairs = [[new Trail(), []]]
      for (const { target, copies, item } of steps) {
        const [trail, array] = pairs[target % pairs.length]
        if (copies) pairs.push([trail.copy(), [...array]])
        else for (const list of [trail, array]) list.push(item)
      }
      for (const [trail, array] of pairs) {
        expect([trail.length, trail.toArray()]).to.deep.equal([array.length, array])
      }
    })
    fc.assert(property, { seed: 1, numRuns: 200 })
  })
})
