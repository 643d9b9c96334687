import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { unmeasured } from '../../packages/runner/src/results/results.ts'
import { joinParts } from '../../packages/runner/src/schedule/jobs.ts'
import { REPOSITORY, testsIn } from '../cli/cheatvm.ts'
import { scratch } from '../cli/fixtures.ts'
import { entryUrl, MOCHA, node } from '../runtime/bundled.ts'

const KEY = `0x${'5eed'.repeat(16)}`
const env = { DEPLOYER_PRIVATE_KEY: KEY }

describe('inspectors in Solidity tests', () => {
  let project
  const byName = (run) => new Map([...testsIn(run)].map(([id, test]) => [id.split(' ')[1], test]))
  const findingsIn = ({ stdout }) => /\nFindings of [\s\S]*?\n(?=\nRan )/.exec(stdout)[0]

  before(async () => {
    project = scratch()
    for (const [from, to] of [
      ['test/fixtures/inspected', '.'],
      ['examples/extensions', 'extensions'],
      ['examples/bank/src', 'src'],
    ]) {
      cpSync(join(REPOSITORY, from), project.path(to), { recursive: true })
    }
    const { stderr, code } = await project.run('generate --no-types')
    expect(code, stderr).to.equal(0)
  })

  for (const engine of ['wasm', 'reference']) {
    it(`fail a test at its Solidity line, whatever it catches or expects, on ${engine}`, async () => {
      const { stdout, code } = await project.run(
        `test --mc Failing|WrongLog -j 1 --engine ${engine}`,
      )
      const blocks = stdout.split('\nFailing tests:')[0].split('\n[').slice(1)
      const told = blocks.map((block) => [
        /\] (\w+)\(/.exec(block)[1],
        [
          /^FAIL: (.*?)(;|: expected=|\] )/.exec(block)?.[1],
          /\n {2}at \S+ \(\w+\/(.*)\)/.exec(block)?.[1],
        ],
      ])
      expect(Object.fromEntries(told)).to.deep.equal({
        test_enter: ['strict: poke(1)', 'Inspected.t.sol:32'],
        test_exit: ['strict: returned 2', 'Box.sol:9'],
        test_log: ['strict: Poked(alice, 3)', 'Box.sol:16'],
        test_storage: ['strict: wrote 4000', 'Box.sol:10'],
        test_family: ['RangeError: unlucky', 'Box.sol:10'],
        test_prepared: ['RangeError: unlucky', 'Box.sol:10'],
        test_start: ['strict: at the start', undefined],
        test_end: ['strict: passed after 2 pokes', undefined],
        testFuzz_limit: ['strict: wrote 1001', 'Box.sol:10'],
        test_robbery: [
          'reentrancy: Bank writes to storage after it was re-entered through withdraw()',
          'Bank.sol:24',
        ],
        test_precompileLog: ['log mismatch at param 1', 'Inspected.t.sol:132'],
      })
      const family = blocks.find((block) => block.includes('test_family'))
      expect(family)
        .to.match(/\(gas: [1-9]/)
        .and.match(/cheatvm.config.ts:\d+/)
        .and.include('Box::poke(666)')
        .and.not.include('wasm://')
      expect(code).to.equal(1)
    })
  }

  it('have their failures shrunk, counted once and saved', async () => {
    const run = async () => byName(await project.run('test --mt limit --json -j 1'))
    const [found, replayed] = [await run(), await run()]
    for (const tests of [found, replayed]) {
      const [fuzzed, sequences] = ['testFuzz_limit(uint256)', 'invariant_limit()'].map((name) =>
        tests.get(name),
      )
      expect([fuzzed.reason, sequences.reason]).to.deep.equal([
        'strict: wrote 1001',
        'strict: wrote 1001',
      ])
      expect(sequences.counterexample.Sequence[1]).to.have.length(1)
      expect(fuzzed.findings.pokes[0].count).to.equal(fuzzed.kind.Fuzz.runs + 1)
    }
    const stopped = byName(await project.run('test --mt invariant_limit --json --fail-fast'))
    expect(stopped.get('invariant_limit()').findings.pokes[0].count).to.equal(1)
  })

  it('print what they find as text, without secrets, the same on any number of threads', async () => {
    const one = await project.run('test --mc Passing -j 1 -vvvv', { env })
    expect(findingsIn(one).split('\n')).to.deep.equal([
      '',
      'Findings of tokenFlows:',
      `  Bank: 100 from 0x${'0'.repeat(40)} to Passing`,
      '  Bank: 42 from Passing to alice',
      '',
      'Findings of pokes:',
      "  { test: 'setUp()', count: 1 }",
      "  { test: 'testFuzz_counted(uint8)', count: 40 }",
      "  { test: 'test_gossip()', count: 1 }",
      '',
      'Findings of gossip:',
      "  [ 'Box.announce:16', 'Box.poke:11', 'Passing.test_gossip:95' ]",
      '  \\u{1b}[2Jcleared',
      "  { status: 'key <env var value>' }",
      '',
    ])
    expect(one.stdout).to.include('emit Minted(to: alice')
    expect(one.code).to.equal(0)
    expect(findingsIn(await project.run('test --mc Passing -j 2', { env }))).to.equal(
      findingsIn(one),
    )
  })

  it('fail tests and print findings under cheatvm/mocha too', async () => {
    const entry = await entryUrl('cheatvm/mocha')
    const options = JSON.stringify({ root: project.root, matchTest: 'test_log|test_moreFlows' })
    project.write({
      'all.mjs': `await (await import('${entry}')).describeSolidity(${options})
        const { createRuntime, defineInspector } = await import('${await entryUrl('cheatvm')}')
        const pokes = defineInspector({ name: 'pokes', enter: ({ report }) => report({ test: 'own', count: 1 }) })
        it('sends', async () => (await createRuntime({ inspectors: [pokes] })).send({ data: '0x' }))`,
    })
    const { stdout, stderr, status } = node(project.root, MOCHA, '-t', '0', 'all.mjs')
    expect(stdout)
      .to.match(/strict: Poked\(alice, 3\)\n\s+at Box.announce .*Box.sol:16:/)
      .and.include('::poke(3)')
    expect(stderr).to.include('to Passing\n  Bank: 12 from Passing to alice\n')
    // One list has the findings of both kinds of test.
    expect(stderr).to.match(/Findings of pokes:\n.*'own'.*\n( .*\n)* .*'setUp\(\)'/)
    expect(status).to.equal(1)
  })

  it('put findings inside the suites of --json, where readers of the format pass over them', async () => {
    const run = await project.run('test --mt test_flows|test_moreFlows --json -j 1')
    const [[id, { findings }], ...others] = Object.entries(JSON.parse(run.stdout))
    expect([id, others]).to.deep.equal(['test/Inspected.t.sol:Passing', []])
    expect(findings.tokenFlows.map(({ amount }) => amount)).to.deep.equal(['100', '42'])
    expect(byName(run).get('test_moreFlows()').findings).to.deep.equal({
      tokenFlows: [{ token: 'Bank', from: 'Passing', to: 'alice', amount: '12' }],
    })
  })

  it("keep the findings of a long campaign's parts in order, up to the first that fails", () => {
    const parts = ['Success', 'Failure', 'Success'].map((status, index) => ({
      ...unmeasured(status),
      findings: new Map([['parts', [index]]]),
    }))
    expect(joinParts(parts).findings).to.deep.equal(new Map([['parts', [0, 1]]]))
  })
})
