import { expect } from 'chai'
import { Chain, fromHex, NO_BYTES } from '#evm'
import { CONTRACTS, op, push, SENDER } from './programs.ts'

const [CONTRACT, OTHER, STRANGER] = CONTRACTS
const CALLS_OTHER = op(0xf1, push(100_000n), push(BigInt(OTHER)), ...Array(5).fill(push(0n)))
const REVERTS = op(0xfd, push(0n), push(0n))

describe('what a transaction has used', () => {
  let chain: Chain
  const etch = (code, address = CONTRACT) => chain.world.setCode(address, fromHex(`0x${code}`))
  const call = () =>
    chain.simulate({ caller: SENDER, target: CONTRACT, data: NO_BYTES, gasLimit: 10n ** 6n })
  async function atEnd(ask) {
    let answer
    chain.testTerms = { ...chain.testTerms, onEnd: () => (answer = ask()) }
    await call()
    return answer
  }
  async function footprint() {
    const found = await atEnd(() => chain.footprint())
    found.remember()
    return found
  }
  function isUnchangedBy(found, change) {
    const start = chain.mark()
    change(chain.world)
    chain.mark()
    const isUnchanged = found.isUnchanged()
    start.rollBack()
    return isUnchanged
  }

  beforeEach(() => {
    chain = new Chain()
  })

  for (const isolatesCalls of [false, true]) {
    it(`has the reads of a frame that reverted${isolatesCalls ? ', when isolated' : ''}`, async () => {
      chain.isolatesCalls = isolatesCalls
      etch(CALLS_OTHER)
      etch(op(0x54, push(7n)) + op(0x31, push(BigInt(STRANGER))) + REVERTS, OTHER)
      const found = await footprint()
      expect(isUnchangedBy(found, (world) => world.setStorage(OTHER, 7n, 1n))).to.equal(false)
      expect(isUnchangedBy(found, (world) => world.setBalance(STRANGER, 1n))).to.equal(false)
      expect(isUnchangedBy(found, () => etch('00', OTHER))).to.equal(false)
      expect(isUnchangedBy(found, (world) => world.setStorage(OTHER, 8n, 1n))).to.equal(true)
      expect(isUnchangedBy(found, (world) => world.setStorage(CONTRACT, 7n, 1n))).to.equal(true)
    })
  }

  it("has a contract's balance only if ether was looked at or moved", async () => {
    const zeros = (count) => Array(count).fill(push(0n))
    const pays = (opcode) => op(opcode, push(9000n), push(BigInt(STRANGER)), push(1n), ...zeros(4))
    const uses = ['47', op(0x31, '30'), pays(0xf1), pays(0xf2), op(0xf0, push(1n), ...zeros(2))]
    const heeded = []
    for (const code of ['00', ...uses, op(0xff, '33')]) {
      etch(CALLS_OTHER)
      etch(code, OTHER)
      heeded.push(!isUnchangedBy(await footprint(), (world) => world.setBalance(OTHER, 1n)))
    }
    expect(heeded).to.deep.equal([false, ...Array(6).fill(true)])
    etch(op(0x3f, push(BigInt(STRANGER))))
    const found = await footprint()
    expect(isUnchangedBy(found, (world) => world.setBalance(STRANGER, 1n))).to.equal(false)
  })

  it('says whether the time or the number of the block was read', async () => {
    const reads = []
    for (const code of ['42', '43', op(0x40, push(0n)), '46']) {
      etch(CALLS_OTHER)
      etch(code, OTHER)
      reads.push((await footprint()).readsClock)
    }
    expect(reads).to.deep.equal([true, true, true, false])
  })

  it('lists the contracts that were called, and not those that were looked at', async () => {
    etch(CALLS_OTHER + op(0x3b, push(BigInt(STRANGER))))
    etch('00', OTHER)
    etch('00', STRANGER)
    expect(await atEnd(() => chain.touchedContracts())).to.have.members([CONTRACT, OTHER])
  })

  it('includes the sizes of what it stored, apart from its jumps', async () => {
    // It copies slot 0 to slot 1.
    etch('5f54600155')
    const { branches } = chain
    branches.start()
    const counts = []
    for (const value of [1n, 1000n, 1n << 100n, 1n << 101n, 1n << 255n]) {
      chain.world.setStorage(CONTRACT, 0n, value)
      await call()
      counts.push(branches.count)
    }
    expect([counts, branches.jumps()]).to.deep.equal([[1, 1, 2, 2, 3], []])
  })

  it('includes the ways that its jumps went', async () => {
    // It jumps if slot 0 is set.
    const code = '5f54600657005b00'
    etch(code)
    const { branches } = chain
    branches.start()
    await call()
    const [first] = branches.since(0)
    expect(branches.isTurned(first)).to.equal(false)
    chain.world.setStorage(CONTRACT, 0n, 1n)
    const isTakenAgain = branches.expect([first])
    await call()
    expect([isTakenAgain(), branches.isTurned(first), branches.count]).to.eql([false, true, 2])
    const identity = branches.identify(fromHex(`0x${code}`))
    expect(branches.jumps()).to.deep.equal([{ code: identity, position: 4, ways: 3 }])
  })
})
