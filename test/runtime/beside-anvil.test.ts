// The same requests go to anvil and to the runtime, and must get the same answers.

import { expect } from 'chai'
import { toQuantity } from 'ethers'
import { createRuntime } from '../../packages/runner/src/public.ts'
import { AUTHOR, BELL, BELL_CODE, requestsTo, ring, startAnvil, word } from './anvil.ts'
import { root } from './hosts.ts'

const topicsOf = (logs) => logs.map(({ topics }) => Number(topics[0]))
const orRefusal = (promise) => promise.catch(({ code }) => (code === 3 ? 'reverted' : 'refused'))

const SCENES = {
  async 'a filter drops the logs and blocks that a snapshot has undone'({ request, save }) {
    const logs = await request('eth_newFilter', { address: BELL })
    const restore = await save()
    await request('eth_sendTransaction', ring(2))
    await restore()
    await request('eth_sendTransaction', ring(3))
    return [...new Set(topicsOf(await request('eth_getFilterChanges', logs)))]
  },
  async 'a filter with a first block starts with the logs since then'({ request }) {
    await request('eth_sendTransaction', ring(1))
    const filter = await request('eth_newFilter', {
      fromBlock: '0x0',
      topics: [[word(1), word(3)]],
    })
    for (const value of [2, 3]) await request('eth_sendTransaction', ring(value))
    const methods = ['eth_getFilterChanges', 'eth_getFilterChanges', 'eth_getFilterLogs']
    const answers = []
    for (const method of methods) answers.push(topicsOf(await request(method, filter)))
    return answers
  },
  async 'every block is found by its hash, and follows its parent'({ request, mine }) {
    await mine(300)
    await request('eth_sendTransaction', ring(1))
    await mine(3)
    let block = await request('eth_getBlockByNumber', 'latest', false)
    while (block.number !== '0x0') {
      const parent = await request('eth_getBlockByHash', block.parentHash, false)
      expect(parent).to.include({ hash: block.parentHash, number: toQuantity(block.number - 1) })
      block = parent
    }
    expect(await request('eth_getBlockByNumber', 'earliest', false)).to.deep.equal(block)
    return [block.parentHash, await request('eth_getBalance', AUTHOR, { blockHash: block.hash })]
  },
  async 'an undone block and its transaction are gone'({ request, save }) {
    const restore = await save()
    const hash = await request('eth_sendTransaction', ring(1))
    const { blockHash } = await request('eth_getTransactionReceipt', hash)
    await restore()
    await request('eth_sendTransaction', ring(2))
    return [
      await request('eth_getBlockByHash', blockHash, false),
      await request('eth_getTransactionByHash', hash),
      topicsOf(await request('eth_getLogs', { fromBlock: 'earliest' })),
    ]
  },
  async 'logs and receipts have the same fields'({ request }) {
    const receipt = await request(
      'eth_getTransactionReceipt',
      await request('eth_sendTransaction', ring(1)),
    )
    const { logsBloom, gasUsed, logs, status } = receipt
    return [Object.keys(logs[0]).sort(), logsBloom, gasUsed, status]
  },
  async 'requests that contradict themselves or the chain'({ request }) {
    const { hash } = await request('eth_getBlockByNumber', 'latest', false)
    return [
      await orRefusal(request('eth_getLogs', { blockHash: hash, fromBlock: '0x0' })),
      await orRefusal(request('eth_getLogs', { blockHash: word(1) })),
      await orRefusal(request('eth_getBalance', AUTHOR, '0xffff')),
      await request('eth_getBlockByNumber', '0xffff', false),
      await request('eth_getBlockByHash', word(1), false),
    ]
  },
}

describe('the provider, beside anvil', () => {
  let anvil
  let chains
  before(async () => {
    anvil = await startAnvil('--hardfork', 'osaka', '--enable-tx-gas-limit')
    const runtime = await createRuntime({ root })
    const { cheats } = runtime
    chains = [
      {
        request: anvil.request,
        mine: (count) => anvil.request('anvil_mine', toQuantity(count)),
        save: () =>
          anvil.request('evm_snapshot').then((id) => () => anvil.request('evm_revert', id)),
      },
      {
        request: requestsTo(runtime),
        mine: async (count) => cheats.roll((await cheats.getBlockNumber()) + BigInt(count)),
        save: () => cheats.snapshotState().then((id) => () => cheats.revertToState(id)),
      },
    ]
    for (const { request } of chains)
      await request('eth_sendTransaction', { from: AUTHOR, data: BELL_CODE })
  })
  after(() => anvil.stop())

  for (const [title, play] of Object.entries(SCENES)) {
    it(title, async () => {
      const answers = []
      for (const chain of chains) {
        const restore = await chain.save()
        answers.push(await play(chain).finally(restore))
      }
      expect(answers[1]).to.deep.equal(answers[0])
    })
  }
})
