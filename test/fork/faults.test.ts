import {
  appendFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect } from 'chai'
import { createRuntime } from '#api'
import { cheatvm, startCheatvm, testsIn } from '../cli/cheatvm.ts'
import { AUTHOR, REGISTRY, SUITE, startNode } from './node.ts'
import { startProxy } from './proxy.ts'

const KEY = 'secret-key-9876543210'
const STATE_METHODS = /^eth_get(StorageAt|Balance|Code|TransactionCount|AccountInfo)$/

const asksFor = (calls, pattern) => calls.some(({ method }) => pattern.test(method))
const answer = (response, status, body, headers = {}) =>
  Boolean(response.writeHead(status, headers).end(body))
const withError =
  (message) =>
  ({ replies }) => {
    for (const reply of replies)
      Object.assign(reply, { result: undefined, error: { code: -32000, message } })
  }

/** What each does to a reply, and what a test then fails with if it never stops. */
const FAULTS = {
  'HTTP 429': [
    ({ response }) => answer(response, 429, 'slow down', { 'retry-after': '0' }),
    'failed after 3 tries: HTTP 429',
  ],
  'HTTP 500': [({ response }) => answer(response, 500, 'oops'), 'failed after 3 tries: HTTP 500'],
  'a cut body': [
    ({ response, replies }) => answer(response, 200, JSON.stringify(replies).slice(0, 30)),
    'cut short',
  ],
  'a dropped connection': [({ response }) => Boolean(response.destroy()), 'the connection failed'],
  'a rate limit in JSON-RPC': [withError('rate limit reached'), 'error -32000: rate limit reached'],
  'a reply with another id': [
    ({ replies }) => void Object.assign(replies[0], { id: 99 }),
    'no answer',
  ],
}
const LASTING_FAULTS = {
  'a null': [
    ({ replies }) => void Object.assign(replies[0], { result: null }),
    'gave nothing in place of a number',
  ],
  'text that is no number': [
    ({ replies }) => void Object.assign(replies[0], { result: '0xzz' }),
    'gave a malformed string',
  ],
  'pruned state': [withError('missing trie node 0xabc'), 'an archive node is needed'],
  'an error that repeats the key': [
    withError(`bad key ${KEY} or token-0123456789`),
    'bad key <hidden> or <hidden>',
  ],
  'HTTP 401': [
    ({ response }) => answer(response, 401, `no ${KEY}`),
    'HTTP 401. Check its URL and key',
  ],
}

describe('forks through a faulty proxy', function () {
  this.timeout(120_000)
  let node: Awaited<ReturnType<typeof startNode>>
  let proxy: Awaited<ReturnType<typeof startProxy>>
  let cache: string

  const options = (env = {}) => ({
    cwd: SUITE,
    env: { ...node.env, NODE_URL: `${proxy.url}/v2/${KEY}`, XDG_CACHE_HOME: cache, ...env },
  })
  const ARGS = ['test', '--match-contract', 'ReadsTest', '-j', '1']
  const cacheFiles = () =>
    readdirSync(cache, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.log'))
      .map((name) => join(cache, name))
  const stateRequests = () => proxy.requests.filter(({ calls }) => asksFor(calls, STATE_METHODS))

  async function reasons(flags = [], env = {}) {
    const run = await cheatvm([...ARGS, '--json', ...flags], options(env))
    expect(run.stdout + run.stderr).not.to.contain(KEY)
    return [...testsIn(run)].toSorted().map(([, { reason }]) => reason)
  }

  async function expectRightResults(flags = [], env = {}) {
    expect(await reasons(flags, env)).to.deep.equal([
      'the read went through',
      'next call did not revert as expected',
      null,
    ])
  }

  before(async () => {
    await cheatvm(['build'], { cwd: SUITE })
    node = await startNode()
  })
  after(() => node?.stop())

  beforeEach(async () => {
    cache = mkdtempSync(join(tmpdir(), 'cheatvm-rpc-'))
    proxy = await startProxy(node.url)
  })
  afterEach(() => {
    proxy.stop()
    rmSync(cache, { recursive: true })
  })

  it('gets past every passing fault, and past batch replies in another order', async () => {
    const faults = Object.values(FAULTS).map(([fault]) => fault)
    let count = 0
    proxy.tamper = (exchange) => {
      exchange.replies.reverse()
      if (exchange.calls.length > 1) return false
      const attempts = proxy.requests.filter(
        ({ calls }) => JSON.stringify(calls) === JSON.stringify(exchange.calls),
      )
      return attempts.length === 1 ? faults[count++ % faults.length](exchange) : undefined
    }
    await expectRightResults()
    expect(count).to.be.at.least(faults.length)
  })

  for (const [name, [fault, message]] of Object.entries({ ...FAULTS, ...LASTING_FAULTS })) {
    it(`fails each test that meets ${name}, and caches nothing of it`, async () => {
      proxy.tamper = (exchange) => asksFor(exchange.calls, /StorageAt/) && fault(exchange)
      for (const reason of await reasons())
        expect(reason).to.contain('eth_getStorageAt').and.contain(message)
      expect(
        cacheFiles()
          .map((file) => readFileSync(file, 'utf8'))
          .join(),
      )
        .to.contain(REGISTRY)
        .and.not.contain(`${REGISTRY}/`)
    })
  }

  it('gives up on a stalled request, and asks again', async () => {
    let stalls = 1
    proxy.tamper = ({ calls }) => asksFor(calls, /StorageAt/) && stalls-- > 0
    await expectRightResults([], { FOUNDRY_ETH_RPC_TIMEOUT: '2' })
    expect(stalls).to.be.below(0)
  })

  it('waits as long as Retry-After asks', async () => {
    let refusedAt: number
    let pause: number
    proxy.tamper = ({ calls, response }) => {
      if (!asksFor(calls, /chainId/)) return false
      pause = performance.now() - refusedAt
      if (refusedAt) return false
      refusedAt = performance.now()
      return answer(response, 429, '', { 'retry-after': '1' })
    }
    await expectRightResults()
    expect(pause).to.be.at.least(990)
  })

  it('explains in one line why --fork-url cannot be used', async () => {
    const stopped = await startProxy(node.url)
    stopped.stop()
    proxy.tamper = ({ response }) =>
      answer(response, 401, `{"error":{"code":-32600,"message":"unknown key ${KEY}"}}`)
    const faults = {
      [` ${proxy.url}/${KEY}`]: 'unknown key <hidden>. Check its URL and key',
      [`${stopped.url.slice('http://'.length)}/${KEY}`]: '(ECONNREFUSED). Check its URL, and that',
      [`node.invalid/${KEY}`]: 'must be an http:// or https:// URL',
      [`${proxy.url}/${KEY}/\${NOT_SET}`]: 'environment variable `NOT_SET` not found',
    }
    for (const [url, message] of Object.entries(faults)) {
      const { code, stderr } = await cheatvm([...ARGS, '--fork-url', url], options())
      expect(code).to.equal(1)
      const error = stderr.replace(/^Following forge .*\n/, '').trim()
      expect(error).to.contain(message).and.not.contain(KEY).and.not.contain('\n')
    }
  })

  it('fails a test with no stack when its key is wrong', async () => {
    proxy.tamper = ({ response }) => answer(response, 401, 'no')
    const { stdout } = await cheatvm(ARGS, options())
    expect(stdout)
      .to.contain('HTTP 401. Check its URL and key] setUp()')
      .and.not.match(/^ +at /m)
  })

  it('asks for nothing twice, and for no state in a second run', async () => {
    await expectRightResults()
    const asked = proxy.requests.map(({ calls }) => JSON.stringify(calls))
    expect(new Set(asked).size).to.equal(asked.length)
    expect(proxy.requests[0].headers.authorization).to.equal('Bearer token-0123456789')
    expect(cacheFiles().join()).to.contain('1234').and.not.contain(KEY)
    proxy.requests.length = 0
    await expectRightResults()
    expect(stateRequests()).to.be.empty
    await expectRightResults(['--no-storage-caching'])
    expect(stateRequests()).not.to.be.empty
  })

  it('uses a cache that a kill has cut short or that has been damaged', async () => {
    const run = await startCheatvm(ARGS, options())
    proxy.tamper = () => stateRequests().length > 3 && run.child.kill('SIGKILL')
    expect((await run.ended).signal).to.equal('SIGKILL')
    proxy.tamper = undefined
    const [file] = cacheFiles()
    truncateSync(file, readFileSync(file).length - 3)
    await expectRightResults()
    appendFileSync(file, `\n123 ${REGISTRY}/0 0x7\n`)
    proxy.requests.length = 0
    await expectRightResults()
    expect(stateRequests()).to.be.empty
  })

  it('keeps keys out of traces', async () => {
    const { stdout } = await cheatvm(
      [
        'test',
        '--match-contract',
        'Launched',
        '-vvvvv',
        '--fork-url',
        `${proxy.url}/${KEY}`,
        '--fork-block-number',
        '2',
      ],
      options(),
    )
    expect(stdout).to.contain('createSelectFork').and.not.contain(KEY)
  })

  it('gives all threads the same latest block', async () => {
    // No test names block 4, which the chain reaches right after the first question.
    const heads = ['0x1']
    proxy.tamper = ({ calls, replies }) => {
      if (asksFor(calls, /blockNumber/)) replies[0].result = heads.pop() ?? '0x4'
    }
    await cheatvm(
      ['test', '--mc', 'Launched|Rpc', '--nmt', 'test_logs', '-j', '2', '--fork-url', proxy.url],
      options({ NODE_URL: proxy.url }),
    )
    const blocks = stateRequests().map(({ calls }) => calls[0].params.at(-1))
    expect(blocks).to.include('0x1').and.not.include('0x4')
    expect(cacheFiles().join()).not.to.match(/\/1-/)
  })

  async function forkAfter(transaction) {
    proxy.tamper = ({ calls, replies: [{ result }] }) => {
      if (!asksFor(calls, /getBlockByNumber/) || !result) return
      const extras = { sendRoot: '0x00', mixHash: null, nonce: null, totalDifficulty: undefined }
      Object.assign(result, extras)
      const hash = `0x${'7e'.repeat(32)}`
      if (calls[0].params[1]) result.transactions.unshift({ hash, from: AUTHOR, ...transaction })
    }
    const args = ['test', '--json', '-j', '1', '--match-test', 'test_beforeATransaction']
    const [result] = testsIn(await cheatvm(args, options())).values()
    return result
  }

  it("takes an L2's extra fields, and skips its system transactions in a replay", async () => {
    const arbitrum = { type: '0x6a', from: `0x${'a4b05'.padStart(40, '0')}` }
    const legacy = { type: '0x0', from: `0x${'00'.repeat(20)}` }
    for (const transaction of [{ type: '0x7e', mint: '0x0' }, arbitrum, legacy])
      expect(await forkAfter(transaction)).to.include({ status: 'Success' })
  })

  it('replays a priority fee above the maximum fee, which Arbitrum allows', async () => {
    const fees = { maxFeePerGas: '0xffffffff', maxPriorityFeePerGas: '0xffffffffff' }
    const transfer = { type: '0x2', to: AUTHOR, gas: '0x5208', ...fees }
    expect(await forkAfter(transfer)).to.include({ status: 'Success' })
  })

  it('refuses to fork after a transaction that it cannot replay', async () => {
    const { reason } = await forkAfter({ type: '0x7b' })
    expect(reason).to.contain(`cannot replay transaction 0x${'7e'.repeat(32)}: its type, 0x7b,`)
  })

  for (const engine of ['wasm', 'reference']) {
    it(`forks a runtime on the ${engine} engine`, async () => {
      const fork = { url: proxy.url, blockNumber: 2, headers: { 'x-key': KEY }, caches: false }
      const { provider, cheats } = await createRuntime({ root: cache, engine, fork })
      const request = (method, ...params) => provider.request({ method, params })
      expect(await request('eth_chainId')).to.equal('0x4d2')
      expect(await request('eth_getBalance', REGISTRY, 'latest')).to.equal('0x5')
      expect(await request('eth_getTransactionCount', AUTHOR, 'latest')).to.equal('0x2')
      await request('eth_sendTransaction', {
        from: AUTHOR,
        to: `0x${'12'.repeat(20)}`,
        value: '0x9',
      })
      expect(await cheats.balanceOf(`0x${'12'.repeat(20)}`)).to.equal(9n)
      expect(BigInt(await cheats.load(REGISTRY, `0x${'00'.repeat(32)}`))).to.equal(1n)
      expect(proxy.requests[0].headers['x-key']).to.equal(KEY)
    })
  }
})
