import { closeSync, existsSync, openSync } from 'node:fs'
import { expect } from 'chai'
import { testsIn } from './cheatvm.ts'
import { fixture, scratch, shown } from './fixtures.ts'

describe('nothing ends in a false pass', () => {
  let everyday
  let custom
  before(async () => {
    everyday = await fixture('everyday')
    custom = await fixture('custom')
  })

  for (const engine of ['wasm', 'reference']) {
    it(`fails only the test that loops, recurses or hoards memory, on the ${engine} engine`, async () => {
      const flags = `--profile endless --json --engine ${engine} --gas-limit 10000000`
      const run = await everyday.run(`test --mc Early|Endless --timeout 1 ${flags}`)
      const greedy = await everyday.run(`test --mc Greedy ${flags}`)
      const tests = [...testsIn(run), ...testsIn(greedy)]
      const reasons = tests.map(([id, { reason }]) => [id.split(' ')[1], reason])
      expect(Object.fromEntries(reasons)).to.deep.equal({
        'test_early()': null,
        'test_a_before()': null,
        'test_b_loops()':
          'TimeoutError: one call ran for more than 1 s. If it is no endless loop, raise the timeout.',
        'test_c_after()': null,
        'test_allocates()': 'EvmError: MemoryLimitOOG',
        'test_recurses()': 'EvmError: Revert',
        'test_survives()': null,
      })
      const [, loops] = tests.find(([id]) => id.endsWith('test_b_loops()'))
      expect(loops.kind).to.deep.equal({ Unit: { gas: null } })
      expect(run.code).to.equal(1)
    })
  }

  it('neither shows nor stores a gas figure for a test that is cut off', async () => {
    const project = await fixture('everyday')
    const saved = 'EndlessTest:test_b_loops() (gas: 5)'
    project.write({ '.gas-snapshot': saved })
    const command = 'snapshot --profile endless --mt b_loops --timeout 1 --allow-failure'
    expect((await project.run(command)).stdout).to.contain('test_b_loops() (gas: unknown)')
    expect(project.read('.gas-snapshot')).to.equal(saved)
    const { code, stdout } = await project.run(`${command} --check`)
    expect(stdout).to.contain('No gas figure for "EndlessTest::test_b_loops()"')
    expect(code).to.equal(1)
  })

  it('stops an endless loop on Ctrl-C, having streamed the suites before it', async () => {
    const run = await everyday.start(
      'test --mc Early|Endless --profile endless -j 1 --allow-failure',
    )
    await run.until('stdout', '[PASS] test_early()')
    run.child.kill('SIGINT')
    const { stdout, stderr, code } = await run.ended
    expect(stdout).to.include('total tests)').and.not.include('test_b_loops')
    expect(stderr).to.include('interrupted')
    expect(code).to.equal(130)
  })

  it("stops an endless loop in a user's handler on Ctrl-C", async () => {
    const run = await custom.start('test --mt test_spins -j 1')
    await run.until('stdout', 'spinning')
    run.child.kill('SIGINT')
    expect((await run.ended).signal).to.equal('SIGINT')
  })

  const HELD = 'a handler or hook ran for more than 1 s without a pause'

  it('fails only the test whose handler never returns, and shows where it is', async () => {
    const run = await custom.run('test --mt test_spins|test_spoolsOn --timeout 1 -j 1')
    expect(run.stdout)
      .to.include(HELD)
      .and.match(/at spin .*cheatvm.config.ts:\d+/)
    expect(run.stdout).to.match(/without a pause.*\] test_spinsLater/)
    expect([shown(run, 'PASS'), run.code]).to.deep.equal([['test_spoolsOn'], 1])
  })

  it('does so on a worker too', async () => {
    const env = { ON_WORKER: 'spin' }
    const project = await fixture('custom')
    const run = await project.run('test --mc WorkerTest -j 2 --timeout 4 --json', { env })
    const reasons = [...testsIn(run).values()].map(({ reason }) => reason)
    expect(reasons.join()).to.match(/^,Error: a handler or hook ran for more than 4 s/)
  })

  it('ends the run for an endless loop in a timer', async () => {
    const { stderr, code } = await custom.run('test --mt test_timerSpins --timeout 1')
    expect(stderr).to.include(HELD).and.not.include('node:internal')
    expect(code).to.equal(1)
  })

  it("shows only the user's frames when a timer throws outside any test", async () => {
    const project = scratch({
      'test/A.t.sol': 'contract A { function test_a() public {} }',
      'cheatvm.config.ts': "setTimeout(() => { throw new Error('late') }, 1)\nexport default {}",
    })
    const { stderr, code } = await project.run('test')
    expect(stderr)
      .to.match(/late\n\s+at .*cheatvm.config.ts:1/)
      .and.not.include('node:internal')
    expect(code).to.equal(1)
  })

  it('names the limit, with no stack, when code is too large to run', async () => {
    const { stdout, code } = await custom.run('test --mt test_oversizedCode')
    expect(stdout)
      .to.include('cannot run 4194305 bytes of code')
      .and.not.match(/^\s+at /m)
    expect(code).to.equal(1)
  })

  it('crashes, and does not call a proof invalid, when its library cannot be loaded', async () => {
    const project = scratch({
      'foundry.toml': '',
      'test/A.t.sol': `contract A { function test_a() public view {
        (bool success,) = address(8).staticcall{gas: 90_000}(abi.encode(1, 1, 0, 0, 0, 0));
        require(!success);
      } }`,
      'damage.cjs': `const fs = require('node:fs'), { readFileSync } = fs
        fs.readFileSync = (path, ...rest) => {
          if (String(path).includes('mcl-wasm')) throw new Error('the library is damaged')
          return readFileSync(path, ...rest)
        }`,
    })
    expect((await project.run('test')).code).to.equal(0)
    const env = { NODE_OPTIONS: '--require ./damage.cjs' }
    const { stdout, code } = await project.run('test', { env })
    expect([stdout.includes('the library is damaged'), code]).to.deep.equal([true, 1])
  })

  it("holds tests to Osaka's cap on gas under enable_tx_gas_limit", async () => {
    const flags = 'test --mc Standalone --json --enable-tx-gas-limit'
    const reasons = async (more) =>
      [...testsIn(await everyday.run(`${flags} ${more}`)).values()].map(({ reason }) => reason)
    expect(await reasons('--gas-limit 16777216')).to.deep.equal([null])
    expect(await reasons('--gas-limit 16777217')).to.deep.equal([
      'EVM error; transaction validation error: transaction gas limit (16777217) is greater than the cap (16777216)',
    ])
    expect((await reasons('--gas-limit 100'))[0]).to.match(
      /^EVM error; transaction validation error: call gas cost \(\d+\) exceeds the gas limit \(100\)$/,
    )
  })

  it('fails when a handler ends the process with 0', async () => {
    const { stderr, code } = await custom.run('test --mt test_exits')
    expect(stderr).to.include('the process was ended before the command had finished')
    expect(code).to.equal(1)
  })

  for (const [action, cause] of [
    ['exit', 'it exited with code 0'],
    ['hoard', 'out of memory'],
  ]) {
    it(`names the test when a worker dies: ${cause}`, async () => {
      const env = { ON_WORKER: action, NODE_OPTIONS: '--max-old-space-size=100' }
      const run = await custom.run('test --mc WorkerTest -j 2', { env })
      expect(run.stderr)
        .to.include('a worker thread crashed in test_second(uint256) of')
        .and.include(cause)
      expect([run.code, shown(run, 'PASS')]).to.deep.equal([1, []])
    })
  }

  it('fails when standard output is closed', async () => {
    const run = await everyday.start('test --mc Counter')
    run.child.stdout.destroy()
    const { stderr, code } = await run.ended
    expect(stderr).to.include('cannot write to standard output: write EPIPE')
    expect(code).to.equal(1)
  })

  it('fails when the disk is full', async function () {
    if (!existsSync('/dev/full')) this.skip()
    const full = openSync('/dev/full', 'w')
    const { stderr, code } = await everyday
      .run('test --mc Counter --json', { stdio: ['ignore', full, 'pipe'] })
      .finally(() => closeSync(full))
    expect(stderr).to.include('cannot write to standard output: ENOSPC')
    expect(code).to.equal(1)
  })

  it('fails when a result cannot be saved', async () => {
    const { stderr, code } = await everyday.run('snapshot --mc Counter --snap foundry.toml/gas')
    expect(stderr).to.match(/Cannot write .*gas/)
    expect(code).to.equal(1)
  })

  it('survives two cold runs at once, and damaged timings', async () => {
    const project = await fixture('everyday')
    project.write({ 'cache/cheatvm/timings-2.json': '{"cut' })
    const runs = await Promise.all(
      [1, 2].map(() => project.run('test --mc Standalone --force -j 2')),
    )
    expect(runs.map((run) => shown(run, 'PASS'))).to.deep.equal([['test_alone'], ['test_alone']])
  })
})
