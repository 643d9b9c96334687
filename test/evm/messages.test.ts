import { Message } from '@ethereumjs/evm'
import { expect } from 'chai'
import { solidityPackedKeccak256 } from 'ethers'
import { installCheatcodes, VM_ADDRESS } from '#cheatcodes'
import { Chain, fromHex, NO_BYTES, toBigInt } from '#evm'
import { CONTRACTS, op, push, SENDER } from './programs.ts'

const [OUTER, MIDDLE, INNER] = CONTRACTS
const WARP = 0xe5d6bf02n
const ZERO = push(0n)

const callTo = (address, inputSize = 0n) =>
  `${op(0xf1, '5a', push(BigInt(address)), ZERO, ZERO, push(inputSize), ZERO, ZERO)}50`
const warpTo = (time) =>
  op(0x52, ZERO, push(WARP << 224n)) + op(0x52, push(4n), push(time)) + callTo(VM_ADDRESS, 36n)
const RETURNS_TIME = op(0x52, ZERO, '42') + op(0xf3, ZERO, push(32n))

for (const engine of ['wasm', 'reference']) {
  describe(`the messages of the ${engine} engine`, () => {
    let chain
    let events
    const etch = (address, code) => chain.world.setCode(address, fromHex(`0x${code}`))
    const run = () =>
      chain.transact({ caller: SENDER, target: OUTER, data: NO_BYTES, gasLimit: 1_000_000n })

    function listen() {
      const heard = []
      events.on('beforeMessage', ({ depth, to }) => void heard.push(`${depth} ${to}`))
      events.on('afterMessage', () => void heard.push('end'))
      return heard
    }

    beforeEach(async () => {
      chain = new Chain({ engine })
      await installCheatcodes(chain)
      events = chain.engine.evm.events
      etch(OUTER, callTo(MIDDLE) + RETURNS_TIME)
      etch(MIDDLE, callTo(INNER) + warpTo(77n) + callTo(INNER))
      etch(INNER, '00')
    })

    it("all reach a listener on the EVM's events", async () => {
      await run()
      const heard = listen()
      await run()
      expect(heard).to.deep.equal([
        ...[`0 ${OUTER}`, `1 ${MIDDLE}`],
        ...[`2 ${INNER}`, 'end', `2 ${VM_ADDRESS}`, 'end', `2 ${INNER}`, 'end'],
        ...['end', 'end'],
      ])
    })

    it("are ethereumjs's, with the parties and the value of each kind of call", async () => {
      const inner = push(BigInt(INNER))
      const ranges = [ZERO, ZERO, ZERO, ZERO]
      etch(OUTER, op(0xf1, '5a', push(BigInt(MIDDLE)), push(7n), ...ranges))
      etch(
        MIDDLE,
        op(0xf4, '5a', inner, ...ranges) +
          op(0xf2, '5a', inner, push(3n), ...ranges) +
          op(0xfa, '5a', inner, ...ranges),
      )
      chain.world.setBalance(OUTER, 7n)
      const heard = []
      events.on('beforeMessage', (message) => {
        const { caller, to, codeAddress, value, delegatecall, isStatic } = message
        const parties = [caller, to, codeAddress].map(String)
        heard.push([message instanceof Message, ...parties, value, delegatecall, isStatic])
      })
      await run()
      expect(heard.slice(1)).to.deep.equal([
        [true, OUTER, MIDDLE, MIDDLE, 7n, false, false],
        [true, OUTER, MIDDLE, INNER, 7n, true, false],
        [true, MIDDLE, MIDDLE, INNER, 3n, false, false],
        [true, MIDDLE, INNER, INNER, 0n, false, true],
      ])
    })

    it('show a hook the hash of two words, also where memory has yet to reach them', async () => {
      const hashOf = (offset, size) => op(0x20, push(offset), push(size))
      etch(OUTER, op(0x52, ZERO, push(5n)) + hashOf(0n, 64n) + hashOf(0n, 32n) + hashOf(96n, 64n))
      const hashes = []
      chain.inspectors.watch({ stepsOn: [0x20], step: (frame) => void hashes.push(frame.pairHash) })
      await run()
      const expected = (key) => BigInt(solidityPackedKeccak256(['uint256', 'uint256'], [key, 0]))
      expect(hashes).to.deep.equal([expected(5), undefined, expected(0)])
    })

    it('reach a listener that is added in the middle of a transaction', async () => {
      let heard
      const subscription = chain.inspectors.watch({
        exit({ isCheat }) {
          if (isCheat) heard = listen()
        },
      })
      subscription.watchDownTo(0)
      await run()
      expect(heard).to.deep.equal([`2 ${INNER}`, 'end', 'end', 'end'])
    })

    it("include the end of the test's own call, for a listener that came after its start", async () => {
      let heard
      etch(OUTER, op(0xa0, ZERO, ZERO) + callTo(INNER))
      chain.inspectors.watch({
        log() {
          heard = listen()
        },
      })
      await run()
      expect(heard).to.deep.equal([`1 ${INNER}`, 'end', 'end'])
    })

    const store = (value) => op(0x55, ZERO, value)
    for (const [ending, code] of [
      ['returns', store(push(1n))],
      ['earns a refund', store(push(1n)) + store(ZERO)],
      ['reads the base fee', store('48')],
      ['uses a cheatcode', warpTo(5n) + store('42')],
      ['reverts', store(push(1n)) + op(0xfd, ZERO, ZERO)],
    ]) {
      it(`cost the same, heard or not, when an isolated call ${ending}`, async () => {
        const read = `${op(0xfa, '5a', push(BigInt(INNER)), ZERO, ZERO, ZERO, ZERO)}50`
        etch(OUTER, callTo(MIDDLE) + read + read + callTo(MIDDLE) + store('48'))
        etch(MIDDLE, code)
        etch(INNER, op(0x54, ZERO))
        chain.isolatesCalls = true
        chain.world.block.baseFee = 7n
        const mark = chain.mark()
        const observe = async () => {
          mark.rollBack()
          const { gasUsed } = await run()
          return [gasUsed, ...[OUTER, MIDDLE].map((owner) => chain.world.storage(owner, 0n))]
        }
        const unheard = await observe()
        listen()
        expect(unheard).to.deep.equal(await observe())
        // The test's own transaction, and two isolated ones.
        expect(unheard[0] > 3n * 21_000n).to.equal(true)
        expect(unheard[1]).to.equal(7n)
      })
    }

    it('reach a hook that has asked for their callee, also after a rollback', async () => {
      const callee = `0x${'e1'.repeat(20)}`
      etch(INNER, callTo(callee))
      const mark = chain.mark()
      chain.watchCallsTo(callee)
      await run()
      mark.rollBack()
      const targets = []
      chain.inspectors.watch({ enter: ({ target }) => void targets.push(target) }).watchDownTo(0)
      await run()
      expect(targets.filter((target) => target === callee)).to.have.length(2)
    })

    it('have not paid for a creation that a static call forbids', async () => {
      etch(OUTER, op(0xfa, '5a', push(BigInt(INNER)), ZERO, ZERO, ZERO, ZERO))
      etch(INNER, op(0xf0, '5f', '5f', '5f'))
      const ends = []
      chain.inspectors.watch({ exit: (_call, end) => void ends.push([end.reason, end.gasUsed]) })
      await run()
      expect(ends[0]).to.deep.equal(['StateChangeDuringStaticCall', 6n])
    })

    it("are cheat calls only through the interceptor's listener", async () => {
      const mark = chain.mark()
      expect(toBigInt((await run()).output)).to.equal(77n)
      mark.rollBack()
      expect(events.listenerCount('beforeMessage')).to.equal(1)
      events.removeAllListeners('beforeMessage')
      expect(toBigInt((await run()).output)).to.equal(1n)
    })
  })
}
