// The same requests go to anvil and to the runtime, and must get the same answers.

import { expect } from 'chai'
import { toQuantity } from 'ethers'
import { createRuntime } from '#api'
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
import { root } from './hosts.ts'

const topicsOf = (logs) => logs.map(({ topics }) => Number(topics[0]))
const orRefusal = (promise) => promise.catch(({ code }) => (code === 3 ? 'reverted' : 'refused'))

const CAP = 2 ** 24
const creationOf = (size) => `0x61${size.toString(16).padStart(4, '0')}5ff3`
const zeroes = (size) => `0x${'00'.repeat(size)}`
/** Leaves the address of what it makes from `size` bytes of init code. */
const creatingFrom = (size) => reading(`61${size.toString(16)}5f5ff01515`)
/** Fails unless it has 20 million gas. */
const GREEDY = '0x6301312d005a11600d575f5ffd5b'

async function answersTo(request, method, messages) {
  const answers = []
  for (const message of messages) answers.push(await orRefusal(request(method, message)))
  return answers
}

/** Whether each takes effect. anvil mines a failure without rejecting it. */
async function successesOf(request, messages) {
  const answers = []
  for (const message of messages) {
    const hash = await request('eth_sendTransaction', { from: AUTHOR, ...message }).catch(() =>
      word(0),
    )
    answers.push((await request('eth_getTransactionReceipt', hash))?.status === '0x1')
  }
  return answers
}

const SCENES = {
  async 'a call reads its own fields'({ request, setBaseFee }) {
    await setBaseFee(100)
    const from = AUTHOR
    const [price, gas, balance, value] = ['3a', '5a', '3331', '34'].map(reading)
    const accessList = [{ address: STRANGER, storageKeys: [] }]
    const before = BigInt(await request('eth_getBalance', from, 'latest'))
    const held = await request('eth_call', {
      from,
      data: balance,
      gasPrice: '0xc8',
      gas: '0x20000',
    })
    const answers = await answersTo(request, 'eth_call', [
      { from, data: price },
      { from, data: price, gasPrice: '0x7' },
      { from, data: price, maxFeePerGas: '0x1000', maxPriorityFeePerGas: '0x3' },
      { from, data: price, maxFeePerGas: '0x65', maxPriorityFeePerGas: '0x3' },
      { from, data: price, maxFeePerGas: '0x65', maxPriorityFeePerGas: '0x66' },
      { from, data: reading('48') },
      { from, data: reading('45') },
      { from, data: gas },
      { from, data: gas, gas: toQuantity(1e9), gasPrice: '0x7' },
      { from, data: gas, gas: '0x5208' },
      { from, data: value, value: '0x9', nonce: '0x99' },
      { from, input: value, chainId: '0x1' },
      { from: STRANGER, data: gas, accessList },
      { from: STRANGER, data: value, value: '0x1' },
      { from: STRANGER, data: price, gasPrice: '0xc8' },
    ])
    return [before - BigInt(held), ...answers]
  },
  async 'an estimate is exact, and needs no funds unless it names a price'({
    request,
    setBaseFee,
  }) {
    await setBaseFee(100)
    await request('eth_sendTransaction', ring(1))
    return answersTo(request, 'eth_estimateGas', [
      ring(2),
      ring(0),
      { ...ring(2), from: STRANGER },
      { ...ring(2), from: STRANGER, gasPrice: '0xc8' },
      { ...ring(2), gasPrice: '0x1' },
      { from: AUTHOR, data: BELL_CODE },
      { from: AUTHOR, data: GREEDY },
    ])
  },
  async 'code and init code have their limits'({ request }) {
    const messages = [creationOf(24_576), creationOf(24_577), zeroes(49_152), zeroes(49_153)]
      .concat([49_152, 49_153].map(creatingFrom))
      .map((data) => ({ from: AUTHOR, data }))
    const hasFailed = (answer) => !answer.startsWith('0x')
    return [
      (await answersTo(request, 'eth_call', messages)).map(hasFailed),
      (await answersTo(request, 'eth_estimateGas', messages)).map((gas) => hasFailed(gas) || gas),
      await successesOf(
        request,
        messages.map((message) => ({ ...message, gas: toQuantity(CAP) })),
      ),
    ]
  },
  'a transaction has no more gas than the cap': ({ request }) =>
    successesOf(request, [
      { to: BELL, gas: toQuantity(CAP) },
      { to: BELL, gas: toQuantity(CAP + 1) },
      { to: BELL },
      { data: GREEDY },
    ]),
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
        setBaseFee: (fee) =>
          anvil
            .request('anvil_setNextBlockBaseFeePerGas', toQuantity(fee))
            .then(() => anvil.request('evm_mine')),
        mine: (count) => anvil.request('anvil_mine', toQuantity(count)),
        save: () =>
          anvil.request('evm_snapshot').then((id) => () => anvil.request('evm_revert', id)),
      },
      {
        request: requestsTo(runtime),
        setBaseFee: cheats.fee,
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
