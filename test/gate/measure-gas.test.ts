import { expect } from 'chai'
import { calldata, deployOn, HOSTS } from '../runtime/hosts.ts'

const INPUTS = Array.from({ length: 256 }, (_, index) => (index * 7919) % 1001)

/** The stock interpreter needs half a minute for all inputs, so it gets them only on request. */
const STOCK_INPUTS = process.env.FULL_GATE ? INPUTS : INPUTS.slice(0, 8)

/** What `Gate.timed` spends around a call to a warm target. */
const CALL_OVERHEAD = 130n

/** Each is the call to make first, if any, and the call to measure. */
const TARGETS = {
  'has storage already': ['0x', calldata('overwrite()')],
  'has storage that is warm and dirty': [calldata('overwrite()'), calldata('overwrite()')],
  'calls another contract': ['0x', calldata('callOut()')],
  'calls itself while cold': ['0x', calldata('callSelf()')],
  'checks its sender': ['0x', calldata('checkSender()')],
  'creates a contract': ['0x', calldata('create()')],
  'clears a slot': ['0x', calldata('clear()')],
  'restores a cleared slot': [calldata('clear()'), calldata('restore()')],
  'reads transient storage': [calldata('writeTransient(uint256)', 4), calldata('readTransient()')],
  reverts: ['0x', calldata('fail()')],
}

for (const { title, start, backend, engine } of HOSTS) {
  describe(`measureGas: ${title}`, () => {
    let host
    let gate
    before(async () => {
      host = await start()
    })
    beforeEach(async () => {
      gate = await deployOn(host, 'gate', 'Gate')
    })

    it('gives 22,396 for increment() on a fresh counter', async () => {
      expect(await gate.use('increment')).to.equal(22_396n)
    })

    it('gives 41,882 for work(42)', async () => {
      expect((await gate.use('work', 42))[0]).to.equal(41_882n)
    })

    it('keeps one gap to a real call, whatever the work', async () => {
      const gaps = new Set()
      for (const input of engine === 'wasm' ? INPUTS : STOCK_INPUTS) {
        const [measured, real] = await gate.use('work', input)
        gaps.add(Number(real - measured))
      }
      expect([...gaps]).to.have.length(1)
      expect([...gaps][0]).to.be.within(1, 999)
    })

    for (const [kind, calls] of Object.entries(TARGETS)) {
      it(`keeps the gap for a target that ${kind}`, async () => {
        const [measured, real] = await gate.use('compare', ...calls)
        expect(real - measured).to.equal(CALL_OVERHEAD)
      })
    }

    it("keeps the gap for a target that reads the transaction's origin and block", async () => {
      const [measured, real] = await gate.use('compareContext')
      expect(measured).to.be.above(5000)
      expect(real - measured).to.equal(CALL_OVERHEAD)
    })

    it('leaves no trace in storage, transient storage, balances, nonces or warmth', async () => {
      const untouched = await gate.use('traces', false)
      expect(untouched.slice(3)).to.deep.equal([7n, 1n, 100n, 0n, 2n, 2n])
      expect(await gate.use('traces', true)).to.deep.equal(untouched)
    })

    it('leaves its target cold', async () => {
      expect(await gate.use('staysCold')).to.be.above(2600)
    })

    it('leaves no log and no refund, and charges nothing for the call', async () => {
      const busy = await gate.send('measureOnly', calldata('touchEverything()'))
      const idle = await gate.send('measureOnly', calldata('transient()'))
      expect(busy).to.deep.include({ status: 'success', logs: [], gasUsed: idle.gasUsed })
    })

    it('gives all of its gas for a target that halts', async () => {
      expect(await gate.use('halting')).to.equal(50_000n)
    })

    it('refuses more value than the caller has', async () => {
      expect((await gate.send('overspending')).reason).to.equal(
        'cheats.measureGas: the caller holds 0 wei, too little to send 1',
      )
    })

    if (backend !== 'interceptor') return

    it('hides its logs from recordLogs', async () => {
      expect(await gate.use('recordedLogs')).to.equal('[]')
    })

    it('follows a prank, and leaves it for the real call', async () => {
      const [measured, real] = await gate.use('comparePranked')
      expect(measured).to.be.below(1000)
      expect(real - measured).to.equal(CALL_OVERHEAD)
    })
  })
}
