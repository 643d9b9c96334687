import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'chai'
import { HDNodeWallet, toQuantity } from 'ethers'
import { createRuntime } from '#api'
import { AUTHOR, BELL, BELL_CODE, reading, requestsTo, ring, STRANGER, word } from './anvil.ts'
import { rejection, root } from './hosts.ts'

const GWEI = 10 ** 9

describe('mining', () => {
  let runtime
  let request
  const start = async (options = {}) => {
    runtime = await createRuntime({ root, ...options })
    request = requestsTo(runtime)
    await request('eth_sendTransaction', { data: BELL_CODE })
  }
  const blockAt = (tag) =>
    request('eth_getBlockByNumber', typeof tag === 'string' ? tag : toQuantity(tag), false)
  const timeAt = async (tag) => Number((await blockAt(tag)).timestamp)
  const send = (fields) => request('eth_sendTransaction', fields)
  const read = async (code, ...rest) =>
    BigInt(await request('eth_call', { data: reading(code) }, ...rest))
  const refusal = async (...args) => (await rejection(request(...args))).message
  const rung = async (tag = 'latest') => Number(await request('eth_getStorageAt', BELL, '0x0', tag))

  describe('and time', () => {
    beforeEach(() => start())

    it('mines a trillion blocks at once, each with its time, hash and state', async () => {
      await send(ring(1))
      await request('hardhat_mine', toQuantity(1e12), '0xc')
      await runtime.cheats.store(BELL, word(0), word(9))
      await send(ring(2))
      const middle = await blockAt(5e11)
      expect(Number(middle.timestamp)).to.equal(1 + (5e11 - 4) * 12)
      expect(await request('eth_getBlockByHash', middle.hash, false)).to.deep.equal(middle)
      expect((await blockAt(5e11 + 1)).parentHash).to.equal(middle.hash)
      expect([await rung(middle.number), await rung(toQuantity(1e12 + 3))]).to.deep.equal([1, 9])
      expect(await read('6005430340')).to.equal(BigInt((await blockAt(1e12 - 1)).hash))
    })

    it('gives the next block its own values, and leaves the latest alone', async () => {
      await request('evm_setNextBlockTimestamp', 500)
      await request('hardhat_setNextBlockBaseFeePerGas', '0x9')
      await request('hardhat_setCoinbase', STRANGER)
      await request('hardhat_setPrevRandao', word(7))
      await request('evm_setBlockGasLimit', '0x100000')
      const readAll = (tag) =>
        Promise.all(['42', '48', '41', '44', '45'].map((op) => read(op, tag)))
      expect(await readAll('latest')).to.deep.equal([1n, 0n, 0n, 0n, 30_000_000n])
      const planned = [500n, 9n, BigInt(STRANGER), 7n, 0x100000n]
      expect(await readAll('pending')).to.deep.equal(planned)
      await send(ring(1))
      expect(await readAll('latest')).to.deep.equal(planned)
      expect(await request('evm_increaseTime', 60)).to.equal(60)
      await request('evm_mine')
      await request('evm_mine')
      expect(await timeAt('latest')).to.equal(560)
      expect(await refusal('evm_mine', 559)).to.include(
        "559 is lower than the previous block's timestamp, 560",
      )
    })

    it('shows the time at which a block ran, once a later one exists', async () => {
      await runtime.cheats.warp(100)
      await send(ring(1))
      await request('evm_mine')
      await runtime.cheats.warp(200)
      expect(await timeAt(4)).to.equal(200)
      await send(ring(2))
      expect(await Promise.all([1, 2, 3, 4, 5].map(timeAt))).to.deep.equal([1, 1, 100, 100, 200])
    })

    it('keeps what is planned when a transaction is refused', async () => {
      await request('evm_setNextBlockTimestamp', 500)
      await refusal('eth_sendTransaction', { ...ring(1), nonce: '0x9' })
      await send(ring(1))
      expect([await request('eth_blockNumber'), await timeAt('latest')]).to.deep.equal(['0x3', 500])
    })

    it('gives the hashes of old blocks through the contract of EIP-2935', async () => {
      const history = '0x0000f90827f1c53a10cb7a02335b175320002935'
      const proxy = `0x${'29'.repeat(20)}`
      await request(
        'hardhat_setCode',
        proxy,
        `0x60205f5f3760205f60205f73${history.slice(2)}5afa60205ff3`,
      )
      await request('hardhat_mine', 1000)
      for (const number of [0, 2, 999]) {
        const { hash } = await request('eth_getBlockByNumber', `0x${number.toString(16)}`, false)
        const data = `0x${number.toString(16).padStart(64, '0')}`
        for (const to of [history, proxy]) {
          expect(await request('eth_call', { to, data })).to.equal(hash)
        }
      }
    })

    it('mines at an interval', async () => {
      await request('evm_setAutomine', false)
      const hash = await send(ring(1))
      await request('evm_setIntervalMining', [1, 2])
      while (!(await request('eth_getTransactionReceipt', hash))) await sleep(2)
      await request('evm_setIntervalMining', 0)
      const number = await request('eth_blockNumber')
      await sleep(10)
      expect(await request('eth_blockNumber')).to.equal(number)
      for (const interval of [5, 5000]) {
        await request('evm_setIntervalMining', interval)
        expect(await request('anvil_getIntervalMining')).to.equal(5)
      }
      await request('evm_setIntervalMining', 0)
    })
  })

  describe('from the pool', () => {
    beforeEach(async () => {
      await start()
      await request('evm_setAutomine', false)
    })

    for (const method of ['evm_mine', 'hardhat_mine', 'anvil_mine', 'eth_sendTransaction']) {
      it(`drops the one transaction on which a hook throws: ${method}`, async () => {
        const [, bob, carol, dave] = runtime.accounts
        const before = await send(ring(1))
        const faulty = await send({ from: bob, to: STRANGER })
        const after = await send({ ...ring(2), from: carol })
        runtime.inspect({
          enter({ target }) {
            if (target === STRANGER.toLowerCase()) throw new Error('a bug')
          },
        })
        const isSend = method === 'eth_sendTransaction'
        await request('evm_setAutomine', isSend)
        expect(await refusal(method, ...(isSend ? [{ from: dave, to: dave }] : []))).to.equal(
          'a bug',
        )
        expect(await rung()).to.equal(0)
        expect(await request('eth_getTransactionByHash', faulty)).to.equal(null)
        await request('evm_mine')
        expect((await blockAt('latest')).transactions).to.deep.equal([before, after])
      })
    }

    it('puts the best tip first, and each sender in the order of its nonces', async () => {
      const [, bob, carol] = runtime.accounts
      const hashes = [
        await send({ ...ring(1), gasPrice: '0x1' }),
        await send({ ...ring(2), gasPrice: '0x9' }),
        await send({ ...ring(3), from: bob, gasPrice: '0x5' }),
        await send({ ...ring(4), from: carol, gasPrice: '0x5' }),
        await send({ ...ring(5), from: carol, nonce: '0x7' }),
      ]
      expect([await rung(), await rung('pending')]).to.deep.equal([0, 2])
      expect(await request('eth_getTransactionCount', AUTHOR, 'pending')).to.equal('0x3')
      expect(await request('eth_getTransactionByHash', hashes[0])).to.include({ blockHash: null })
      const expected = [2, 3, 0, 1].map((index) => hashes[index])
      expect((await blockAt('pending')).transactions).to.deep.equal(expected)
      await request('evm_mine')
      expect((await blockAt('latest')).transactions).to.deep.equal(expected)
      const receipts = await request('eth_getBlockReceipts', 'latest')
      expect(receipts.map(({ logs }) => Number(logs[0].logIndex))).to.deep.equal([0, 1, 2, 3])
      expect(await rung({ beforeTransaction: hashes[3] })).to.equal(3)
      expect(await rung({ afterTransaction: hashes[3] })).to.equal(4)
    })

    it('replaces a transaction only for a tenth more', async () => {
      const first = await send({ ...ring(1), gasPrice: '0x64' })
      const again = (gasPrice) => ({ ...ring(2), nonce: '0x1', gasPrice })
      expect(await refusal('eth_sendTransaction', again('0x6d'))).to.include('underpriced')
      expect(await refusal('eth_sendTransaction', { ...ring(1), nonce: '0x0' })).to.include(
        'too low',
      )
      await send(again('0x6e'))
      await request('evm_mine')
      expect([await rung(), await request('eth_getTransactionByHash', first)]).to.deep.equal([
        2,
        null,
      ])
    })

    it('fills a block by the gas that is used, and leaves the rest for the next', async () => {
      await request('evm_setBlockGasLimit', 64_000)
      for (let count = 0; count < 4; count++) await send({ to: STRANGER })
      await request('hardhat_mine', '0x64')
      const counts = await Promise.all([3, 4, 5].map(blockAt))
      expect(counts.map(({ transactions }) => transactions.length)).to.deep.equal([3, 1, 0])
      expect(await request('eth_blockNumber')).to.equal('0x66')
    })

    it('mines what waits along with the next transaction, once mining is automatic again', async () => {
      const waiting = await send(ring(1))
      await request('evm_setAutomine', true)
      const sent = await send(ring(2))
      expect((await blockAt('latest')).transactions).to.deep.equal([waiting, sent])
    })

    it('leaves a prank to the call, when the pending state runs the pool', async () => {
      await send(ring(1))
      await runtime.cheats.prank(STRANGER)
      expect(await read('33', 'pending')).to.equal(BigInt(STRANGER))
    })

    const snapshots = {
      evm_snapshot: () => request('evm_snapshot').then((id) => () => request('evm_revert', id)),
      snapshotState: ({ cheats }) =>
        cheats.snapshotState().then((id) => () => cheats.revertToState(id)),
      fixture: ({ fixture }) => {
        const restore = fixture(() => undefined)
        return restore().then(() => restore)
      },
    }
    for (const [name, save] of Object.entries(snapshots)) {
      it(`gets the pool and the next time back from ${name}`, async () => {
        const kept = await send(ring(1))
        await request('evm_setNextBlockTimestamp', 500)
        const restore = await save(runtime)
        const undone = await send(ring(2))
        await request('evm_mine', 900)
        await restore()
        expect(await request('eth_getTransactionByHash', undone)).to.equal(null)
        await request('evm_mine')
        expect(await blockAt(3)).to.deep.include({ transactions: [kept], timestamp: '0x1f4' })
      })
    }
  })

  it('uses up a snapshot and those after it', async () => {
    await start()
    const ids = [await request('evm_snapshot'), await request('evm_snapshot')]
    const answers = []
    for (const id of [ids[0], ...ids]) answers.push(await request('evm_revert', id))
    expect(answers).to.deep.equal([true, false, false])
  })

  it("has Hardhat's accounts, clock and fees when asked", async () => {
    const before = Math.floor(Date.now() / 1000)
    await start({
      accounts: { count: 20, balance: 10n ** 18n },
      clock: 'wall',
      fees: 'market',
      prevRandao: 'changing',
      firstBlock: { number: 0 },
    })
    const phrase = `${'test '.repeat(11)}junk`
    const last = HDNodeWallet.fromPhrase(phrase, '', "m/44'/60'/0'/0/19").address
    expect([runtime.accounts.length, runtime.accounts[19]]).to.deep.equal([20, last])
    expect(await request('eth_getBalance', last)).to.equal(toQuantity(10n ** 18n))
    await request('evm_mine')
    const blocks = await Promise.all([0, 1, 2].map(blockAt))
    const [genesis, first, second] = blocks.map(({ timestamp }) => Number(timestamp))
    expect(genesis).to.be.within(before, Date.now() / 1000)
    expect(first).to.be.above(genesis).and.below(second)
    expect(blocks.slice(0, 2).map((one) => Number(one.baseFeePerGas))).to.deep.equal([GWEI, 875e6])
    expect(new Set(blocks.map(({ mixHash }) => mixHash)).size).to.equal(3)
    expect(await refusal('evm_setNextBlockTimestamp', second)).to.include('equal to')
    await request('hardhat_mine', toQuantity(1e9))
    expect((await blockAt('latest')).baseFeePerGas).to.equal('0x7')
  })

  it('names an option that is wrong', async () => {
    const messageOf = async (options) =>
      (await rejection(createRuntime({ root, ...options }))).message
    expect(await messageOf({ clock: 'fast' })).to.include('clock must be one of still, wall')
    expect(await messageOf({ accounts: { count: 0 } })).to.include('count must be from 1 to 10000')
    expect(await messageOf({ accounts: ['0x01'] })).to.include('accounts')
    expect(await messageOf({ firstBlock: { time: 5 } })).to.include('firstBlock.time')
  })
})
