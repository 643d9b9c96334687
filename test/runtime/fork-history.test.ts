import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { inspect } from 'node:util'
import { expect } from 'chai'
import { toQuantity } from 'ethers'
import { createRuntime } from '#api'
import { project } from '../compiler/project.ts'
import { send } from '../fork/node.ts'
import {
  AUTHOR,
  BELL,
  BELL_CODE,
  reading,
  requestsTo,
  ring,
  STRANGER,
  startAnvil,
  word,
} from './anvil.ts'
import { rejection, root } from './hosts.ts'

describe('the provider on a fork', () => {
  let anvil
  let runtime
  let request
  /** Block n of anvil rings n, from 2 to 6. The fork is at 4. */
  const hashes = []
  const rung = async (query) =>
    (await request('eth_getLogs', query)).map(({ topics }) => Number(topics[0]))
  const blockAt = (number) => request('eth_getBlockByNumber', toQuantity(number), false)
  before(async () => {
    anvil = await startAnvil('--chain-id', '42161')
    await anvil.request('eth_sendTransaction', { from: AUTHOR, data: BELL_CODE })
    for (let number = 2; number <= 6; number++) {
      hashes[number] = await anvil.request('eth_sendTransaction', ring(number))
    }
  })
  beforeEach(async () => {
    runtime = await createRuntime({ root, fork: { url: anvil.url, blockNumber: 4, caches: false } })
    request = requestsTo(runtime)
    await request('eth_sendTransaction', ring(50))
  })
  after(() => anvil.stop())

  it("gives the endpoint's blocks, transactions, receipts and state up to the fork", async () => {
    for (const number of [0, 2, 4]) {
      const tag = toQuantity(number)
      const { hash } = await anvil.request('eth_getBlockByNumber', tag, false)
      const requests = [
        ['eth_getBlockByNumber', tag, true],
        ['eth_getBlockByHash', hash, false],
        ['eth_getBlockReceipts', tag],
        ['eth_getBlockTransactionCountByHash', hash],
        ['eth_getTransactionByBlockNumberAndIndex', tag, '0x0'],
        ['eth_getTransactionByHash', hashes[number] ?? hash],
        ['eth_getTransactionReceipt', hashes[number] ?? hash],
        ['eth_getLogs', { blockHash: hash }],
        ['eth_getCode', BELL, tag],
        ['eth_getTransactionCount', AUTHOR, tag],
        ['eth_getStorageAt', BELL, '0x0', { blockHash: hash }],
        ['eth_call', ring(9), tag],
        ['eth_call', { data: reading('42') }, tag],
      ]
      for (const args of requests) {
        expect(await request(...args), inspect(args)).to.deep.equal(await anvil.request(...args))
      }
    }
    const balance = ['eth_getBalance', AUTHOR, '0x3']
    expect(await request(...balance)).to.equal(await anvil.request(...balance))
    expect(await request('eth_call', ring(9))).to.equal(word(50))
  })

  it('knows nothing of what the endpoint has mined since', async () => {
    const { blockHash } = await anvil.request('eth_getTransactionReceipt', hashes[5])
    expect(await request('eth_getTransactionReceipt', hashes[5])).to.equal(null)
    expect(await request('eth_getTransactionByHash', hashes[6])).to.equal(null)
    expect(await request('eth_getBlockByHash', blockHash, false)).to.equal(null)
    expect(await blockAt(6)).to.equal(null)
  })

  it('joins logs and fees from both sides of the fork', async () => {
    expect(await rung({ fromBlock: '0x3', address: BELL })).to.deep.equal([3, 4, 50])
    expect(await rung({ fromBlock: 'earliest', toBlock: '0x3' })).to.deep.equal([2, 3])
    expect(await rung({ fromBlock: '0x0', topics: [[2, 5, 50].map(word)] })).to.deep.equal([2, 50])
    const fees = await request('eth_feeHistory', '0x3', 'latest', [50])
    const blocks = await Promise.all([3, 4, 5, 5].map(blockAt))
    expect(fees.baseFeePerGas).to.deep.equal(blocks.map(({ baseFeePerGas }) => baseFeePerGas))
    expect([fees.oldestBlock, fees.reward.length, fees.gasUsedRatio.length]).to.deep.equal([
      '0x3',
      3,
      3,
    ])
  })

  it('has one chain of hashes, which contracts read too', async () => {
    await runtime.cheats.roll(8)
    await request('eth_sendTransaction', ring(51))
    for (let number = 2; number < 9; number++) {
      const { parentHash } = await blockAt(number + 1)
      expect((await request('eth_getBlockByHash', parentHash, false)).number).to.equal(
        toQuantity(number),
      )
      const data = reading(`600${number}40`.concat('60081c'))
      expect(BigInt(await request('eth_call', { data }))).to.equal(BigInt(parentHash) >> 8n)
    }
  })

  it('applies a prank to a call at an old block', async () => {
    await runtime.cheats.prank(STRANGER)
    expect(await request('eth_call', { data: reading('33') }, '0x2')).to.equal(word(STRANGER))
  })

  it("numbers blocks as the chain does, where contracts read another chain's number", async () => {
    const server = createServer(async (incoming, response) => {
      const reply = JSON.stringify(await send(anvil.url, await json(incoming)))
      response.end(reply.replace('"l1BlockNumber":4', '"l1BlockNumber":"0x64"'))
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    try {
      const url = `http://127.0.0.1:${server.address().port}`
      request = requestsTo(
        await createRuntime({ root, fork: { url, blockNumber: 4, caches: false } }),
      )
      await request('eth_sendTransaction', ring(50))
      expect(await request('eth_blockNumber')).to.equal('0x5')
      expect(await request('eth_call', { data: reading('43') })).to.equal(word(101))
      expect(await request('eth_call', { data: reading('43') }, '0x4')).to.equal(word(100))
      expect(await rung({ fromBlock: '0x4' })).to.deep.equal([4, 50])
      expect((await blockAt(5)).parentHash).to.equal((await blockAt(4)).hash)
    } finally {
      server.close().closeAllConnections()
    }
  })

  it('keeps the blocks of each fork apart', async () => {
    const { cheats } = runtime
    await cheats.createSelectFork(anvil.url, 6)
    await request('eth_sendTransaction', ring(70))
    expect(await rung({ fromBlock: '0x4' })).to.deep.equal([4, 5, 6, 70])
    await cheats.selectFork(0)
    expect(await rung({ fromBlock: '0x4' })).to.deep.equal([4, 50])
    await cheats.rollFork(3)
    await cheats.warp(2_000_000_000)
    expect(await rung({ fromBlock: '0x0' })).to.deep.equal([2, 3])
    expect(Number((await request('eth_getBlockByNumber', 'latest', false)).timestamp)).to.equal(2e9)
  })
})

describe('createRuntime, with an endpoint that fails', () => {
  const KEY = 'secret-key-9876543210'
  async function failureAt(port) {
    const { root } = project({ 'foundry.toml': '[profile.default]\nfork_retries = 0' })
    const fork = { url: `http://127.0.0.1:${port}/v2/${KEY}`, headers: { 'x-key': KEY } }
    const error = await rejection(createRuntime({ root, fork }))
    expect(inspect(error, { depth: null, showHidden: true })).to.not.match(/secret|127\.0|\/v2/)
    return error.message
  }

  it('says that the key is refused, or that the node is down, and repeats neither', async () => {
    const server = createServer(({ url }, response) =>
      response.writeHead(401).end(`bad key ${url}`),
    )
    await once(server.listen(0, '127.0.0.1'), 'listening')
    const { port } = server.address()
    const refusal = await failureAt(port).finally(() => server.close().closeAllConnections())
    expect(refusal).to.match(/^cannot start the fork: .*HTTP 401.*URL and key/)
    expect(await failureAt(port)).to.match(/^cannot start the fork: .*connection failed/)
  })
})
