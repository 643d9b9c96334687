import { once } from 'node:events'
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect } from 'chai'
import { toBeHex } from 'ethers'
import { loadConfig } from '#compiler'
import { RemoteChains, whenLoaded } from '#evm'
import { forkSettings } from '../../packages/project/src/chain/forking.ts'
import { cheatvm } from '../cli/cheatvm.ts'
import { rejection } from '../runtime/hosts.ts'
import { AUTHOR, REGISTRY, SUITE, startNode } from './node.ts'
import { startProxy } from './proxy.ts'

const answer = (response, status, body) =>
  Boolean(response.writeHead(status).end(JSON.stringify(body)))

describe('an RPC endpoint', function () {
  this.timeout(120_000)
  let node
  let proxy
  let folder: string

  const chainAt = (endpoint = {}, options = { cacheDirectory: () => folder }) =>
    new RemoteChains(options).at({ url: proxy.url, backoffMilliseconds: 1, ...endpoint })
  const asked = (method) => proxy.requests.filter(({ calls }) => calls[0].method === method)
  const cacheFiles = () =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((it) => it.endsWith('.log'))
  async function slotAt(chain, number, slot = 0n) {
    const state = await chain.stateAt(number)
    return whenLoaded(() => state.storage(REGISTRY, slot))
  }

  before(async () => {
    await cheatvm(['build'], { cwd: SUITE })
    node = await startNode()
  })
  after(() => node?.stop())
  beforeEach(async () => {
    folder = mkdtempSync(join(tmpdir(), 'cheatvm-rpc-'))
    proxy = await startProxy(node.url)
  })
  afterEach(() => {
    proxy.stop()
    rmSync(folder, { recursive: true })
  })

  describe('and its quirks', () => {
    const error = { code: -32600, message: 'batch too large' }
    const REFUSALS = {
      'a list of one error': [200, [{ id: 0, error }]],
      'one error': [400, { id: null, error }],
      'an error for each': [200, [0, 1, 2].map((id) => ({ id, error }))],
      'HTTP 500': [500, 'no'],
      'HTTP 403': [403, 'no'],
    }
    for (const [name, [status, body]] of Object.entries(REFUSALS)) {
      it(`may refuse batches and eth_getAccountInfo with ${name}`, async () => {
        let refusals = 0
        proxy.tamper = ({ calls, response }) =>
          (calls.length > 1 || calls[0].method === 'eth_getAccountInfo') &&
          ++refusals &&
          answer(response, status, body)
        const chain = chainAt()
        expect(await chain.account(REGISTRY, 2n)).to.include({ balance: 5n, nonce: 1n })
        expect(await chain.account(AUTHOR, 2n)).to.include({ nonce: 2n, code: '0x' })
        expect(refusals).to.equal(2)
      })
    }

    it('gets no batch of more than three, and may stop giving whole accounts', async () => {
      const chain = chainAt()
      await chain.account(AUTHOR, 2n)
      proxy.tamper = ({ calls, response }) => calls.length === 1 && answer(response, 403, 'no')
      expect(await chain.account(REGISTRY, 2n)).to.include({ balance: 5n })
      expect(proxy.requests.map(({ calls }) => calls.length).sort()).to.deep.equal([1, 1, 3, 3])
    })

    const LIMITS = [
      ...[429, -32005, -32007, -32012].map((code) => ({ id: 0, error: { code, message: 'no' } })),
      ...['rate exceeded', 'credits limited to 60/sec', 'request limit reached'].map((message) => ({
        error: { code: -32000, message },
      })),
      { code: 429, message: 'no' },
    ]
    for (const limit of LIMITS) {
      it(`is asked again after ${JSON.stringify(limit)} under HTTP 200`, async () => {
        proxy.tamper = ({ response }) => proxy.requests.length < 3 && answer(response, 200, limit)
        expect(await chainAt().client.request('eth_chainId', [])).to.equal('0x4d2')
      })
    }

    it('may give "0x" for an empty slot', async () => {
      proxy.disguise.eth_getStorageAt = '0x'
      expect(await slotAt(chainAt(), 2n)).to.equal(0n)
    })

    it('may be named without a scheme', async () => {
      for (const host of ['127.0.0.1', 'localhost'])
        expect(await slotAt(chainAt({ url: proxy.url.replace(/.*:/, `${host}:`) }), 2n)).to.equal(
          1n,
        )
    })
  })

  describe('behind a proxy', () => {
    const withVariables = (url, variables) =>
      chainAt({ url, retries: 0, environmentVariables: new Map(Object.entries(variables)) })

    it('is reached through HTTP_PROXY, with its login', async () => {
      const HTTP_PROXY = proxy.url.replace('http://', 'ann:word@')
      expect(await slotAt(withVariables(`${node.url}/key`, { HTTP_PROXY }), 2n)).to.equal(1n)
      const [{ path, headers }] = asked('eth_getStorageAt')
      expect(path).to.equal(`${node.url}/key`)
      expect(headers['proxy-authorization']).to.equal(`Basic ${btoa('ann:word')}`)
    })

    it('is reached directly under NO_PROXY, or if only the other scheme has a proxy', async () => {
      await slotAt(withVariables(node.url, { http_proxy: proxy.url, NO_PROXY: 'a,127.0.0.1' }), 2n)
      await slotAt(withVariables(node.url, { HTTPS_PROXY: proxy.url }), 2n)
      expect(proxy.requests).to.be.empty
    })

    it('gets a tunnel from HTTPS_PROXY', async () => {
      const targets = []
      const gate = createServer().on('connect', ({ url }, socket) => {
        targets.push(url)
        socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n')
      })
      await once(gate.listen(0, '127.0.0.1'), 'listening')
      const { host } = new URL(node.url)
      const HTTPS_PROXY = `http://127.0.0.1:${gate.address().port}`
      const { message } = await rejection(
        withVariables(`https://${host}`, { HTTPS_PROXY }).latestNumber(),
      )
      gate.close()
      expect(targets).to.deep.equal([host])
      expect(message).to.contain('(407)').and.contain('Check its URL and the proxy')
    })
  })

  describe('and the cache', () => {
    let slot = 100n
    const SIGNS = {
      'its name': () => delete proxy.disguise.web3_clientVersion,
      "Hardhat's name": () => (proxy.disguise.web3_clientVersion = 'HardhatNetwork/2.26.0/edr'),
      'its accounts': () => delete proxy.disguise.eth_accounts,
      'its chain id': () => (proxy.disguise.eth_chainId = '0x7a69'),
    }
    for (const [sign, reveal] of Object.entries(SIGNS)) {
      it(`keeps nothing of a development node that is known by ${sign}`, async () => {
        proxy.disguise.eth_chainId = '0x1'
        reveal()
        const chain = chainAt()
        const head = await chain.latestNumber()
        for (const value of [7n, 8n]) {
          await node.request('anvil_setStorageAt', REGISTRY, toBeHex(slot, 32), toBeHex(value, 32))
          for (const number of [head, undefined])
            expect(await slotAt(chain, number, slot)).to.equal(value)
          await slotAt(chain, 2n)
        }
        expect(asked('eth_getStorageAt')).to.have.length(6)
        expect(cacheFiles()).to.be.empty
        slot++
      })
    }

    it('does not write the latest block of any node to disk', async () => {
      const chain = chainAt()
      await slotAt(chain, await chain.latestNumber())
      expect(cacheFiles()).to.be.empty
    })

    it("serves a live chain's state again, but not for another endpoint", async () => {
      for (const url of [proxy.url, proxy.url, `${proxy.url}/other`])
        await slotAt(chainAt({ url }), 2n)
      expect(asked('eth_getStorageAt').map(({ path }) => path)).to.deep.equal(['/', '/other'])
    })

    it('sees the blocks that a live chain has added', async () => {
      const chain = chainAt()
      const before = await chain.stateAt(undefined)
      expect(await chain.stateAt(undefined)).to.equal(before)
      await node.request('evm_mine')
      expect((await chain.stateAt(undefined)).block.number).to.equal(before.block.number + 1n)
    })

    it('rebuilds a damaged file', async () => {
      await slotAt(chainAt(), 2n)
      for (const damage of ['', Buffer.alloc(4096), `1 ${REGISTRY}/0 0x7\n`]) {
        writeFileSync(join(folder, cacheFiles()[0]), damage)
        for (const _ of [1, 2]) expect(await slotAt(chainAt(), 2n)).to.equal(1n)
      }
      expect(asked('eth_getStorageAt')).to.have.length(4)
    })

    it('does without a folder that cannot be written', async () => {
      writeFileSync(join(folder, 'file'), '')
      const cacheDirectory = () => join(folder, 'file')
      expect(await slotAt(chainAt({}, { cacheDirectory }), 2n)).to.equal(1n)
    })

    const SETTINGS = {
      'chains = "all"': true,
      'chains = "none"': false,
      'chains = ["mainnet", "zora"]': false,
      'chains = ["mainnet", 1234]': true,
      'endpoints = "remote"': false,
      'endpoints = "^https"': false,
      'endpoints = "^http:"': true,
    }
    for (const [setting, isCached] of Object.entries(SETTINGS)) {
      it(`honours rpc_storage_caching with ${setting}`, async () => {
        const toml = `[profile.default.rpc_storage_caching]\n${setting}`
        writeFileSync(join(folder, 'foundry.toml'), toml)
        const { remoteChains } = forkSettings(loadConfig({ root: folder }))
        const { XDG_CACHE_HOME = '' } = process.env
        process.env.XDG_CACHE_HOME = folder
        await slotAt(remoteChains.at({ url: proxy.url }), 2n).finally(() =>
          Object.assign(process.env, { XDG_CACHE_HOME }),
        )
        expect(cacheFiles()).to.have.length(isCached ? 1 : 0)
      })
    }
  })
})
