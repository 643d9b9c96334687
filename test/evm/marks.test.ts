import { expect } from 'chai'
import fc from 'fast-check'
import { Chain, NO_BYTES } from '#evm'

const ADDRESSES = ['a1', 'b2', 'c3'].map((byte) => `0x${byte.repeat(20)}`)
const SLOTS = [0n, 1n, 2n, 3n]

const address = fc.constantFrom(...ADDRESSES)
const value = fc.bigInt(0n, 5n)
const step = fc.oneof(
  fc.tuple(fc.constant('balance'), address, value),
  fc.tuple(fc.constant('storage'), address, fc.constantFrom(...SLOTS), value),
  fc.tuple(fc.constantFrom('transaction', 'mark', 'snapshot')),
  fc.tuple(fc.constantFrom('restore', 'rollBack'), fc.nat()),
  fc.tuple(fc.constant('sandbox'), address, value),
)

const read = ({ world }) =>
  ADDRESSES.map((one) => [world.balance(one), ...SLOTS.map((slot) => world.storage(one, slot))])

describe('marks and snapshots', () => {
  it('bring back the state that they saw, in any order', async () => {
    const chain = new Chain()
    const { world } = chain
    const genesis = chain.mark()
    const property = fc.asyncProperty(
      fc.array(step, { maxLength: 60, size: 'max' }),
      async (steps) => {
        genesis.rollBack()
        let model = ADDRESSES.map(() => [0n, ...SLOTS.map(() => 0n)])
        const saved = []
        for (const [kind, ...args] of steps) {
          const index = args[0] % saved.length
          if (kind === 'balance') {
            world.setBalance(...args)
            model[ADDRESSES.indexOf(args[0])][0] = args[1]
          } else if (kind === 'storage') {
            world.setStorage(...args)
            model[ADDRESSES.indexOf(args[0])][Number(args[1]) + 1] = args[2]
          } else if (kind === 'transaction') {
            const [caller, target] = ADDRESSES
            await chain.transact({ caller, target, data: NO_BYTES, gasLimit: 100_000n })
          } else if (kind === 'sandbox') {
            await chain.sandbox(() => world.setBalance(...args, { onRevert: 'keep' }))
          } else if (kind === 'mark' || kind === 'snapshot') {
            const mark = kind === 'mark' ? chain.mark() : world.snapshot()
            saved.push({ mark, model: structuredClone(model) })
          } else if (saved.length > 0) {
            const { mark } = saved[index]
            model = structuredClone(saved[index].model)
            if (kind === 'rollBack' && mark.rollBack) {
              mark.rollBack()
              saved.length = index + 1
            } else mark.restore()
          }
          expect(read(chain)).to.deep.equal(model)
        }
      },
    )
    await fc.assert(property, { seed: 20261229, numRuns: 500 })
  })

  it('refuse a snapshot that a rollback has freed', () => {
    const chain = new Chain()
    const start = chain.mark()
    chain.world.setBalance(ADDRESSES[0], 1n)
    const snapshot = chain.world.snapshot()
    start.rollBack()
    expect(() => snapshot.restore()).to.throw('taken in a call that has been undone')
  })
})
