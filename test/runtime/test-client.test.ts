// What viem's test client, and other clients of Hardhat and anvil, ask of the provider.

import { expect } from 'chai'
import { toQuantity } from 'ethers'
import { createTestClient, custom, publicActions, walletActions } from 'viem'
import { foundry } from 'viem/chains'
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
import { rejection, root } from './hosts.ts'
import { ownChai } from './own-chai.ts'

const { expect: expectOurs } = await ownChai()

/** Returns the slot that the last word of its calldata names, after reading slot 1. */
const TOKEN_CODE = '0x600154506020360335545f5260205ff3'

for (const mode of ['anvil', 'hardhat']) {
  describe(`viem's test client in ${mode} mode`, () => {
    let client
    let request
    const rung = async () => Number(await client.getStorageAt({ address: BELL, slot: '0x0' }))
    const send = (value) => request('eth_sendTransaction', ring(value))
    beforeEach(async () => {
      const runtime = await createRuntime({ root })
      request = requestsTo(runtime)
      const transport = custom(runtime.provider, { retryCount: 0 })
      client = createTestClient({ mode, chain: foundry, transport, cacheTime: 0 })
        .extend(publicActions)
        .extend(walletActions)
      await request('eth_sendTransaction', { data: BELL_CODE })
    })

    it('writes accounts and tokens, and resets them', async () => {
      const address = STRANGER
      await client.setBalance({ address, value: 5n })
      await client.addBalance({ address, value: 2n })
      await client.setNonce({ address, nonce: 9 })
      await client.setCode({ address, bytecode: TOKEN_CODE })
      await client.setStorageAt({ address: BELL, index: 0, value: word(3) })
      await client.impersonateAccount({ address })
      await client.sendUnsignedTransaction({ from: address, to: AUTHOR, value: 1n })
      await client.stopImpersonatingAccount({ address })
      await request(`${mode}_dealERC20`, AUTHOR, address, '0x2a')
      expect([
        await client.getBalance({ address }),
        await client.getTransactionCount({ address }),
        await rung(),
        await client.getStorageAt({ address, slot: word(AUTHOR) }),
        await client.getStorageAt({ address, slot: word(1) }),
      ]).to.deep.equal([6n, 10, 3, word(42), word(0)])
      const refusal = await rejection(request(`${mode}_dealERC20`, AUTHOR, AUTHOR, '0x1'))
      expect(refusal.message).to.include('no slot of')
      await client.reset()
      expect([await client.getBlockNumber(), await client.getCode({ address })]).to.deep.equal([
        1n,
        undefined,
      ])
    })

    it('mines, and sets the time', async () => {
      const now = async () => (await client.getBlock()).timestamp
      await client.increaseTime({ seconds: 99 })
      await client.mine({ blocks: 3, interval: 10 })
      const end = mode === 'anvil' ? 130n : 120n
      expect([await client.getBlockNumber(), await now()]).to.deep.equal([5n, end])
      await client.setBlockTimestampInterval({ interval: 7 })
      await send(1)
      await client.removeBlockTimestampInterval()
      await send(2)
      expect(await now()).to.equal(end + 7n)
      await request(`anvil_setTime`, '0x32')
      await client.mine({ blocks: 1 })
      expect(await now()).to.equal(50n)
    })

    it('shows the pool, and drops from it', async () => {
      await client.setAutomine(false)
      expect(await client.getAutomine()).to.equal(false)
      const hashes = [await send(1), await send(2), await send(3)]
      await client.dropTransaction({ hash: hashes[1] })
      expect(await client.getTxpoolStatus()).to.deep.equal({ pending: 1, queued: 1 })
      expect((await client.getTxpoolContent()).queued[AUTHOR][3].hash).to.equal(hashes[2])
      expect((await client.inspectTxpool()).pending[AUTHOR][1]).to.include(`${BELL}: 0 wei`)
      await client.mine({ blocks: 2 })
      expect(await rung()).to.equal(1)
      await request(`${mode}_removePoolTransactions`, AUTHOR)
      expect(await request('eth_pendingTransactions')).to.deep.equal([])
    })

    it('undoes blocks, and replaces them', async () => {
      const hashes = [await send(1), await send(2), await send(3)]
      await request(`${mode}_rollback`, '0x1')
      expect([await client.getBlockNumber(), await rung()]).to.deep.equal([4n, 2])
      await request(`${mode}_reorg`, 2, [[ring(7), 1]])
      const topics = (await client.getLogs({ fromBlock: 0n })).map((log) => [
        log.blockNumber,
        log.topics[0],
      ])
      expect(topics).to.deep.equal([[4n, word(7)]])
      expect(await request('eth_getTransactionReceipt', hashes[0])).to.equal(null)
    })
  })
}

describe('the provider, for a client of Hardhat or anvil', () => {
  let runtime
  let request
  beforeEach(async () => {
    runtime = await createRuntime({ root })
    request = requestsTo(runtime)
    await request('eth_sendTransaction', { data: BELL_CODE })
    await request('eth_sendTransaction', ring(5))
  })

  it('overrides state and block values for one call', async () => {
    const call = (...overrides) => request('eth_call', ring(1), 'latest', ...overrides)
    expect(await call({ [BELL]: { stateDiff: { [word(1)]: word(8) } } })).to.equal(word(5))
    expect(await call({ [BELL]: { state: { [word(1)]: word(8) } } })).to.equal(word(0))
    expect(await call({ [BELL]: { code: reading('47'), balance: '0x9' } })).to.equal(word(9))
    expect(
      await call({ [BELL]: { code: reading('424301') } }, { time: '0x10', number: '0x7' }),
    ).to.equal(word(23))
    const fresh = await request('eth_estimateGas', ring(1), 'latest', { [BELL]: { state: {} } })
    expect(fresh - (await request('eth_estimateGas', ring(1)))).to.equal(17_100)
    expect([await call(), await request('eth_blockNumber')]).to.deep.equal([word(5), '0x3'])
  })

  it('announces transactions, blocks and logs until they are unsubscribed', async () => {
    const heard = []
    runtime.provider.on('message', ({ type, data }) =>
      heard.push([type, data.subscription, data.result]),
    )
    const ids = [
      await request('eth_subscribe', 'newPendingTransactions'),
      await request('eth_subscribe', 'newHeads'),
      await request('eth_subscribe', 'logs', { topics: [word(2)] }),
    ]
    await request('eth_estimateGas', ring(2))
    const hash = await request('eth_sendTransaction', ring(2))
    expect(await request('eth_unsubscribe', ids[0])).to.equal(true)
    await request('eth_sendTransaction', ring(3))
    await request('hardhat_mine', '0x2')
    const brief = heard.map(([type, id, result]) => [
      type,
      ids.indexOf(id),
      result.number ?? result.transactionHash ?? result,
    ])
    expect(brief).to.deep.equal(
      [
        [0, hash],
        [1, '0x4'],
        [2, hash],
        [1, '0x5'],
        [1, '0x6'],
        [1, '0x7'],
      ].map((one) => ['eth_subscription', ...one]),
    )
    expect(await request('eth_getBlockByNumber', 'latest', false)).to.include(heard.at(-1)[2])
  })

  it('measures a transaction alone, whatever shares its block or came after it', async () => {
    const signer = await runtime.getSigner()
    const first = await signer.sendTransaction({ to: STRANGER, value: 1n })
    await runtime.cheats.deal(STRANGER, 100n)
    await expectOurs(first).to.changeEtherBalance(STRANGER, 1n)
    await request('evm_setAutomine', false)
    const second = await signer.sendTransaction({ to: STRANGER, value: 2n })
    const third = await signer.sendTransaction({ to: STRANGER, value: 3n })
    await request('evm_mine')
    await expectOurs(first).to.changeEtherBalance(STRANGER, 1n)
    await expectOurs(second).to.changeEtherBalance(STRANGER, 2n)
    await expectOurs(third).to.changeEtherBalance(STRANGER, 3n)
  })

  it("lets the runtime's signers authorize a delegation", async () => {
    const [payer, owner] = [await runtime.getSigner(0), await runtime.getSigner(1)]
    const authorizationList = [await owner.authorize({ address: BELL })]
    await payer.sendTransaction({ to: owner, data: word(4), authorizationList })
    expect(await request('eth_getStorageAt', owner.address, '0x0')).to.equal(word(4))
  })

  it("gives what ethers would, where the runtime's signers take a shortcut", async () => {
    const signer = await runtime.getSigner()
    await runtime.cheats.fee(7)
    for (const chainId of [31337n, 5n]) {
      await runtime.cheats.chainId(chainId)
      expect((await signer.provider.getNetwork()).chainId).to.equal(chainId)
      const sent = await signer.sendTransaction({ to: BELL, data: word(chainId) })
      const found = await signer.provider.getTransaction(sent.hash)
      expect({ ...sent, signature: sent.signature.serialized }).to.deep.equal({
        ...found,
        signature: found.signature.serialized,
      })
    }
    const misspelt = { to: '0x000000000000000000000000000000000000BeeF', data: '0x' }
    expect((await rejection(signer.call(misspelt))).message).to.include('bad address checksum')
  })

  it('names an invalid jump on both engines', async () => {
    for (const engine of ['wasm', 'reference']) {
      const { call } = await createRuntime({ root, engine })
      expect((await call({ data: '0x600160ff57' })).reason).to.include('InvalidJump')
    }
  })

  describe('with a real anvil', () => {
    let anvil
    before(async () => {
      anvil = await startAnvil()
    })
    after(() => anvil.stop())

    it("takes anvil's dump, and gives one that anvil takes", async () => {
      await anvil.request('anvil_loadState', await request('anvil_dumpState'))
      expect(await anvil.request('eth_getStorageAt', BELL, '0x0', 'latest')).to.equal(word(5))
      await anvil.request('anvil_setStorageAt', BELL, '0x0', word(6))
      request = requestsTo(await createRuntime({ root }))
      await request('anvil_loadState', await anvil.request('anvil_dumpState'))
      expect(await request('eth_call', ring(1))).to.equal(word(6))
      expect(await request('eth_getTransactionCount', AUTHOR)).to.equal('0x2')
      expect((await rejection(request('anvil_loadState', '0x12'))).message).to.include('dumpState')
    })

    it('lists what a call uses as anvil does', async () => {
      const [slots, caller] = ['11', '22'].map((byte) => `0x${byte.repeat(20)}`)
      const code = `0x5f5f5f5f5f73${slots.slice(2)}5af1505f5f5f5f60045afa5061beef31503331506007545000`
      const answers = []
      for (const ask of [anvil.request, request]) {
        await ask('anvil_setCode', slots, '0x600254600155')
        await ask('anvil_setCode', caller, code)
        const { accessList, gasUsed } = await ask('eth_createAccessList', {
          from: AUTHOR,
          to: caller,
        })
        answers.push([
          accessList.sort((left, right) => left.address.localeCompare(right.address)),
          gasUsed,
        ])
      }
      expect(answers[1]).to.deep.equal(answers[0])
      expect(answers[1][0]).to.have.length(3)
    })

    it('resets to a fork, with funded accounts', async () => {
      const fork = await startAnvil()
      try {
        await fork.request('anvil_setBalance', STRANGER, '0x7')
        await fork.request('anvil_setBalance', AUTHOR, '0x0')
        await fork.request('anvil_mine', '0x5')
        await request('hardhat_reset', { forking: { jsonRpcUrl: fork.url, blockNumber: 4 } })
        expect((await request('hardhat_metadata')).forkedNetwork).to.include({ forkBlockNumber: 4 })
        expect(await request('eth_getBalance', STRANGER)).to.equal('0x7')
        expect(await request('eth_getBalance', AUTHOR)).to.equal(toQuantity(10n ** 22n))
        expect(await request('eth_getCode', BELL)).to.equal('0x')
      } finally {
        fork.stop()
      }
    })
  })
})
