import { expect } from 'chai'
import {
  BrowserProvider,
  Contract,
  ContractFactory,
  hexlify,
  id,
  toBeHex,
  verifyMessage,
  verifyTypedData,
  Wallet,
  zeroPadValue,
} from 'ethers'
import { ContractFunctionRevertedError, createWalletClient, custom, publicActions } from 'viem'
import { privateKeyToAccount } from 'viem/accounts'
import { foundry } from 'viem/chains'
import { createRuntime } from '#api'
import { artifact, calldata, KEY, rejection, root } from './hosts.ts'

const STRANGER = '0x000000000000000000000000000000000000bEEF'
const TRANSFER = id('Transfer(address,address,uint256)')
const DOMAIN = { name: 'Test', chainId: 31337 }
const TYPES = { Note: [{ name: 'amount', type: 'uint256' }] }

describe('runtime.provider', () => {
  let runtime
  let compiled
  const request = (method, ...params) => runtime.provider.request({ method, params })
  before(async () => {
    compiled = await artifact('runtime', 'Token')
  })
  beforeEach(async () => {
    runtime = await createRuntime({ root })
  })

  describe('under ethers', () => {
    let provider
    beforeEach(() => {
      provider = new BrowserProvider(runtime.provider, undefined, { cacheTimeout: -1 })
    })
    afterEach(() => provider.destroy())

    const signers = {
      'a funded account': () => provider.getSigner(),
      'a wallet': () => new Wallet(hexlify(KEY), provider),
    }
    for (const [kind, getSigner] of Object.entries(signers)) {
      for (const baseFee of [0n, 7n]) {
        it(`deploys, sends and reads from ${kind}, at a base fee of ${baseFee}`, async () => {
          await runtime.cheats.fee(baseFee)
          const factory = new ContractFactory(compiled.abi, compiled.code, await getSigner())
          const token = await factory.deploy(10n)
          const receipt = await (await token.transfer(STRANGER, 4n)).wait()
          expect(receipt).to.include({ status: 1, blockNumber: 3, gasPrice: baseFee })
          expect(receipt.logs[0].args.toArray()).to.deep.equal([runtime.accounts[0], STRANGER, 4n])
          expect(await token.balanceOf(STRANGER)).to.equal(4n)
          expect(await token.queryFilter(token.filters.Transfer(null, STRANGER))).to.have.length(1)
          const block = await provider.getBlock(3, true)
          expect(block.prefetchedTransactions[0]).to.include({ hash: receipt.hash, nonce: 1 })
          expect(block.parentHash).to.equal((await provider.getBlock(2)).hash)
        })
      }
    }

    it('puts revert data where ethers looks for it', async () => {
      const { target } = await runtime.deploy('Token', [1n])
      const token = new Contract(target, compiled.abi, await provider.getSigner(1))
      expect((await rejection(token.mint(STRANGER, 1))).reason).to.equal('not the owner')
      const { revert } = await rejection(token.transfer.staticCall(STRANGER, 5))
      expect([revert.name, ...revert.args]).to.deep.equal(['TooPoor', 0n, 5n])
    })

    it('words its refusals so that ethers knows them', async () => {
      const wallet = new Wallet(hexlify(KEY), provider)
      await wallet.sendTransaction({ to: STRANGER })
      const codeOf = async (fields) =>
        (await rejection(wallet.sendTransaction({ to: STRANGER, ...fields }))).code
      expect(await codeOf({ nonce: 0 })).to.equal('NONCE_EXPIRED')
      expect(await codeOf({ value: 10n ** 30n })).to.equal('INSUFFICIENT_FUNDS')
    })

    it('signs messages, typed data and transactions', async () => {
      const signer = await provider.getSigner(3)
      expect(verifyMessage('hi', await signer.signMessage('hi'))).to.equal(signer.address)
      const signature = await signer.signTypedData(DOMAIN, TYPES, { amount: 5 })
      expect(verifyTypedData(DOMAIN, TYPES, { amount: 5 }, signature)).to.equal(signer.address)
      for (const fees of [{}, { gasPrice: 3n }]) {
        const raw = await signer.signTransaction({ to: STRANGER, value: 1n, ...fees })
        const { hash } = await provider.broadcastTransaction(raw)
        expect((await provider.getTransaction(hash)).from).to.equal(signer.address)
      }
      const refusal = await rejection(request('personal_sign', '0x00', STRANGER))
      expect(refusal.message).to.include("not one of the runtime's accounts")
    })

    it('tells listeners of events', async () => {
      const token = await runtime.deploy('Token', [10n])
      const heard = []
      await token.once('Transfer', (_from, _to, value) => heard.push(value))
      while (heard.length === 0) {
        await token.transfer(STRANGER, 0n)
        await new Promise((resolve) => setTimeout(resolve, 20))
      }
      expect(heard).to.deep.equal([0n])
    })
  })

  describe('under viem', () => {
    const clientFor = (account) =>
      createWalletClient({ account, chain: foundry, transport: custom(runtime.provider) }).extend(
        publicActions,
      )
    const accounts = {
      'a funded account': () => runtime.accounts[0],
      'a local account': () => privateKeyToAccount(hexlify(KEY)),
    }
    for (const [kind, getAccount] of Object.entries(accounts)) {
      it(`deploys, sends, reads and reverts from ${kind}`, async () => {
        await runtime.cheats.fee(7n)
        const client = clientFor(getAccount())
        const abi = JSON.parse(compiled.abi.formatJson())
        const hash = await client.deployContract({ abi, bytecode: compiled.code, args: [10n] })
        const { contractAddress: address } = await client.waitForTransactionReceipt({ hash })
        const transfer = (value) =>
          client.writeContract({ abi, address, functionName: 'transfer', args: [STRANGER, value] })
        await transfer(4n)
        const read = { abi, address, functionName: 'balanceOf', args: [STRANGER] }
        expect(await client.readContract(read)).to.equal(4n)
        const events = await client.getContractEvents({ abi, address, fromBlock: 0n })
        expect(events.map(({ args }) => args.value)).to.deep.equal([10n, 4n])
        const error = await rejection(transfer(7n))
        const { data } = error.walk((cause) => cause instanceof ContractFunctionRevertedError)
        expect(data).to.deep.include({ errorName: 'TooPoor', args: [6n, 7n] })
      })
    }

    it('takes authorizations and blob hashes', async () => {
      const probe = await runtime.deploy('Probe')
      const client = clientFor(privateKeyToAccount(hexlify(KEY)))
      const authorization = await client.signAuthorization({
        contractAddress: probe.target,
        executor: 'self',
      })
      const to = runtime.accounts[0]
      const data = calldata('record()')
      const hash = await client.sendTransaction({ to, data, authorizationList: [authorization] })
      expect((await client.getTransactionReceipt({ hash })).logs).to.have.length(1)
      expect((await client.getTransaction({ hash })).authorizationList).to.have.length(1)

      const blobs = { from: to, to: STRANGER, blobVersionedHashes: [`0x01${'00'.repeat(31)}`] }
      const raw = await request('eth_signTransaction', blobs)
      const receipt = await client.getTransactionReceipt({
        hash: await client.sendRawTransaction({ serializedTransaction: raw }),
      })
      expect(receipt).to.include({ type: 'eip4844', blobGasUsed: 131_072n })
    })

    it('signs typed data that leaves types unused', async () => {
      const signature = await clientFor(runtime.accounts[1]).signTypedData({
        domain: DOMAIN,
        types: { ...TYPES, Unused: [{ name: 'flag', type: 'bool' }] },
        primaryType: 'Note',
        message: { amount: 5n },
      })
      expect(verifyTypedData(DOMAIN, TYPES, { amount: 5 }, signature)).to.equal(runtime.accounts[1])
    })

    it('gives a history of fees', async () => {
      await runtime.cheats.fee(7n)
      await request('eth_sendTransaction', { to: STRANGER, gasPrice: '0x9' })
      const query = { blockCount: 2, rewardPercentiles: [50] }
      expect(await clientFor().getFeeHistory(query)).to.deep.include({
        oldestBlock: 1n,
        baseFeePerGas: [7n, 7n, 7n],
        reward: [[0n], [2n]],
      })
    })
  })

  it('estimates gas that is enough, and barely more', async () => {
    const probe = await runtime.deploy('Probe')
    const nested = [1, 2, 3].reduce(
      (data) => calldata('forward(address,bytes)', probe.target, data),
      calldata('record()'),
    )
    expect(await request('eth_estimateGas', { to: STRANGER })).to.equal('0x5208')
    const message = { to: probe.target, data: nested }
    const gas = BigInt(await request('eth_estimateGas', message))
    expect((await runtime.call({ ...message, gas: (gas * 63n) / 64n - 1n })).status).to.equal(
      'revert',
    )
    expect((await runtime.send({ ...message, gas })).status).to.equal('success')
  })

  it('mines a transaction that fails, and rejects with its data', async () => {
    const probe = await runtime.deploy('Probe')
    const message = { to: probe.target, data: calldata('divide(uint256)', 0) }
    expect(await rejection(request('eth_sendTransaction', message))).to.include({
      code: 3,
      data: calldata('Panic(uint256)', 0x12),
    })
    expect(await request('eth_getBlockReceipts', 'latest')).to.have.nested.property(
      '0.status',
      '0x0',
    )
  })

  it('reads the state of any block that exists', async () => {
    const probe = await runtime.deploy('Probe')
    for (let count = 0; count < 70; count++) await probe.record({ value: 1n })
    await runtime.cheats.roll(100n)
    const { provider } = probe.runner
    const { hash } = await provider.getBlock(40)
    expect(await probe.count({ blockTag: 50 })).to.equal(48n)
    expect(await provider.getBalance(probe, hash)).to.equal(38n)
    expect(await provider.getStorage(probe, 0, 90)).to.equal(toBeHex(70, 32))
    expect(await probe.count()).to.equal(70n)
    expect(await probe.count({ blockTag: 3 })).to.equal(1n)
    expect(await provider.getCode(probe, 0)).to.equal('0x')
    expect((await rejection(request('eth_getCode', STRANGER, '0x65'))).message).to.include(
      'no block 101',
    )
  })

  it('agrees with BLOCKHASH on mined and empty blocks', async () => {
    const probe = await runtime.deploy('Probe')
    await runtime.cheats.roll(5n)
    await probe.record()
    await probe.record()
    for (let number = 0; number < 7; number++) {
      const next = await request('eth_getBlockByNumber', toBeHex(number + 1), false)
      expect(await probe.hashOf(number)).to.equal(next.parentHash)
    }
    expect(await request('eth_getBlockByNumber', '0x8', false)).to.equal(null)
  })

  it('filters logs by block, address and topics', async () => {
    const [token, other] = [
      await runtime.deploy('Token', [9n]),
      await runtime.deploy('Token', [9n]),
    ]
    const stranger = zeroPadValue(STRANGER, 32)
    const filter = await request('eth_newFilter', { topics: [TRANSFER, null, [stranger]] })
    const blocks = await request('eth_newBlockFilter')
    await token.transfer(STRANGER, 1)
    const { blockHash } = await other.transfer(STRANGER, 2)
    await token.transfer(other, 3)
    const amountsOf = async (...args) => (await request(...args)).map(({ data }) => Number(data))
    const cases = [
      [{}, [3]],
      [{ fromBlock: '0x0' }, [9, 9, 1, 2, 3]],
      [{ fromBlock: '0x3', toBlock: '0x4' }, [9, 1]],
      [{ fromBlock: 'earliest', address: [other.target] }, [9, 2]],
      [{ fromBlock: '0x0', topics: [null, null, null, null] }, []],
      [{ blockHash }, [2]],
    ]
    for (const [query, amounts] of cases) {
      expect(await amountsOf('eth_getLogs', query)).to.deep.equal(amounts)
    }
    expect(await amountsOf('eth_getFilterChanges', filter)).to.deep.equal([1, 2])
    expect(await amountsOf('eth_getFilterChanges', filter)).to.deep.equal([])
    expect((await request('eth_getFilterChanges', blocks))[1]).to.equal(blockHash)
    expect(await request('eth_uninstallFilter', filter)).to.equal(true)
    expect((await rejection(request('eth_getFilterChanges', filter))).message).to.equal(
      'filter not found',
    )
  })

  it('hashes, and has no log to turn off', async () => {
    expect(await request('web3_sha3', '0x6869')).to.equal(id('hi'))
    expect(await request('hardhat_setLoggingEnabled', false)).to.equal(null)
  })

  it('refuses bad requests with the usual codes', async () => {
    const cases = [
      [['eth_mine'], -32601, 'the method eth_mine does not exist'],
      [['constructor'], -32601, 'does not exist'],
      [['eth_getBalance', 'alice'], -32602, "the account must be an address, but is 'alice'"],
      [['eth_getBalance', STRANGER, 'soon'], -32602, 'the block must be an unsigned integer'],
      [['eth_call', { data: '0x1' }], -32602, 'transaction.data must be whole bytes of hex'],
      [['eth_call', {}, 'latest', { [STRANGER]: { gas: 1 } }], -32602, 'gas is not supported'],
      [['eth_sendRawTransaction', '0xff'], -32000, 'invalid transaction'],
    ]
    for (const [args, code, message] of cases) {
      const error = await rejection(request(...args))
      expect(error.code).to.equal(code)
      expect(error.message).to.include(message)
    }
  })
})
