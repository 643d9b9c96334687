import { readFileSync } from 'node:fs'
import { expect } from 'chai'
import { AbiCoder, toBeHex, toUtf8Bytes, Wallet } from 'ethers'
import { createRuntime } from '#api'
import { CheatError, defineCheatcodes } from '#cheatcodes'
import { cheatTypesFile } from '../../scripts/cheat-types.ts'
import { calldata, ENGINES, rejection, root } from './hosts.ts'

const STRANGER = '0x000000000000000000000000000000000000bEEF'

const ledger = defineCheatcodes({
  name: 'ledger',
  types: ['struct Entry { address owner; uint256[] amounts; }'],
  state: () => ({ total: 0n }),
  cheats: (cheat) => [
    cheat(
      'book(Entry entry) returns (Entry same, uint256 total)',
      'Books.',
      async ({ state }, [entry]) => {
        if (entry.amounts.length === 0) throw new CheatError('nothing to book')
        for (const amount of entry.amounts) state.total += amount
        return [entry, state.total]
      },
    ),
    cheat('toUppercase(string text) returns (string)', 'Shadows a built-in.', () => 'mine'),
  ],
})

for (const engine of ENGINES) {
  describe(`runtime.cheats on the ${engine} engine`, () => {
    let runtime
    let cheats
    let probe
    let token
    let reset
    before(async () => {
      runtime = await createRuntime({ root, engine, cheatcodes: [ledger] })
      cheats = runtime.cheats
      probe = await runtime.deploy('Probe')
      token = await runtime.deploy('Token', [100n])
      reset = runtime.fixture(() => undefined)
    })
    beforeEach(() => reset())

    const seenBy = async (sending) => (await (await sending).wait()).logs[0].args.toArray()

    it('sets balances, storage and code', async () => {
      await cheats.deal(STRANGER, 10n ** 18n)
      await cheats.store(probe, toBeHex(0, 32), toBeHex(9, 32))
      await cheats.etch(STRANGER, '0x60016000f3')
      expect(await cheats.balanceOf(STRANGER)).to.equal(10n ** 18n)
      expect(await probe.count()).to.equal(9n)
      expect((await runtime.call({ to: STRANGER })).output).to.equal('0x00')
    })

    it('sets the time and the number of the latest block', async () => {
      await cheats.warp(1000)
      await cheats.roll(50)
      expect((await probe.context()).slice(2).toArray()).to.deep.equal([50n, 1000n])
      expect((await seenBy(probe.record())).slice(2)).to.deep.equal([51n, 1000n])
    })

    it('pranks the next transaction or call, from whichever account', async () => {
      const [first, second] = runtime.accounts
      const other = probe.connect(await runtime.getSigner(1))
      await cheats.prank(STRANGER)
      await cheats.warp(5)
      expect((await seenBy(other.record())).slice(0, 2)).to.deep.equal([STRANGER, second])
      await cheats.prank(STRANGER, token)
      expect((await probe.context()).slice(0, 2).toArray()).to.deep.equal([STRANGER, token.target])
      expect((await probe.context()).slice(0, 2).toArray()).to.deep.equal([first, first])
    })

    it('pranks until stopPrank, and no inner call', async () => {
      await cheats.startPrank(STRANGER)
      expect((await seenBy(probe.record()))[0]).to.equal(STRANGER)
      expect((await seenBy(probe.forward(probe, calldata('record()'))))[0]).to.equal(probe.target)
      expect((await probe.context())[0]).to.equal(STRANGER)
      await cheats.stopPrank()
      expect((await probe.context())[0]).to.equal(runtime.accounts[0])
    })

    it('keeps a prank through an estimate, unless that fails', async () => {
      await cheats.prank(STRANGER)
      await probe.record.estimateGas()
      expect((await rejection(token.mint.estimateGas(STRANGER, 1))).reason).to.equal(
        'not the owner',
      )
      await token.mint(STRANGER, 1)
    })

    it('expects a revert of the next call only', async () => {
      await cheats.prank(STRANGER)
      await cheats.expectRevert(toUtf8Bytes('not the owner'))
      await token.mint(STRANGER, 1)
      expect(await token.balanceOf(STRANGER)).to.equal(0n)

      await cheats.expectRevert()
      expect((await rejection(probe.record())).message).to.include('did not revert as expected')
      await cheats.expectRevert('0x12345678')
      expect((await rejection(probe.divide(0))).message).to.include('Error != expected error')
      await probe.record()
    })

    it('undoes a transaction that fails an expectation', async () => {
      await cheats.expectRevert()
      await rejection(probe.record())
      expect(await probe.count()).to.equal(0n)
    })

    it('expects calls within the next transaction', async () => {
      const data = calldata('owner()')
      await cheats.expectCall(token, data, 1)
      await cheats.warp(5)
      await probe.forward(token, data)
      await probe.forward(token, data)
      await cheats.expectCall(token, data)
      expect((await rejection(probe.record())).message).to.include('but was called 0 times')
    })

    it('mocks direct and inner calls', async () => {
      const words = [1, 2, 3].map((value) => toBeHex(value, 32))
      await cheats.mockCalls(token, calldata('balanceOf(address)', STRANGER), words)
      expect(await token.balanceOf(STRANGER)).to.equal(1n)
      const data = calldata('balanceOf(address)', STRANGER)
      expect(await probe.forward.staticCall(token, data)).to.equal(words[1])
      await cheats.clearMockedCalls()
      expect(await token.balanceOf(STRANGER)).to.equal(0n)
    })

    it('measures gas as the first account, or as the pranked one', async () => {
      const data = calldata('mint(address,uint256)', STRANGER, 1)
      expect(await cheats.measureGas(token, data)).to.be.above(22_100)
      await cheats.prank(STRANGER)
      expect(await cheats.measureGas(token, data)).to.be.below(5000)
    })

    it('records logs', async () => {
      await cheats.recordLogs()
      await token.transfer.estimateGas(STRANGER, 4)
      await token.transfer(STRANGER, 4)
      const logs = await cheats.getRecordedLogs()
      expect(logs.map(({ emitter, data }) => [emitter, data])).to.deep.equal([
        [token.target, AbiCoder.defaultAbiCoder().encode(['uint256'], [4])],
      ])
    })

    it('takes blocks and receipts back with a snapshot', async () => {
      const { provider } = probe.runner
      const kept = await probe.record()
      const snapshot = await cheats.snapshotState()
      const dropped = await probe.record()
      expect(await cheats.revertToState(snapshot)).to.equal(true)
      expect(await probe.count()).to.equal(1n)
      expect(await provider.getBlockNumber()).to.equal(kept.blockNumber)
      await token.mint(STRANGER, 1)
      expect(await provider.getTransactionReceipt(dropped.hash)).to.equal(null)
      expect((await provider.getTransactionReceipt(kept.hash)).status).to.equal(1)
    })

    it("offers the user's cheatcodes, ahead of built-in ones of the same name", async () => {
      await cheats.book({ owner: probe, amounts: [1, 2n] })
      expect(await cheats.book({ owner: STRANGER.toLowerCase(), amounts: [4] })).to.deep.equal([
        { owner: STRANGER, amounts: [4n] },
        7n,
      ])
      const failure = await rejection(cheats.book({ owner: STRANGER, amounts: [] }))
      expect(failure.message).to.equal('cheats.book: nothing to book')
      expect(await cheats.toUppercase('a')).to.equal('mine')
    })

    it('gives addresses as ethers does', async () => {
      expect(await cheats.addr(1)).to.equal(new Wallet(toBeHex(1, 32)).address)
    })

    it('lists the overloads that the arguments do not fit', async () => {
      expect((await rejection(cheats.warp(-1))).message).to.equal(
        'the arguments [ -1 ] fit none of:\n  warp(uint256): expected uint256, got -1',
      )
      expect((await rejection(cheats.prank())).message).to.include('  prank(address,address)\n')
    })
  })
}

describe('runtime.cheats', () => {
  it('has a method for each name in its type, and no other', async () => {
    const [path, content] = cheatTypesFile()
    const stored = readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8')
    expect(stored === content, 'run `npm run generate`').to.equal(true)
    const names = new Set(content.match(/(?<=^ {2})\w+(?=\()/gm))
    expect(Object.keys((await createRuntime({ root })).cheats)).to.have.members([...names])
  })

  it('prints what contracts give to console.log', async () => {
    const { send } = await createRuntime({ root })
    const { log } = console
    const lines = []
    console.log = (line) => lines.push(line)
    try {
      const to = '0x000000000000000000636F6e736F6c652e6c6f67'
      await send({ to, data: calldata('log(string,uint256)', 'a\u001b', 7) })
      await send({ to: STRANGER })
    } finally {
      console.log = log
    }
    expect(lines).to.deep.equal(['a\\u{1b} 7'])
  })
})
