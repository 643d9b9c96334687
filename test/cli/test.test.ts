import { expect } from 'chai'
import { testsIn } from './cheatvm.ts'
import { fixture, scratch, shown } from './fixtures.ts'

const CONTROL = /[^\P{Cc}\n\t]/u

describe('cheatvm test', () => {
  let project
  before(async () => {
    project = await fixture('everyday')
  })

  it("prints forge's layout, and exits with 0 when all tests pass", async () => {
    const { stdout, code } = await project.run('test --mc CounterTest -vv')
    expect(
      stdout.replace(/\d+\.\d\dm?s/g, 'TIME').replace(/(gas|μ|~): [1-9]\d*/g, '$1: N'),
    ).to.equal(`
Ran 4 tests for test/Passing.t.sol:CounterTest
[PASS] testFuzz_anything(uint256) (runs: 20, μ: N, ~: N)
[PASS] test_increments() (gas: N)
Logs:
  incremented

[SKIP: not yet] test_later() (gas: 0)
[PASS] test_startsAtZero() (gas: N)
Suite result: ok. 3 passed; 0 failed; 1 skipped; finished in TIME

Ran 1 test suite in TIME: 3 tests passed, 0 failed, 1 skipped (4 total tests)
`)
    expect(code).to.equal(0)
  })

  it('exits with 1 on a failure, unless that is allowed', async () => {
    const run = await project.run('test')
    expect(shown(run, 'FAIL')).to.deep.equal(['setUp', 'test_b_fails', 'test_c_markup'])
    expect(run.code).to.equal(1)
    expect((await project.run('test --allow-failure')).code).to.equal(0)
  })

  it('filters by test, contract and path, also from a subfolder', async () => {
    const passing = async (args) =>
      shown(await project.run(args, { cwd: project.path('src') }), 'PASS')
    expect(await passing('test --mt Zero|alone')).to.deep.equal(['test_alone', 'test_startsAtZero'])
    expect(await passing('test test/Stand* --nmc Artifact')).to.deep.equal(['test_alone'])
    expect(await passing('test --mc Counter --nmt (?i)FUZZ|inc')).to.deep.equal([
      'test_startsAtZero',
    ])
  })

  it('fails when no test matches', async () => {
    const { code, stderr } = await project.run('test --mt nothing')
    expect(stderr).to.include('no tests match --match-test nothing')
    expect(code).to.equal(1)
  })

  it('exits with 2 on a bad flag', async () => {
    for (const flags of ['--shard 3/2', '--fuzz-runs many', '--json --junit', 'a --mp b']) {
      expect((await project.run(`test ${flags}`)).code, flags).to.equal(2)
    }
  })

  it('shows a compiler error with its line, and prints no JSON', async () => {
    const broken = scratch({ 'foundry.toml': '', 'test/A.t.sol': '\ncontract A { oops }' })
    const { code, stdout, stderr } = await broken.run('test --json')
    expect(stderr).to.include('test/A.t.sol:2')
    expect({ code, stdout }).to.deep.equal({ code: 1, stdout: '' })
  })

  it('lists tests', async () => {
    expect((await project.run('test --list --mc Standalone')).stdout).to.equal(
      'test/Standalone.t.sol\n  StandaloneTest\n    test_alone\n\n',
    )
    expect(JSON.parse((await project.run('test --list --json --mp *Stand*')).stdout)).to.deep.equal(
      {
        'test/Standalone.t.sol': {
          ArtifactTest: ['test_readsCode'],
          StandaloneTest: ['test_alone'],
        },
      },
    )
  })

  it('gives each test to exactly one shard', async () => {
    const idsOf = async (flags) => [...testsIn(await project.run(`test --json ${flags}`)).keys()]
    const shards = [
      await idsOf('--shard 1/3'),
      await idsOf('--shard 2/3'),
      await idsOf('--shard 3/3'),
    ]
    expect(shards.map((ids) => ids.length)).to.deep.equal([4, 4, 3])
    expect(shards.flat().sort()).to.deep.equal((await idsOf('-j 1')).sort())
    expect((await project.run('test --shard 99/99')).code).to.equal(0)
  })

  it('stops at the first failure', async () => {
    const run = await project.run('test --fail-fast -j 1')
    expect([shown(run, 'PASS'), shown(run, 'FAIL')]).to.deep.equal([
      ['test_a_passes'],
      ['test_b_fails'],
    ])
    expect(run.code).to.equal(1)
  })

  it('reruns the tests that have yet to pass', async () => {
    const copy = await fixture('everyday')
    await copy.run('test')
    await copy.run('test --mc Counter')
    const rerun = await copy.run('test --rerun')
    expect(shown(rerun, 'PASS')).to.deep.equal([])
    expect(shown(rerun, 'FAIL')).to.deep.equal(['setUp', 'test_b_fails', 'test_c_markup'])

    copy.write({ 'cache/test-failures': 'test_alone\r\n' })
    expect(shown(await copy.run('test --rerun'), 'PASS')).to.deep.equal(['test_alone'])
    expect(copy.has('cache/test-failures')).to.equal(false)
  })

  it('prints a summary', async () => {
    expect((await project.run('test --summary --mc Counter')).stdout).to.include(`
╭-------------+--------+--------+---------╮
| Test Suite  | Passed | Failed | Skipped |
+=========================================+
| CounterTest | 3      | 0      | 1       |
╰-------------+--------+--------+---------╯
`)
    expect(
      JSON.parse((await project.run('test --summary --json --mc ^Failing')).stdout),
    ).to.deep.equal({
      results: [{ suite: 'FailingTest', passed: 1, failed: 2, skipped: 0 }],
    })
  })

  it('prints JUnit XML in which text stays text', async () => {
    const { stdout, code } = await project.run('test --junit -vv --mc ^Failing|Counter')
    expect(stdout).to.match(
      /^<\?xml .*\n<testsuites name="Test run" tests="7" failures="2" errors="0" skipped="1"/,
    )
    expect(stdout).to.include('<skipped message="not yet"/>')
    expect(stdout).to.include('<failure message="broken"/>')
    expect(stdout).to.include('message="\\u{1b}[31m&lt;a href=&quot;x&quot;&gt;&amp;\\u{9b}\\u{d}"')
    expect(stdout).to.include(']]&gt; &lt;b&gt;&amp;').and.not.match(CONTROL)
    expect(code).to.equal(1)
  })

  it('lets no control character reach the terminal', async () => {
    const { stdout } = await project.run('test -vvvvv --mt markup')
    expect(stdout).to.include('\\u{1b}]0;title').and.not.match(CONTROL)
    const json = await project.run('test -vv --json --mt markup')
    expect(json.stdout).not.to.match(CONTROL)
    expect([...testsIn(json).values()][0].reason).to.equal('\x1b[31m<a href="x">&\x9b\r')
  })

  it('can leave out the logs of passing tests', async () => {
    const { stdout } = await project.run('test -vv -s --mt increments|markup')
    expect(stdout).to.include('title').and.not.include('incremented')
  })

  it('shows the progress of a campaign on standard error', async () => {
    const run = await project.start('test --mt Fuzz --fuzz-runs 1000000000 --show-progress -j 1')
    const { stderr } = await run.until('stderr', '%').finally(() => run.child.kill())
    expect(stderr).to.match(
      /^Running CounterTest.testFuzz_anything\(uint256\): \d+%, .*0 failures$/m,
    )
  })

  it('colours only when asked to', async () => {
    const output = async (env) => (await project.run('test --mt alone', { env })).stdout
    expect(await output({ CI: '1' })).not.to.include('\x1b')
    expect(await output({ FORCE_COLOR: '1' })).to.include('\x1b[32m[PASS]')
    expect(await output({ FORCE_COLOR: '1', NO_COLOR: '1' })).not.to.include('\x1b')
    expect((await project.run('test --mt alone --color always')).stdout).to.include('\x1b[32m')
  })

  it('writes and checks the values of the snapshot cheatcodes', async () => {
    const copy = await fixture('everyday')
    await copy.run('test --mc Values --shard 1/1')
    expect(copy.has('snapshots')).to.equal(false)
    await copy.run('test --mc Values')
    expect(copy.read('snapshots/ValuesTest.json')).to.equal('{\n  "answer": "42"\n}')
    copy.edit('snapshots/ValuesTest.json', '42', '41')
    const { code, stderr } = await copy.run('test --mc Values --gas-snapshot-check true')
    expect(stderr).to.include('[ValuesTest] [answer] 41 → 42')
    expect(code).to.equal(1)
  })
})

describe('cheatvm test --watch', () => {
  it('reruns what an edit affects, and outlives a compiler error', async () => {
    const project = await fixture('everyday')
    const watcher = await project.start('test --nmc Failing|NoSetUp --watch')
    const suitesAfter = async (edit) => {
      edit?.()
      // The two streams arrive in no fixed order.
      const { stdout } = await watcher.until('stdout', 'total tests)')
      return [...stdout.matchAll(/^Ran .* for .*:(\w+)$/gm)].map(([, name]) => name).sort()
    }
    try {
      const all = ['ArtifactTest', 'CounterTest', 'StandaloneTest', 'ValuesTest']
      expect(await suitesAfter()).to.deep.equal(all)
      project.edit('src/Counter.sol', '+= 1', '+= oops')
      await watcher.until('stderr', 'Undeclared identifier')
      expect(
        await suitesAfter(() => project.edit('src/Counter.sol', '+= oops', '= 1')),
      ).to.deep.equal(['ArtifactTest', 'CounterTest'])
      expect(await suitesAfter(() => project.edit('foundry.toml', '20', '21'))).to.deep.equal(all)
      watcher.child.kill('SIGINT')
      expect((await watcher.ended).code).to.equal(0)
    } finally {
      watcher.child.kill()
    }
  })
})

describe('cheatvm build', () => {
  it("writes forge's artifacts, and compiles nothing twice", async () => {
    const project = await fixture('everyday')
    const { stderr, code } = await project.run('build -j1')
    expect({ stderr, code }).to.deep.equal({
      stderr: 'No files changed, compilation skipped\n',
      code: 0,
    })
    const artifact = JSON.parse(project.read('out/Counter.sol/Counter.json'))
    expect(artifact.methodIdentifiers['increment()']).to.equal('d09de08a')
  })
})
