import { expect, use } from 'chai'
import { BrowserProvider, Contract, ContractFactory, toBeHex, ZeroHash } from 'ethers'
import { createPublicClient, createWalletClient, custom } from 'viem'
import { createRuntime, defineCheatcodes } from '#api'
import { Tape } from '../../packages/cheatcodes/src/tape.ts'
import { matchers } from '../../packages/mocha/src/chai/index.ts'
import { failure, project } from '../compiler/project.ts'
import { requestsTo, startAnvil } from './anvil.ts'
import { SHOP } from './shop.ts'

use(matchers)

const KEY = `0x${'5e'.repeat(32)}`
const ASKER = `interface Oracle { function ask() external returns (uint256); }
contract Asker {
  function run(Oracle oracle) external {
    uint256 answer = oracle.ask();
    assembly { log1(0, 0, answer) }
    require(answer == 0, "asked");
  }
}`
const FULL = ['Till.check:11', 'Till.pay:7', 'Shop.buy:20']

/** The frames before the first that is JavaScript's. */
function topFrames({ stack }) {
  const frames = stack.match(/^ {4}at .*/gm)
  const end = frames.findIndex((frame) => !frame.includes('.sol:'))
  return frames
    .slice(0, end)
    .map((frame) => frame.replace(/ +at (\S+) .*\.sol(:\d+):\d+\)/, '$1$2'))
}
const framesOf = async (promise) => topFrames(await failure(promise))

describe('a revert in a TypeScript test', () => {
  const { root, json } = project({ ...SHOP, 'src/Asker.sol': ASKER })
  let asked = 0
  const oracle = defineCheatcodes({
    name: 'oracle',
    cheats: (cheat) => [
      cheat('ask() returns (uint256 privateKey)', 'Counts its calls.', () => {
        asked++
        return BigInt(KEY)
      }),
    ],
  })
  let runtime
  let shop
  let reset
  before(async () => {
    runtime = await createRuntime({ root, cheatcodes: [oracle] })
    reset = runtime.fixture(() => runtime.deploy('Shop', [1]))
  })
  beforeEach(async () => {
    shop = await reset()
  })

  it('has the Solidity lines of a transaction, an estimate, a call and a deployment', async () => {
    await shop.buy(3)
    expect(await framesOf(shop.buy(8))).to.eql(FULL)
    expect(await framesOf(shop.buy.estimateGas(8))).to.eql(FULL)
    expect(await framesOf(shop.quote(0))).to.eql(['Shop.quote:23'])
    expect(await framesOf(shop.quote(3))).to.eql(['Shop.quote:24'])
    expect(await framesOf(runtime.deploy('Shop', [100]))).to.eql(['Shop.constructor:17'])
  })

  it('has them through ethers and viem, on code from artifacts', async () => {
    const { provider, accounts } = await createRuntime({ root })
    const { abi, bytecode } = json('out/Shop.sol/Shop.json')
    const signer = await new BrowserProvider(provider, undefined, { cacheTimeout: -1 }).getSigner()
    const plain = await new ContractFactory(abi, bytecode, signer).deploy(1)
    expect(await framesOf(plain.buy(11))).to.eql(FULL)
    expect(await framesOf(plain.buy(11, { gasLimit: 100_000 }))).to.eql(FULL)
    expect(await framesOf(plain.quote(0))).to.eql(['Shop.quote:23'])

    const transport = custom(provider, { retryCount: 0 })
    const buying = { abi, address: plain.target, functionName: 'buy', args: [11n] }
    const wallet = createWalletClient({ transport, account: accounts[0] })
    expect(await framesOf(wallet.writeContract({ ...buying, chain: null }))).to.eql(FULL)
    expect(await framesOf(createPublicClient({ transport }).simulateContract(buying))).to.eql(FULL)
  })

  it('has them for a request whose parameters are frozen', async () => {
    const params = Object.freeze([await shop.buy.populateTransaction(11)])
    expect(await framesOf(runtime.provider.request({ method: 'eth_call', params }))).to.eql(FULL)
  })

  it('has them when it is mined from the pool', async () => {
    const request = requestsTo(runtime)
    await request('evm_setAutomine', false)
    const sent = await shop.buy(11, { gasLimit: 100_000 })
    await request('evm_mine')
    await request('evm_setAutomine', true)
    expect(await framesOf(sent.wait())).to.eql(FULL)
    expect(await framesOf(expect(sent).not.to.be.reverted)).to.eql(FULL)
  })

  it('has none once the same transaction has succeeded', async () => {
    const buy = () => shop.buy(5, { gasLimit: 100_000 })
    const till = await shop.till()
    await runtime.cheats.store(till, ZeroHash, toBeHex(9, 32))
    await failure(buy())
    const [hash] = (await shop.runner.provider.getBlock('latest')).transactions
    expect((await shop.runner.provider.getTransactionReceipt(hash)).status).to.equal(0)
    await reset()
    const sent = await buy()
    expect(sent.hash).to.equal(hash)
    expect(await framesOf(expect(sent).to.be.reverted)).to.eql([])
  })

  it('has them in a failed matcher', async () => {
    expect(await framesOf(expect(shop.buy(11)).to.be.revertedWith('other'))).to.eql(FULL)
    expect(await framesOf(expect(shop.quote(0)).not.to.be.reverted)).to.eql(['Shop.quote:23'])
    const called = runtime.call(await shop.buy.populateTransaction(11))
    expect(await framesOf(expect(called).not.to.be.reverted)).to.eql(FULL)
  })

  it('is traced on the state that it met, and leaves the present as it is', async () => {
    const { blockNumber: blockTag } = await (await shop.buy(3)).wait()
    const sent = await failure(shop.buy(8))
    await shop.buy(1)
    const past = await failure(shop.quote(3, { blockTag }))
    await reset()
    const { hash } = await shop.buy(2)
    await runtime.cheats.prank(runtime.accounts[1])
    expect([topFrames(sent), topFrames(past)]).to.eql([FULL, ['Shop.quote:24']])

    const next = await shop.buy(1)
    expect((await runtime.trace(next)).root.caller).to.equal(runtime.accounts[1].toLowerCase())
    expect((await runtime.trace(hash)).root.function.args).to.eql(['2'])
    expect(
      await new Contract(
        await shop.till(),
        ['function total() view returns (uint)'],
        shop.runner,
      ).total(),
    ).to.equal(3n)
  })

  it('is replayed only once its stack is read', async () => {
    const { play } = Tape.prototype
    let replays = 0
    Tape.prototype.play = function (send) {
      replays++
      return play.call(this, send)
    }
    try {
      await expect(shop.buy(11)).to.be.reverted
      const error = await failure(shop.buy(11))
      expect(replays).to.equal(0)
      expect(topFrames(error)).to.eql(FULL)
      expect(replays).to.be.above(0)
    } finally {
      Tape.prototype.play = play
    }
  })

  it('runs no handler again, and shows no secret in the call tree', async () => {
    const asker = await runtime.deploy('Asker')
    const error = await failure(asker.run(oracle.address))
    expect(topFrames(error)).to.eql(['Asker.run:6'])
    const trace = await runtime.trace(error)
    expect(asked).to.equal(1)
    expect(trace.text).to.include('Cheats::ask()').and.include('<pk>')
    const shown = JSON.stringify(trace, (_, value) =>
      typeof value === 'bigint' ? `${value}` : value,
    )
    expect(shown)
      .not.to.include(KEY.slice(2))
      .and.not.include(`${BigInt(KEY)}`)
  })

  it('follows the answer of a hook without asking it again', async () => {
    let answers = 0
    const remove = runtime.inspect({
      enter({ depth }) {
        if (depth === 0) return
        answers++
        return { status: 'revert', output: Uint8Array.of(1) }
      },
    })
    try {
      const error = await failure(shop.buy(1))
      expect(error.stack).to.match(/at Till\.pay \(<unknown>\)\n +at Shop\.buy \(.*Shop\.sol:20:/)
      expect((await runtime.trace(error)).root.steps[0].output).to.equal('0x01')
      expect(answers).to.equal(1)
    } finally {
      remove()
    }
  })

  it('has a call tree, as any transaction has', async () => {
    const { text } = await runtime.trace(await (await shop.buy(3)).wait())
    expect(text.replace(/\[\d+\] /g, '').split('\n')).to.eql([
      '  Shop::buy(3)',
      '    ├─ Till::pay(3)',
      '    │   ├─ emit Paid(amount: 3)',
      '    │   └─ ← [Stop]',
      '    └─ ← [Stop]',
    ])
    const { root: call } = await runtime.trace(
      await runtime.call(await shop.buy.populateTransaction(9)),
    )
    expect(call.steps[0]).to.include({ label: 'Till', status: 'revert', result: 'Full(12)' })
    expect((await failure(runtime.trace(KEY))).message).to.include('no transaction')
  })

  describe('beside anvil', () => {
    let anvil
    before(async () => {
      anvil = await startAnvil('--steps-tracing', '--hardfork', 'osaka')
    })
    after(() => anvil.stop())

    it('has the same debug traces', async () => {
      const { abi, bytecode } = json('out/Shop.sol/Shop.json')
      const factory = new ContractFactory(abi, bytecode)
      const [from] = runtime.accounts
      const calling = (name, ...args) => ({
        to: shop.target,
        data: factory.interface.encodeFunctionData(name, args),
      })
      const messages = [
        await factory.getDeployTransaction(1),
        await factory.getDeployTransaction(100),
        calling('buy', 3),
        calling('buy', 8),
        calling('quote', 3),
        calling('close'),
        { data: '0x5b5f56', gas: '0xd000' },
        { data: '0x60015f555f5f555f5ffe' },
        { data: '0x0c' },
        { to: from, value: '0x1' },
      ].map((message) => ({ from, gas: '0x100000', ...message }))
      const settings = [
        { tracer: 'callTracer' },
        { tracer: 'callTracer', tracerConfig: { withLog: true } },
        { tracer: 'callTracer', tracerConfig: { onlyTopCall: true } },
        {},
        { enableMemory: true, enableReturnData: true, disableStack: true, disableStorage: true },
      ]
      const traceOn = async (request) => {
        const traces = []
        for (const message of messages) {
          const tried = await request('debug_traceCall', message, 'latest', settings[0])
          await request('eth_sendTransaction', message).catch(() => {})
          const { transactions } = await request('eth_getBlockByNumber', 'latest', false)
          traces.push(tried)
          for (const one of settings)
            traces.push(await request('debug_traceTransaction', transactions[0], one))
        }
        return traces
      }
      const expected = await traceOn(anvil.request)
      const actual = await traceOn(requestsTo(await createRuntime({ root })))
      for (const [index, trace] of expected.entries())
        expect(actual[index], `trace ${index}`).to.eql(trace)
    })

    it('has its lines on a fork', async () => {
      const fork = await createRuntime({ root, fork: { url: anvil.url, caches: false } })
      expect(await framesOf((await fork.deploy('Shop', [1])).buy(11))).to.eql(FULL)
    })
  })
})
