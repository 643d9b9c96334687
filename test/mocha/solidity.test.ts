import { expect } from 'chai'
import { start } from '../cli/cheatvm.ts'
import { fixture } from '../cli/fixtures.ts'
import { entryUrl, MOCHA } from '../runtime/bundled.ts'

let IMPORT

function startMocha(project, files, flags, env = {}) {
  for (const [name, source] of Object.entries(files)) project.write({ [name]: IMPORT + source })
  const args = [MOCHA, ...Object.keys(files), ...flags.split(' ')]
  return start(process.execPath, args, { cwd: project.root, env })
}

async function mocha(project, files, flags = '--timeout 60000') {
  const { code, stdout, stderr } = await startMocha(
    project,
    files,
    `${flags} -R json -O output=report.json`,
  ).ended
  if (!project.has('report.json')) throw new Error(`no report:\n${stdout}${stderr}`)
  const { passes, failures, pending } = JSON.parse(project.read('report.json'))
  const titles = (tests) => tests.map(({ title }) => title).sort()
  const errors = Object.fromEntries(failures.map(({ title, err }) => [title, err]))
  return { code, stdout, stderr, passed: titles(passes), pending: titles(pending), errors }
}

const spec = (options) => `await describeSolidity(${JSON.stringify(options)})`

describe('describeSolidity', () => {
  let project
  before(async () => {
    IMPORT = `import { describeSolidity } from '${await entryUrl('cheatvm/mocha')}'\n`
  })
  beforeEach(async () => {
    project = await fixture('everyday')
  })

  it('gives each invariant of a campaign its own verdict, with all its failures', async () => {
    const files = { 'a.mjs': spec({ matchContract: 'Several|Vented', fuzzSeed: 1 }) }
    const { passed, errors } = await mocha(await fixture('fuzzing'), files)
    expect(passed).to.deep.equal(['invariant_sound()'])
    expect(errors['invariant_cool()'].message).to.match(/^hot\n/)
    expect(errors['invariant_dry()'].message).to.match(/^wet\n/)
    expect(errors['invariant_nothing()'].message).to.include('.vent(7);').and.include('.vent(9);')
  })

  it('passes, fails and skips tests, also with --parallel', async () => {
    const files = {
      'a.mjs': spec({ matchContract: 'Counter', verbosity: 2 }),
      'b.mjs': spec({ matchPath: 'test/Failing.t.sol' }),
    }
    const { code, stdout, passed, pending, errors } = await mocha(
      project,
      files,
      '--timeout 60000 --parallel -j 2',
    )
    expect(passed).to.deep.equal([
      'testFuzz_anything(uint256)',
      'test_a_passes()',
      'test_increments()',
      'test_startsAtZero()',
    ])
    expect(pending).to.deep.equal(['test_later()'])
    expect(errors['test_b_fails()'].message).to.equal('broken')
    expect(errors['test_b_fails()'].stack).to.match(
      /^ {4}at \w+\.test_b_fails \(.*Failing\.t\.sol:\d+:\d+\)$/m,
    )
    expect(errors['test_blocked()'].message).to.equal('setUp() failed: no set-up')
    expect(errors['test_c_markup()'].stack).to.include('\\u{1b}[31m').and.not.include('\x1b')
    expect(stdout).to.include('incremented')
    expect(code).to.equal(3)
  })

  it('follows --grep and --bail, and says which forge it follows', async () => {
    const { passed, errors, stderr } = await mocha(
      project,
      { 'a.mjs': spec({ forge: '1.7' }) },
      '--timeout 60000 --grep FailingTest --bail',
    )
    expect(stderr).to.match(/^Following forge 1\.7, as asked\n/)
    expect([passed, Object.keys(errors)]).to.deep.equal([['test_a_passes()'], ['test_b_fails()']])
  })

  it('writes and checks gas snapshots, as the CLI does', async () => {
    const file = 'snapshots/ValuesTest.json'
    const files = { 'a.mjs': spec({ matchContract: 'Values' }) }
    const saved = '{ "answer": "41", "other": "1" }'
    project.write({ [file]: saved })
    project.edit(
      'foundry.toml',
      '[profile.default]',
      '[profile.default]\ngas_snapshot_check = true',
    )
    const { errors, code } = await mocha(project, files)
    expect(Object.values(errors)[0].message).to.include('[ValuesTest] [answer] 41 → 42')
    expect([code, project.read(file)]).to.deep.equal([1, saved])

    const written = await startMocha(project, files, '--timeout 60000', {
      FORGE_SNAPSHOT_CHECK: 'false',
    }).ended
    expect(written.code).to.equal(0)
    expect(JSON.parse(project.read(file))).to.deep.equal({ answer: '42', other: '1' })
  })

  it('fails the run when the process is ended during a test', async () => {
    const ending = 'beforeEach(() => void setTimeout(() => process.exit(0), 500))'
    const files = { 'a.mjs': `${spec({ profile: 'endless', matchTest: 'b_loops' })}\n${ending}` }
    const { code, stderr } = await startMocha(project, files, '--timeout 60000').ended
    expect(stderr).to.include('ended during a Solidity test')
    expect(code).to.equal(1)
  })

  it('times out in the middle of a loop, and goes on', async () => {
    const files = { 'a.mjs': spec({ profile: 'endless', matchContract: 'Endless' }) }
    const { passed, errors, code } = await mocha(project, files, '--timeout 3000')
    expect(passed).to.deep.equal(['test_a_before()', 'test_c_after()'])
    expect(errors['test_b_loops()'].message).to.include('Timeout of 3000ms exceeded')
    expect(code).to.equal(1)
  })

  it('times out an invariant although another of its campaign has failed', async () => {
    const copy = await fixture('fuzzing')
    copy.edit('foundry.toml', '[invariant]', '[invariant]\ntimeout = 40')
    const files = { 'a.mjs': spec({ matchContract: 'Several' }) }
    const { errors } = await mocha(copy, files, '--timeout 2000 --grep invariant_sound')
    expect(errors['invariant_sound()'].message).to.match(/^Timeout of \d+ms exceeded/)
  })

  it('ends on Ctrl-C in the middle of a loop', async () => {
    const files = { 'a.mjs': spec({ profile: 'endless', matchContract: 'Endless' }) }
    const run = startMocha(project, files, '--timeout 0 -R tap')
    await run.until('stdout', 'test_a_before()')
    run.child.kill('SIGINT')
    expect((await run.ended).code).not.to.equal(0)
  })

  it("serves the project's cheatcodes, with their stacks", async () => {
    const files = {
      'a.mjs': spec({ matchTest: 'stateIsRestored|b_rejects|h_forgets|z_isUnharmed' }),
    }
    const { passed, errors } = await mocha(await fixture('custom'), files)
    expect(passed).to.deep.equal(['testFuzz_stateIsRestored(uint256)', 'test_z_isUnharmed()'])
    expect(errors['test_h_forgetsAwait()'].message).to.include('rejected with Error: lost')
    expect(errors['test_b_rejects()'].stack).to.match(
      /^RangeError: the price list is broken\n.*prices\.ts:3:[\s\S]*at FaultsTest.test_b_rejects .*Custom.t.sol:58:/,
    )
  })

  for (const [mistake, source] of Object.entries({
    'is not awaited': 'describeSolidity()',
    'is called after the other tests have run': `
      const ran = new Promise((resolve) => after(() => setTimeout(resolve, 100)))
      describe('others', () => it('pass', () => {}))
      describe('all', async () => { await ran; await describeSolidity() })`,
    'is called while the other tests run': `
      const running = new Promise((resolve) =>
        it('waits', (done) => void (resolve(), setTimeout(done, 100))))
      describe('all', async () => { await running; await describeSolidity() })`,
    'is inside an async describe': "describe('all', async () => { await describeSolidity() })",
    'comes after an await inside a describe':
      "it('passes', () => {}); describe('all', async () => { await null; await describeSolidity() })",
  })) {
    it(`fails the run when it ${mistake}`, async () => {
      // Otherwise the tests might just be declared in time.
      project.write({ 'cheatvm.config.ts': 'await new Promise(() => {})' })
      const { code, stdout, stderr } = await startMocha(project, { 'a.mjs': source }, '-R dot')
        .ended
      expect(stdout + stderr).to.include('Write `await describeSolidity(…)` at the top level')
      expect(code).not.to.equal(0)
    })
  }

  it('sees edits under --watch', async () => {
    const files = { 'a.mjs': spec({ matchTest: 'increments' }) }
    const run = startMocha(
      project,
      files,
      '--timeout 60000 -R tap --watch --parallel --watch-files src/*.sol',
    )
    try {
      await run.until('stdout', '# pass 1')
      project.edit('src/Counter.sol', '+= 1', '+= 2')
      expect((await run.until('stdout', '# fail 1')).stdout).to.include('not one')
    } finally {
      run.child.kill()
    }
  })
})
