import { expect } from 'chai'
import { Chain, fromHex, toBigInt, toWordHex } from '#evm'
import { RECORDS } from '../../packages/evm/src/state/protocol.ts'
import { CONTRACTS, op, push, SENDER } from './programs.ts'

const [WRITER, HOARDER] = CONTRACTS
const COUNT = 60_000n
const ZERO = push(0n)

/** Runs `body` with each number from the first word of calldata down to one on top of the stack. */
const countDown = (body) => `${op(0x35, ZERO)}5b${body}${push(1n)}900380${push(3n)}5750`

describe("state that outgrows its place in the core's memory", () => {
  let chain
  const etch = (address, code) => chain.world.setCode(address, fromHex(`0x${code}`))
  const send = (target, count) =>
    chain.transact({
      caller: SENDER,
      target,
      data: fromHex(toWordHex(count)),
      gasLimit: 10n ** 11n,
    })
  const sample = () => [1n, 12_345n, COUNT].map((slot) => chain.world.storage(WRITER, slot))

  beforeEach(() => {
    chain = new Chain()
    etch(WRITER, countDown('808055'))
  })

  it('is kept, and goes back and forward again with its marks', async () => {
    const empty = chain.mark()
    expect((await send(WRITER, COUNT)).status).to.equal('success')
    const full = chain.mark()
    empty.restore()
    expect(sample()).to.deep.equal([0n, 0n, 0n])
    full.restore()
    expect(sample()).to.deep.equal([1n, 12_345n, COUNT])
  })

  it('takes no more room for each call that is rolled back to a mark of its own', async () => {
    etch(WRITER, op(0x54, op(0x35, ZERO)))
    const sizes = new Set()
    for (let slot = 0n; slot < 10n; slot++) {
      const mark = chain.mark()
      expect((await send(WRITER, slot)).status).to.equal('success')
      mark.rollBack()
      sizes.add(chain.store.sizeOf(RECORDS))
    }
    expect(sizes.size).to.equal(1)
  })

  it('is undone by a revert', async () => {
    etch(WRITER, countDown('808055') + op(0xfd, ZERO, ZERO))
    chain.world.setStorage(WRITER, 12_345n, 9n)
    expect((await send(WRITER, COUNT)).status).to.equal('revert')
    expect(sample()).to.deep.equal([0n, 9n, 0n])
  })

  it("moves out of the way of a frame's memory, also in the middle of a call", async () => {
    const far = push(8n << 20n)
    // The call's output range grows the memory after its callee has been found.
    const call = op(0xf1, '5a', push(BigInt(WRITER)), ZERO, ZERO, push(32n), far, push(32n))
    const before = op(0x55, push(1n), push(5n)) + op(0x52, ZERO, push(COUNT))
    etch(
      HOARDER,
      before + op(0x52, ZERO, op(0x01, call, op(0x54, push(1n)))) + op(0xf3, ZERO, push(32n)),
    )
    expect(toBigInt((await send(HOARDER, 0n)).output)).to.equal(6n)
    expect(sample()).to.deep.equal([1n, 12_345n, COUNT])
  })
})
