import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect } from 'chai'
import { toBeHex, toQuantity } from 'ethers'
import { compilerFlags, foundryBinary } from '../../bench/forge.ts'
import { cheatvm, start, testsIn } from '../cli/cheatvm.ts'
import { SUITE, startNode } from './node.ts'
import { startProxy } from './proxy.ts'

/** Chain ids, each with the times of the hardforks that changed its blob fee. */
const CHAINS = {
  1: [1_746_612_311, 1_765_290_071, 1_767_747_671],
  11155111: [1_741_159_776, 1_761_017_184, 1_761_607_008],
  17000: [1_740_434_112, 1_759_800_000, 1_760_389_824],
  560048: [1_742_999_832, 1_762_365_720, 1_762_955_544],
  42161: [1_750_201_532],
  421614: [1_746_543_285],
  ...Object.fromEntries([56, 97, 100, 33139, 42170].map((id) => [id, [2_000_000_000]])),
}

async function poseAs(nodeUrl, id, timestamp) {
  const proxy = await startProxy(nodeUrl)
  proxy.disguise.eth_chainId = toQuantity(id)
  proxy.tamper = ({ calls, replies: [{ result }] }) => {
    if (!calls[0].method.startsWith('eth_getBlockBy') || !result) return
    Object.assign(result, {
      timestamp: toQuantity(timestamp),
      difficulty: '0x2',
      mixHash: toBeHex(77, 32),
      l1BlockNumber: '0x3e8',
      excessBlobGas: toQuantity(50_000_000),
    })
  }
  return proxy
}

function summarise(run) {
  const rows = [...testsIn(run)].map(([name, { status, reason, kind }]) => [
    name,
    [status, reason, kind.Unit?.gas].join(' | '),
  ])
  return Object.fromEntries(rows)
}

describe('forks, beside forge on one anvil', function () {
  this.timeout(300_000)
  let node: Awaited<ReturnType<typeof startNode>>
  let scratch: string
  let proxies = []

  before(async () => {
    scratch = mkdtempSync(join(tmpdir(), 'cheatvm-fork-'))
    await cheatvm(['build'], { cwd: SUITE })
    node = await startNode()
    proxies = await Promise.all(
      Object.entries(CHAINS).flatMap(([id, times]) =>
        times.flatMap((time) => [time - 1, time]).map((time) => poseAs(node.url, id, time)),
      ),
    )
    node.env.CHAIN_URLS = proxies.map(({ url }) => url).join()
  })

  after(() => {
    for (const server of [node, ...proxies]) server?.stop()
    rmSync(scratch, { recursive: true })
  })

  const RUNS = {
    'the fork cheatcodes': () => [
      '--match-path',
      'test/{Forks,Carried,Chains,Hardforks}.t.sol',
      '--nmc',
      'Mining',
    ],
    'replays under the cap on gas': () =>
      '--mc Capped --enable-tx-gas-limit --gas-limit 16777216'.split(' '),
    '--fork-url': () => [
      '--match-contract',
      'Launched',
      '--fork-url',
      node.url,
      '--fork-block-number',
      '2',
    ],
  }
  for (const [name, flagsOf] of Object.entries(RUNS)) {
    it(`gives forge's verdicts, reasons and gas for ${name}, on both engines`, async () => {
      const flags = ['test', '--json', '--no-storage-caching', '-j', '1', ...flagsOf()]
      const env = { ...node.env, FOUNDRY_CACHE_PATH: 'cache/forge', FOUNDRY_OUT: 'out/forge' }
      const forge = await start(foundryBinary('forge'), [...flags, ...compilerFlags(SUITE)], {
        cwd: SUITE,
        env,
      }).ended
      const expected = summarise(forge)
      for (const [test, summary] of Object.entries(expected)) {
        expect(summary, test).to.match(test.includes('mustFail') ? /^Failure/ : /^Success/)
      }
      if (flags.includes('Mining')) expect(JSON.stringify(expected)).to.contain('; 56 2 2 0;')
      for (const engine of ['wasm', 'reference']) {
        const run = await cheatvm([...flags, '--engine', engine], {
          cwd: SUITE,
          env: { ...node.env, XDG_CACHE_HOME: scratch },
        })
        expect(summarise(run), engine).to.deep.equal(expected)
      }
    })
  }

  it('serves what forge 1.8 adds', async () => {
    const flags = ['test', '--json', '-j', '1', '--mc', 'Newer', '--no-storage-caching']
    const ARBITRUM_URL = proxies.find(({ disguise }) => Number(disguise.eth_chainId) === 42161).url
    const env = { ...node.env, ARBITRUM_URL, FOUNDRY_DYNAMIC_TEST_LINKING: 'false' }
    const failures = async (version) =>
      [...testsIn(await cheatvm([...flags, '--forge', version], { cwd: SUITE, env }))]
        .filter(([, { status }]) => status !== 'Success')
        .map(([id]) => id.split(' ')[1])
    expect(await failures('1.8')).to.deep.equal([])
    expect(await failures('1.7')).to.deep.equal([
      'test_answersArbSys()',
      'test_keepsCheatedFees()',
      'test_keepsHardforkOnForks()',
    ])
  })

  it('lets a helper without cheatcodes run its linked `new`, and nothing else', async () => {
    const flags = ['test', '--json', '-j', '1', '--mp', 'test/Linked.t.sol', '--no-storage-caching']
    const env = { ...node.env, FOUNDRY_DYNAMIC_TEST_LINKING: 'true', FOUNDRY_OUT: 'out/linked' }
    const tests = [...testsIn(await cheatvm(flags, { cwd: SUITE, env }))].toSorted()
    expect(tests.map(([, { status, reason }]) => reason ?? status)).to.deep.equal([
      'Success',
      'Success',
      'next call did not revert as expected',
      'Success',
    ])
  })

  it('forks at the newest block each time, but at the same one when it traces a failure', async () => {
    const flags = ['test', '--json', '-j', '1', '-vvv', '--mc', 'Mining']
    const tests = testsIn(await cheatvm(flags, { cwd: SUITE, env: node.env }))
    const [traced, seesNewBlocks] = [...tests].toSorted().map(([, result]) => result)
    expect(seesNewBlocks.status).to.equal('Success')
    expect(traced.traces[0][1].arena[0].trace.decoded.return_data).to.equal(traced.reason)
  })
})
