import { once } from 'node:events'
import { cpSync, readdirSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { mock } from 'node:test'
import { expect } from 'chai'
import { Interface } from 'ethers'
import { loadConfig } from '#compiler'
import { Bulletin, Corpus } from '#fuzz'
import { openProject, runProject } from '#runner'
import { Player } from '../../packages/runner/src/campaigns/invariant/player.ts'
import { bundledCommand, start } from '../cli/cheatvm.ts'
import { fixture, shown } from '../cli/fixtures.ts'
import { callsOf, campaigns, forgetFailures, resultsOf, savedFiles } from './campaigns.ts'

const SOURCE = 'test/Search.t.sol'

function reasonsOf(results) {
  return Object.values(results).map(({ reason }) => reason)
}

function lineOf(project, text) {
  const index = project
    .read(SOURCE)
    .split('\n')
    .findIndex((line) => line.includes(text))
  return `${SOURCE}:${index + 1}`
}

describe('the invariants of a suite', () => {
  let project
  before(async () => {
    project = await fixture('fuzzing')
  })

  it('share a campaign that outlasts their failures, and have verdicts of their own', async () => {
    const results = await campaigns(project, '--mc Several --fuzz-seed 1')
    expect(reasonsOf(results)).to.deep.equal(['hot', 'wet', null])
    expect(callsOf(results['Several.invariant_cool'])).to.deep.equal(Array(2).fill('stoke()'))
    expect(callsOf(results['Several.invariant_dry'])).to.deep.equal(Array(5).fill('fill()'))
    const { kind, search } = results['Several.invariant_sound']
    expect([kind.Invariant.calls, search.tests.length]).to.deep.equal([80, 3])
    expect(savedFiles(project, 'invariant')).to.have.length(2)
  })

  it('come with a command that makes the same campaign again', async () => {
    forgetFailures(project)
    const first = await project.run('test --mc Several --nmt cool')
    const [failure] = first.stdout.match(/^\[FAIL.*\n(\t.*\n)+/m)
    const [, flags] = first.stdout.match(/Replay: cheatvm (.*)/)
    forgetFailures(project)
    const command = ['-c', `"$0" "$1" ${flags}`, process.execPath, await bundledCommand()]
    const { stdout } = await start('sh', command, { cwd: project.root }).ended
    expect(stdout).to.include(failure).and.include('2 total tests')
  })

  it('stop at the first failure under --fail-fast, and pass nothing unchecked', async () => {
    forgetFailures(project)
    const run = await project.run('test --mc Several --fuzz-seed 1 --fail-fast')
    expect([shown(run, 'FAIL').length, shown(run, 'PASS'), run.code]).to.deep.equal([1, [], 1])
  })

  it('report each failure once when threads share a timed campaign', async () => {
    forgetFailures(project)
    const env = { FOUNDRY_INVARIANT_TIMEOUT: '2' }
    const run = await project.run('test --json --mc Several -j 2 --show-progress', { env })
    const results = resultsOf(run)
    expect(run.stderr).to.match(
      /^Running Several.invariant_cool\(\) and 2 more: \d+%, .*\d+ branches, corpus of \d+, \d failures?$/m,
    )
    const reasons = Object.values(results).map(({ failures }) =>
      failures.map(({ reason }) => reason),
    )
    expect(reasons).to.deep.equal([['hot'], ['wet'], []])
  })

  it('announce a failure while the search goes on, and keep it and their corpus after a kill', async () => {
    forgetFailures(project)
    const env = { FOUNDRY_INVARIANT_CORPUS_DIR: 'killed' }
    const endless = { env: { ...env, FOUNDRY_INVARIANT_TIMEOUT: '600' } }
    const run = await project.start('test --mc Several -j 1', endless)
    await run
      .until('stderr', 'Found in Several.invariant_dry(): wet (saved to')
      .finally(() => run.child.kill('SIGKILL'))
    await run.ended
    const files = readdirSync(project.path('killed'), { recursive: true })
    expect(files.filter((file) => file.endsWith('.json'))).to.not.be.empty
    const { stdout, stderr } = await project.run('test --mc Several --mt dry', { env })
    expect(stdout + stderr)
      .to.include('Replayed from')
      .and.not.include('Warning')
  })

  it('are checked again after any change that they can see', async () => {
    const results = await campaigns(project, '--mc Watchful --fuzz-seed 1')
    expect(reasonsOf(results)).to.deep.equal(['paid', 'late', 'created', 'exported', 'mocked'])
  })

  it('are not checked again while nothing that they read has changed', async () => {
    const ask = mock.method(Player.prototype, 'ask')
    const overrides = { matchContract: 'Vented', threads: 1 }
    const opened = await openProject(loadConfig({ root: project.root, overrides }))
    const settings = { ignoresSavedFailures: true }
    const [{ tests }] = await runProject(opened, { settings }).finally(() => ask.mock.restore())
    expect([tests[0].measurement.calls >= 640, ask.mock.callCount()]).to.deep.equal([true, 1])
  })

  it('tell failed assertions in one function apart by their place, and replay each', async () => {
    const found = await campaigns(project, '--mc Vented --fuzz-seed 1')
    const replayed = resultsOf(await project.run('test --json --mc Vented --fuzz-seed 2'))
    for (const results of [found, replayed]) {
      const { failures } = results['Vented.invariant_nothing']
      expect(failures.map(callsOf)).to.have.deep.members([
        ['stoke()', 'vent(7)'],
        ['fill()', 'vent(9)'],
      ])
      expect(failures.map(({ file }) => file)).to.have.members(savedFiles(project, 'invariant'))
    }
  })

  it('call other functions as they did one that failed', async () => {
    const results = await campaigns(project, '--mc Imitated --fuzz-seed 1')
    expect(results['Imitated.invariant_nothing'].failures.flatMap(callsOf)).to.deep.equal([
      'crack(1000003)',
      'shatter(false, 1000003)',
    ])
  })

  it('get ether, members of enums and returned values, and print them as Solidity', async () => {
    const results = await campaigns(project, '--mc Rich --fuzz-seed 1')
    expect(reasonsOf(results)).to.deep.equal(['high', 'tipped', 'redeemed', null])
    const { metrics } = results['Rich.invariant_low'].kind.Invariant
    expect(metrics[`${SOURCE}:Cloakroom.hang`].reverts).to.equal(0)
    const [{ solidity }] = results['Rich.invariant_poor'].failures
    expect(solidity.join('\n')).to.include('.tip{value: 5}();')
    const pasted = `function test_pasted() public {\n${solidity.join('\n')}}`
    project.edit(SOURCE, '// The pasted test goes here.', pasted)
    expect((await project.run('test --mt test_pasted')).stdout).to.include('[FAIL: tipped]')
  })

  it('get less ether in a sequence than exists, and any amount within that', async () => {
    const results = await campaigns(project, '--mc Supplied --fuzz-seed 1')
    expect(reasonsOf(results)).to.deep.equal(['exact', null])
  })

  it('get no ether if its weight is zero, not even from a saved failure', async () => {
    await campaigns(project, '--mc Rich --mt poor --fuzz-seed 1')
    const env = { FOUNDRY_INVARIANT_PAYABLE_VALUE_WEIGHT: '0' }
    const run = await project.run('test --mc Rich --mt poor --fuzz-seed 1', { env })
    expect(shown(run, 'PASS')).to.deep.equal(['invariant_poor'])
    expect(run.stdout).to.include('was not tried: the suite no longer makes its calls')
  })

  it('are not failed by a saved enum that is out of range, or by ether that is refused', async () => {
    await campaigns(project, '--mc Rich --mt low --fuzz-seed 1')
    const [file] = savedFiles(project, 'invariant')
    const saved = JSON.parse(project.read(file))
    const [call] = saved.calls
    const beyond = { ...call, calldata: call.calldata.replace(/2$/, '3') }
    const withCalls = (...calls) => JSON.stringify({ ...saved, calls })
    const test = 'test_enum(uint8[2])'
    const calls = [
      { calldata: new Interface([`function ${test}`]).encodeFunctionData(test, [[0, 3]]) },
    ]
    project.write({
      [file]: withCalls(beyond),
      [`${file}.paid.json`]: withCalls({ ...call, value: '1' }),
      [file.replace('invariant_low', 'test_enum').replace('invariant', 'fuzz')]: JSON.stringify({
        ...saved,
        test,
        calls,
      }),
    })
    const env = { FOUNDRY_INVARIANT_FAIL_ON_REVERT: 'true' }
    const { stdout } = await project.run('test --mc Rich --mt low|enum --fuzz-seed 1', { env })
    expect(stdout.match(/was not tried/g)).to.have.length(3)
    expect(stdout).to.include('[PASS] test_enum').and.not.include('Replayed from')

    project.write({ [file]: withCalls(beyond, call) })
    expect((await project.run('test --mc Rich --mt low')).stdout).to.include(
      `Replayed from ${file}`,
    )
  })

  it('name what always reverted, and the conditions that never turned', async () => {
    const { stdout } = await project.run('test --mc Remembering --mt invariant --fuzz-seed 1')
    expect(stdout).to.include('commonest reason:\n  Vault.force: too shallow\n')
    const [, places] = stdout.match(/never turned:\n((?: {2}.*\n)+)/)
    expect(places.trim().split(/\s+/))
      .to.include.members([lineOf(project, 'depth = 9'), lineOf(project, 'too shallow')])
      .and.not.include(lineOf(project, 'depth = 1'))
  })
})

describe('a corpus', () => {
  const CORPUS = { FOUNDRY_FUZZ_CORPUS_DIR: 'corpus', FOUNDRY_INVARIANT_CORPUS_DIR: 'corpus' }
  let project
  let files

  const entries = () =>
    readdirSync(project.path('corpus'), { recursive: true })
      .filter((file) => file.endsWith('.json'))
      .map((file) => `corpus/${file}`)

  /** Without guidance, only what is in the corpus gets past the vault's codes. */
  async function unguided(env) {
    forgetFailures(project)
    const command = 'test --json --mc Remembering --nmt naps --no-guidance --fuzz-seed 2'
    return project.run(command, { env: { ...CORPUS, ...env } })
  }

  before(async () => {
    project = await fixture('fuzzing')
    const env = { ...CORPUS, FOUNDRY_INVARIANT_RUNS: '32' }
    // Two runs at once share the folder.
    const runs = await Promise.all(
      [1, 3].map((seed) => project.run(`test --mc Remembering --fuzz-seed ${seed}`, { env })),
    )
    expect(runs.map(({ code }) => code)).to.deep.equal([0, 0])
    files = entries()
  })

  it('takes the next run to where the last one got', async () => {
    expect(reasonsOf(resultsOf(await unguided({ DEPTH: '2' })))).to.eql(['reached', 'recalled'])
  })

  it('serves where its files are copied to, beside those of another shard', async () => {
    const merged = { FOUNDRY_FUZZ_CORPUS_DIR: 'merged', FOUNDRY_INVARIANT_CORPUS_DIR: 'merged' }
    expect((await unguided({ DEPTH: '2', ...merged })).code).to.equal(0)
    cpSync(project.path('corpus'), project.path('merged'), { recursive: true })
    const run = await unguided({ DEPTH: '2', ...merged })
    expect(reasonsOf(resultsOf(run))).to.eql(['reached', 'recalled'])
  })

  it('passes what one thread of a timed campaign finds to the others, once', () => {
    const parts = { count: 2, memory: Bulletin.allocate(), shareEntries: true }
    const [first, second] = [0, 1].map((partIndex) => new Corpus({ partIndex }, { parts }))
    const entry = { cheatSeed: '1', calls: [{ calldata: '0x12345678' }] }
    first.add(entry)
    expect([first.receive(), second.receive(), second.receive()]).to.deep.equal([[], [entry], []])
  })

  it('is still run when its share of a timeout has gone by', async () => {
    forgetFailures(project)
    const env = { ...CORPUS, DEPTH: '2', NAP: '3100', FOUNDRY_INVARIANT_TIMEOUT: '6' }
    const command = 'test --json --mc Remembering --mt invariant --no-guidance --fail-fast -j 1'
    expect(reasonsOf(resultsOf(await project.run(command, { env })))).to.eql(['reached'])
  })

  it('is seeded with the calls of unit tests, which reach no endpoint', async () => {
    let requests = 0
    const server = createServer((_, response) => response.end(String(++requests)))
    await once(server.listen(0, '127.0.0.1').unref(), 'listening')
    const settings = project.read('foundry.toml')
    const endpoints = `[rpc_endpoints]\nnode = "http://127.0.0.1:${server.address().port}"\n`
    project.write({ 'foundry.toml': settings + endpoints })
    const command = 'test --json --mc Seeded --mt invariant --no-guidance --fuzz-seed 1'
    const run = await project.run(command, { env: { FOUNDRY_INVARIANT_CORPUS_DIR: 'seeded' } })
    const { 'Seeded.invariant_shut': result } = resultsOf(run)
    expect(callsOf(result).join()).to.match(/^knock\(0x\w+\),whisper\(0x\w+, sesame, -25/)
    expect(requests).to.equal(0)
    server.close()
  })

  it('is not seeded with owners, signatures, secrets or calls that revert', async () => {
    const env = { FOUNDRY_INVARIANT_CORPUS_DIR: 'seeded' }
    const run = await project.run(
      'test --json --mc Privileged|Secretive --no-guidance --fuzz-seed 1',
      {
        env,
      },
    )
    expect(reasonsOf(resultsOf(run))).to.deep.equal(Array(7).fill(null))
  })

  it('leaves a timed campaign time to search, and loses no entry that it had no time for', async () => {
    const copy = await fixture('fuzzing')
    const command = 'test --json --mc Dozing --nmt endless -j 1 --fuzz-seed 1'
    await copy.run(command, { env: CORPUS })
    const stored = readdirSync(copy.root, { recursive: true }).filter((file) =>
      /Dozing-.*json$/.test(file),
    )
    const copies = stored.flatMap((file) =>
      Array.from({ length: 140 }, (_, index) => [`${file}.${index}.json`, copy.read(file)]),
    )
    expect(copies).to.not.be.empty
    copy.write(Object.fromEntries(copies))
    const timed = { FOUNDRY_FUZZ_TIMEOUT: '1', FOUNDRY_INVARIANT_TIMEOUT: '1', DOZE: '100' }
    const run = await copy.run(command, { env: { ...CORPUS, ...timed } })
    expect(reasonsOf(resultsOf(run))).to.deep.equal([null, null])
    expect(copies.filter(([file]) => !copy.has(file))).to.deep.equal([])
  })

  it('keeps a file that it cannot use, and says so', async () => {
    const file = files.find((each) => each.includes('invariants')).replace('.json', '_.json')
    const text = '{"format":"cheatvm-corpus","version":2}'
    project.write({ [file]: text })
    expect((await unguided()).stdout).to.include(`${file} has version 2, and cheatvm reads 1`)
    expect(project.read(file)).to.equal(text)
    rmSync(project.path(file))
  })

  it('is pruned of entries that reach nothing of their own', async () => {
    const file = files.find((each) => each.includes('test_remembered'))
    for (let copy = 0; copy < 300; copy++)
      cpSync(project.path(file), project.path(file.replace('.json', `${copy}.json`)))
    await unguided()
    expect(entries().length).to.be.within(128, 128 + 2 * files.length)
  })

  it('still serves after a target has moved and its function has another parameter', async () => {
    project.edit(SOURCE, 'descend(uint256 code)', 'descend(uint256 code, bool)')
    project.edit(SOURCE, 'Vault vault =', 'Dial dial = new Dial();\n    Vault vault =')
    expect(reasonsOf(resultsOf(await unguided({ DEPTH: '2' })))).to.eql(['reached', 'recalled'])
  })
})
