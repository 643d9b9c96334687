import { expect } from 'chai'
import { testsIn } from './cheatvm.ts'
import { fixture, scratch, shown } from './fixtures.ts'

function lineOf(source, text) {
  return source.split('\n').findIndex((line) => line.includes(text)) + 1
}

describe('cheatvm.config.ts', () => {
  let project
  before(async () => {
    project = await fixture('custom')
  })

  for (const backend of ['interceptor', 'precompile']) {
    for (const engine of ['wasm', 'reference']) {
      it(`serves cheatcodes and contains their faults, on ${backend} and ${engine}`, async () => {
        const flags = `--backend ${backend} --engine ${engine}`
        const run = await project.run(`test --json --mc ^(Oracle|Fault) -j 1 ${flags}`)
        const reasons = [...testsIn(run)].map(([id, { reason }]) => [id.split(' ')[1], reason])
        const neverSettled =
          'Error: cheats.neverSettles never settled: it waits for nothing that could still happen'
        expect(Object.fromEntries(reasons)).to.deep.equal({
          'test_callsBack()': null,
          'test_cheatErrorReverts()': null,
          'test_precompile()': null,
          'test_prints()': null,
          'testFuzz_stateIsRestored(uint256)': null,
          'test_a_throws()': 'Error: thrown',
          'test_b_rejects()': 'RangeError: the price list is broken',
          'test_c_throwsText()': "Error: cheats.throwsText threw 'only text'",
          'test_d_wrongType()':
            "TypeError: cheats.wrongType returned the wrong type: expected uint256, got 'seven'",
          'test_e_neverSettles()': neverSettled,
          'test_f_neverSettlesAgain()': neverSettled,
          'test_g_throwsInsideCallBack()': 'RangeError: the price list is broken',
          'test_h_forgetsAwait()':
            'Error: a promise that nothing awaits was rejected with Error: lost',
          'test_i_throwsInTimer()':
            'Error: a timer or callback threw SyntaxError: Unexpected end of JSON input',
          'test_z_isUnharmed()': null,
          'setUp()': 'Error: thrown',
        })
        expect(run.stderr).to.include('hello from TypeScript')
      })
    }
  }

  it("shows the lines of the user's TypeScript, which expectRevert cannot swallow", async () => {
    const { stdout, code } = await project.run('test --mt expectsRevert|wrongType|e_never')
    const config = project.read('cheatvm.config.ts')
    expect(stdout).to.include(`prices.ts:${lineOf(project.read('prices.ts'), 'throw new')}:`)
    for (const text of ['await lookUp', "'wrongType()", "'neverSettles()"]) {
      expect(stdout).to.include(`cheatvm.config.ts:${lineOf(config, text)}:`)
    }
    const line = lineOf(project.read('test/Custom.t.sol'), 'plantedFaults.wrongType()')
    expect(stdout)
      .to.match(/test_d_wrongType\(\) \(gas: [1-9]/)
      .and.include(`at FaultsTest.test_d_wrongType (test/Custom.t.sol:${line})`)
      .and.not.include('bundle.cjs')
    expect(code).to.equal(1)
  })

  it('gives up on a slow handler, keeps it from later tests, and still exits', async () => {
    const run = await project.run('test --mc Late --timeout 1 -j 1')
    expect(run.stdout).to.include('cheats.settlesLate did not settle within 1 s')
    expect(shown(run, 'PASS')).to.deep.equal(['test_b_isUnharmed'])
  })

  it('is loaded by workers, which share the tests of one suite', async () => {
    const copy = await fixture('custom')
    const run = await copy.run('test --mc WorkerTest -j 2 --json', { env: { ON_WORKER: 'print' } })
    expect([...testsIn(run).values()].map(({ reason }) => reason)).to.deep.equal([null, 'done'])
    expect(run.stderr).to.include('on a worker')
  })

  it('gives its changes of the environment to a worker that has started before it', async () => {
    const early = scratch({
      'foundry.toml': '',
      'cache/cheatvm/timings-2.json': '{"workers":1}',
      'cheatvm.config.ts': `
        import { existsSync, writeFileSync } from 'node:fs'
        import { setTimeout } from 'node:timers/promises'
        import { isMainThread, threadId, Worker } from 'node:worker_threads'
        import { defineCheatcodes } from 'cheatvm'
        if (isMainThread) {
          process.env.NEXT_THREAD = String(new Worker('', { eval: true }).threadId)
          delete process.env.DROPPED
        }
        async function meet() {
          const { NEXT_THREAD, DROPPED } = process.env
          if (!isMainThread) writeFileSync('seen', \`\${threadId < NEXT_THREAD} \${DROPPED}\`)
          while (!existsSync('seen')) await setTimeout(10)
        }
        const family = defineCheatcodes({ name: 'm', cheats: (cheat) => [cheat('meet()', '', meet)] })
        export default { cheatcodes: [family] }`,
      'test/Early.t.sol': `
        function meet() {
          (bool ok,) = address(0x711 << 148).call(abi.encodeWithSignature("meet()"));
          require(ok);
        }
        contract FirstTest { function test_first() public { meet(); } }
        contract SecondTest { function test_second() public { meet(); } }`,
    })
    const run = await early.run('test -j 2 --timeout 20', { env: { DROPPED: 'kept' } })
    expect(shown(run, 'PASS'), run.stderr).to.deep.equal(['test_first', 'test_second'])
    expect(early.read('seen')).to.equal('true undefined')
  })

  it('lets each thread see what another has set with setEnv', async () => {
    const run = await (await fixture('custom')).run('test --mc VariablesTest -j 2 --json')
    expect([...testsIn(run).values()].map(({ reason }) => reason)).to.deep.equal([null, 'seen'])
  })

  const family = (name, signature) =>
    `defineCheatcodes({ name: '${name}', cheats: (cheat) => [cheat('${signature}', '', () => {})] })`
  const faulty = {
    'export const other = 1': 'exports no settings',
    'export default { fuzz: {} }': 'unknown setting "fuzz"',
    'export default { cheatcodes: [{}] }':
      '"cheatcodes" must be a list of what defineCheatcodes returns',
    'throw new Error("too early")': 'cheatvm.config.ts:2:',
    'export default {': 'cannot load',
    [`export default { cheatcodes: [${family('one', 'ping()')}, ${family('two', 'ping()')}] }`]:
      '"ping()" in the family "two" and "ping()" in the family "one" share the selector',
  }
  for (const [source, message] of Object.entries(faulty)) {
    it(`is refused with: ${message}`, async () => {
      const config = `import { defineCheatcodes } from 'cheatvm'\n${source}`
      const { stderr, code } = await scratch({
        'foundry.toml': '',
        'cheatvm.config.ts': config,
      }).run('test')
      expect(stderr).to.include(message)
      expect(code).to.equal(1)
    })
  }
})

describe('cheatvm generate', () => {
  it('notices a stale file, and overwrites only its own', async () => {
    const project = await fixture('custom')
    expect((await project.run('generate --check')).code).to.equal(0)
    project.edit('cheatvm.config.ts', 'say(string text)', 'shout(string text)')
    expect((await project.run('generate --check')).stderr).to.include('is out of date')
    await project.run('generate --no-types')
    expect(project.read('test/Cheatcodes.sol')).to.include(
      'function shout(string calldata text) external;',
    )

    const { stderr, code } = await project.run('generate --out test/Custom.t.sol')
    expect(stderr).to.include('is not a generated file')
    expect(code).to.equal(1)
    expect(project.read('test/Custom.t.sol')).to.include('contract OracleTest')
  })

  it('keeps the types up to date in a project with no cheatcodes', async () => {
    const project = scratch({ 'foundry.toml': '', 'src/A.sol': 'contract A { uint public one; }' })
    expect((await project.run('generate')).code).to.equal(0)
    expect((await project.run('generate --check')).code).to.equal(0)
    project.edit('test/cheatvm-types.d.ts', 'one()', 'two()')
    expect((await project.run('generate --check')).stderr).to.include('d.ts is out of date')
    expect(project.has('test/Cheatcodes.sol')).to.equal(false)
  })
})

describe('cheatvm init', () => {
  it('makes a project whose tests pass', async () => {
    const folder = scratch()
    await folder.run('init new')
    const run = await folder.run('test --root new')
    expect(shown(run, 'PASS')).to.deep.equal(['testFuzz_adds', 'test_remembersTheTime'])
    expect(run.code).to.equal(0)
  })

  it('overwrites nothing', async () => {
    const files = { '.gitignore': 'mine', 'src/Counter.sol': 'mine', 'test/Cheatcodes.sol': 'mine' }
    const folder = scratch(files)
    for (const _ of ['first', 'again']) expect((await folder.run('init')).code).to.equal(0)
    for (const file of Object.keys(files)) expect(folder.read(file)).to.equal('mine')
    expect([folder.has('cheatvm.config.ts'), folder.has('test/Counter.t.sol')]).to.deep.equal([
      true,
      false,
    ])
  })

  it("adds mocha to a project, and keeps all that is the user's", async () => {
    const manifest = {
      name: 'mine',
      scripts: { test: 'jest' },
      dependencies: { chai: '4', cheatvm: 'file:../cheatvm' },
    }
    const files = { 'foundry.toml': '', 'tsconfig.json': 'mine', '.mocharc.yml': 'mine' }
    const saved = `\ufeff${JSON.stringify(manifest, undefined, '\t').replaceAll('\n', '\r\n')}`
    const folder = scratch({
      ...files,
      'cheatvm.config.js': 'export default {}',
      'package.json': saved,
    })
    const { stderr } = await folder.run('init --mocha')
    expect(stderr).to.include('npx mocha --import=tsx --timeout 60000 "test/**/*.test.mts"')
    for (const [file, text] of Object.entries(files)) expect(folder.read(file)).to.equal(text)
    expect(['.mocharc.json', 'vendor', 'test/solidity.test.mts'].filter(folder.has)).to.deep.equal(
      [],
    )

    const text = folder.read('package.json')
    expect(text).to.include('\r\n\t"name": "mine",\r\n')
    const { devDependencies, scripts, ...rest } = JSON.parse(text)
    expect({ ...rest, scripts: { test: scripts.test } }).to.deep.equal(manifest)
    expect(devDependencies).to.include.keys('mocha', 'tsx').and.not.have.any.keys('chai', 'cheatvm')
  })

  it("runs a Hardhat team's tests, once its compiler settings are carried over", async () => {
    const folder = scratch({
      'hardhat.config.ts': '',
      'package.json': '{ "devDependencies": { "cheatvm": "file:../cheatvm" } }',
      'test/Lock.ts': "describe('Lock', () => {})",
    })
    expect((await folder.run('init --mocha')).stderr).to.include('hardhat.config.ts')
    expect(folder.has('foundry.toml')).to.equal(false)

    folder.write({ 'foundry.toml': '', 'cheatvm.config.js': 'export default {}' })
    await folder.run('init --mocha')
    expect(JSON.parse(folder.read('.mocharc.json')).extension).to.include('ts')
  })

  it('makes nothing beside a package.json that it cannot read', async () => {
    const folder = scratch({ 'package.json': '{ "name": ' })
    const { stderr, code } = await folder.run('init --mocha')
    expect(stderr).to.include('package.json').and.include('Correct it first')
    expect([code, folder.has('foundry.toml')]).to.deep.equal([1, false])
  })
})

describe('cheatvm compare', () => {
  it('reports a planted difference with its first call, and lists refused tests apart', async () => {
    const { stdout, code } = await (await fixture('custom')).run('compare --mc Backends')
    expect(stdout).to.include('[SAME] BackendsTest.test_same()')
    expect(stdout).to.include('[DIFFERENT: status, reason, gas] BackendsTest.test_planted()')
    expect(stdout).to.match(
      /diverge at call 3:\n.*interceptor: staticcall .*0x0{64},.*\n.*precompile: .*0x0{63}1,/,
    )
    expect(stdout).to.include('need the interceptor:\n  BackendsTest.test_pranks(): vm.prank')
    expect(code).to.equal(1)
  })

  it('finds none between the backends or the engines otherwise', async () => {
    const project = await fixture('everyday')
    for (const [flags, sides] of [
      ['--json', ['interceptor', 'precompile']],
      ['--json --engines', ['wasm', 'reference']],
    ]) {
      const { stdout, code } = await project.run(`compare ${flags}`)
      const comparison = JSON.parse(stdout)
      expect(comparison).to.deep.include({ sides, differing: [], needInterceptor: [] })
      expect([comparison.tests.length, code]).to.deep.equal([11, 0])
    }
  })
})
