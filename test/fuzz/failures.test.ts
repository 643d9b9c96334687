import { setTimeout } from 'node:timers/promises'
import { expect } from 'chai'
import { Interface, toQuantity } from 'ethers'
import { bundledCommand, start } from '../cli/cheatvm.ts'
import { fixture } from '../cli/fixtures.ts'
import { argumentsOf, campaigns, forgetFailures, resultsOf, savedFiles } from './campaigns.ts'

const SOURCE = 'test/Fuzzing.t.sol'
const LIMIT = 'test --mt test_limit --fuzz-seed 1'
const GATED = 'test --mc Gated --fuzz-seed 1'

describe('a failure of a fuzz test', () => {
  let project
  beforeEach(async () => {
    project = await fixture('fuzzing')
  })

  it('shrinks to the least input', async () => {
    const results = await campaigns(project, '--mt test_limit')
    expect(argumentsOf(results['Limit.test_limit'])).to.equal('1000, , []')
  })

  it('comes with a command that finds it again', async () => {
    const first = await project.run('test --mt test_drawn --fuzz-runs 300')
    const [failure] = first.stdout.match(/^\[FAIL.*/m)
    const [, flags] = first.stdout.match(/Replay: cheatvm (.*)/)
    forgetFailures(project)
    const command = ['-c', `"$0" "$1" ${flags}`, process.execPath, await bundledCommand()]
    const { stdout } = await start('sh', command, { cwd: project.root }).ended
    expect(stdout).to.include(failure).and.include('1 total tests')
  })

  it('comes with the flags that change a result, and with no key', async () => {
    const kept = '--isolate --forge 1.7 --block-number 5 --invariant-depth 3'
    const env = { FOUNDRY_PROFILE: 'default' }
    const { stdout } = await project.run(`${LIMIT} -j 1 ${kept} --etherscan-api-key k -vv`, { env })
    expect(stdout).to.include(`--fuzz-seed 0x1 ${kept} --profile default\n`)
  })

  it('is tried first next time, with the draws of its random cheatcodes', async () => {
    await project.run('test --mc Limit --fuzz-seed 1')
    const files = savedFiles(project, 'fuzz')
    expect(files).to.have.length(2)
    const { stdout, code } = await project.run('test --mc Limit --fuzz-seed 2 --fuzz-runs 0')
    for (const file of files) expect(stdout).to.include(`Replayed from ${file}`)
    expect(code).to.equal(1)
  })

  it('changes nothing once it is fixed', async () => {
    await project.run(LIMIT)
    project.edit(SOURCE, 'amount < 1000', 'amount < 1000 || amount >= 1000')
    const withFile = resultsOf(await project.run(`${LIMIT} --json`))
    expect(withFile['Limit.test_limit'].status).to.equal('Success')
    expect(withFile).to.deep.equal(await campaigns(project, '--mt test_limit --fuzz-seed 1'))
  })

  it('is read after an editor has added a byte-order mark and CRLF', async () => {
    await project.run(LIMIT)
    const [file] = savedFiles(project, 'fuzz')
    project.write({ [file]: `\uFEFF${project.read(file).replaceAll('\n', ' \r\n')}\r\n` })
    expect((await project.run(LIMIT)).stdout).to.include(`Replayed from ${file}`)
  })

  it('gives a warning if its file is damaged or outdated, and stays on disk', async () => {
    await project.run(LIMIT)
    const [file] = savedFiles(project, 'fuzz')
    const whole = project.read(file)
    const saved = JSON.parse(whole)
    const changed = (fields) => JSON.stringify({ ...saved, ...fields })
    const faults = [
      [whole.slice(0, 60), 'it is damaged'],
      ['null', 'it is not a failure that cheatvm saved'],
      [changed({ calls: [{ calldata: 'no hex' }] }), 'it is damaged'],
      [changed({ version: 2 }), 'its format has version 2, and cheatvm reads 1'],
      [changed({ test: 'test_limit(bool)' }), 'it is for test_limit(bool), which no longer exists'],
      [changed({ calls: [{ calldata: '0x12345678' }] }), 'its calldata does not fit the test'],
    ].map(([text, reason], index) => ({ name: `${file}.${index}.json`, text, reason }))
    // The run finds the same failure again, whose file would have the name of the first.
    faults[0].name = file
    project.write(Object.fromEntries(faults.map(({ name, text }) => [name, text])))

    const { stdout, code } = await project.run(LIMIT)
    for (const { name, text, reason } of faults) {
      expect(stdout).to.include(`The saved failure ${name} was not tried: ${reason}.`)
      expect(project.read(name)).to.equal(text)
    }
    expect(stdout).to.include('[FAIL: too large')
    expect(savedFiles(project, 'fuzz')).to.have.length(faults.length + 1)
    expect(code).to.equal(1)
  })

  it('is tried if forge has saved it, and its file is left alone', async () => {
    const calldata = new Interface([
      'function test_limit(uint256,string,int8[])',
    ]).encodeFunctionData('test_limit', [1234, 'a', []])
    const file = 'cache/fuzz/failures/Limit/test_limit'
    const text = JSON.stringify({ warp: null, roll: null, sender: null, addr: null, calldata })
    project.write({ [file]: text, 'cache/fuzz/failures/Limit/test_drawn': '{"calldata":' })
    const { stdout } = await project.run('test --mc Limit')
    expect(stdout).to.include('args=[1234, "a", []]').and.include(`Replayed from ${file}`)
    expect(stdout).to.include('failures/Limit/test_drawn was not tried: it is damaged')
    expect(project.read(file)).to.equal(text)
  })

  it('is reported even if it cannot be saved', async () => {
    project.write({ 'cache/fuzz': 'a file' })
    const { stdout, code } = await project.run(LIMIT)
    expect(stdout).to.include('[FAIL: too large').and.include('The failure was not saved.')
    expect(code).to.equal(1)
  })

  it('names the input on which a call never ends', async () => {
    const { stdout } = await project.run('test --mc Endless --timeout 1 --gas-limit 100000000000')
    expect(stdout)
      .to.match(/FAIL: TimeoutError.*args=\[77\]/)
      .and.include('Replay: cheatvm')
  })

  it('survives an interrupt while it shrinks', async () => {
    const run = await project.start('test --mc Slow --fuzz-seed 1')
    while (savedFiles(project, 'fuzz').length === 0 && run.child.exitCode === null)
      await setTimeout(20)
    run.child.kill('SIGINT')
    expect((await run.ended).code).to.not.equal(0)
    expect((await project.run('test --mc Slow --fuzz-runs 0')).stdout).to.include('Replayed from')
  })
})

describe('a failure of an invariant', () => {
  let project
  let first
  before(async () => {
    project = await fixture('fuzzing')
    first = await project.run(GATED)
  })

  it('is tried first next time', async () => {
    const [file] = savedFiles(project, 'invariant')
    expect(first.stdout).to.include(`Saved to ${file}`)
    const { stdout } = await project.run('test --mc Gated --fuzz-seed 2')
    expect(stdout).to.include('[FAIL: open]').and.include(`Replayed from ${file}`)
  })

  it('is tried if forge has saved it', async () => {
    const { calls } = JSON.parse(project.read(savedFiles(project, 'invariant')[0]))
    const call_sequence = calls.map(({ target, warp, ...call }) => ({
      ...call,
      addr: target,
      warp: warp ? toQuantity(BigInt(warp)) : null,
      roll: null,
    }))
    const file = 'cache/invariant/failures/Gated/invariant_shut'
    const copy = await fixture('fuzzing')
    copy.write({
      [file]: JSON.stringify({ call_sequence, settings: {}, assertion_failure: false }),
    })
    expect((await copy.run(GATED)).stdout)
      .to.include('[FAIL: open]')
      .and.include(`Replayed from ${file}`)
  })

  it('is not held to afterInvariant once it is fixed, as it is not a whole sequence', async () => {
    const copy = await fixture('fuzzing')
    const run = (limit) => copy.run('test --mc Finishing', { env: { LIMIT: limit } })
    expect((await run('2')).stdout)
      .to.include('[FAIL: over the limit]')
      .and.include('Saved to')
    expect((await run('99')).stdout).to.include('[PASS] invariant_belowLimit()')
  })

  it('prints Solidity that fails in the same way as a unit test', async () => {
    const [statements] = first.stdout.match(/(^\t\t.*\n)+/m)
    expect(statements)
      .to.include('.knock("aa", hex"beef", -6);')
      .and.include('// Gate.turn(1, [0, 0])')
    project.edit(
      SOURCE,
      '// The pasted test goes here.',
      `function test_pasted() public {\n${statements}}`,
    )
    expect((await project.run('test --mt test_pasted')).stdout).to.include(
      '[FAIL: open] test_pasted()',
    )
  })

  it('gives a warning once its calls are no longer made', async () => {
    const [file] = savedFiles(project, 'invariant')
    project.edit(SOURCE, /enter\(\)/g, 'walkIn()')
    const { stdout } = await project.run(GATED)
    expect(stdout).to.include(`${file} was not tried: the suite no longer makes its calls`)
    expect(stdout).to.include('.walkIn();')
    expect(project.has(file)).to.equal(true)
  })
})
