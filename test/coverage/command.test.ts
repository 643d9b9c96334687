import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { cheatvm } from '../cli/cheatvm.ts'
import { project } from '../compiler/project.ts'
import { bundled, MOCHA } from '../runtime/bundled.ts'
import { SHOP } from '../runtime/shop.ts'

/** Each test writes down what it sees, to be held against the report and against other runs. */
const spec = (name, body) => `
import { writeFileSync } from 'node:fs'
import { BrowserProvider } from 'ethers'
import { createRuntime } from 'cheatvm'
const seen = []
const paid = async (sending) => seen.push(Number((await (await sending).wait()).gasUsed))
it('${name}', async () => {
  const runtime = await createRuntime()
  ${body}
  writeFileSync('${name}.json', JSON.stringify(seen))
})`

const FILES = {
  ...SHOP,
  'test/Mock.sol': 'import "../src/Shop.sol"; contract Mock is Till {}',
  'test/Till.t.sol': `import "../src/Shop.sol";
    contract TillTest { function test_pay() external { new Till().pay(1); } }`,
  'direct.spec.ts': spec(
    'direct',
    `const shop = await runtime.deploy('Shop', [1])
    await paid(shop.deploymentTransaction())
    await paid(shop.buy(3))
    await paid(shop.buy(4))
    await shop.buy.staticCall(1)
    await shop.quote(1)
    await shop.quote(0).catch(() => {})
    seen.push(shop.target, await shop.getDeployedCode())`,
  ),
  // This client estimates first, and then sends with no gas to spare.
  'plain.spec.ts': spec(
    'plain',
    `const signer = await new BrowserProvider(runtime.provider).getSigner()
    const mock = (await runtime.deploy('Mock')).connect(signer)
    await paid(mock.pay(2))
    await mock.pay(9).catch(() => {})`,
  ),
}

describe('measuring a command', () => {
  const { root, path, json, write } = project(FILES)
  const seen = () => ({ direct: json('direct.json'), plain: json('plain.json') })
  const run = (...args) => cheatvm(args, { cwd: root })
  let mocha
  let underCoverage
  before(async () => {
    const specs = await bundled([path('direct.spec.ts'), path('plain.spec.ts')])
    const flags = ['--no-config', '--parallel', '--jobs=2', '--timeout=0']
    mocha = [process.execPath, MOCHA, ...flags, join(specs, '*.spec.mjs')]
  })

  it("merges the coverage of mocha's workers with that of the Solidity tests", async () => {
    const { code, stdout, stderr } = await run('coverage', '--report', 'lcov', '--', ...mocha)
    expect(code, stdout + stderr).to.equal(0)
    expect(stderr).not.to.match(/undecided|started no runtime/)
    const lines = [...readFileSync(path('lcov.info'), 'utf8').matchAll(/^DA:(\d+),(\d+)/gm)]
    expect(Object.fromEntries(lines.map(([, line, hits]) => [line, Number(hits)]))).to.eql({
      // One payment in Solidity, three through the shop, and two to the mock, of which one reverts.
      ...{ 5: 6, 6: 6, 7: 6, 8: 5, 10: 6, 11: 6 },
      ...{ 16: 1, 17: 1, 19: 3, 20: 3, 22: 2, 23: 2, 24: 1, 25: 1, 27: 0, 28: 0 },
    })
    underCoverage = seen()
  })

  it('reports the gas of their receipts, which coverage has not changed', async () => {
    const { code, stdout, stderr } = await run('gas-report', '--json', '--', ...mocha)
    expect(code, stderr).to.equal(0)
    expect(seen()).to.eql(underCoverage)
    const {
      direct: [deployed, first, second],
      plain: [mocked],
    } = seen()
    const report = Object.fromEntries(JSON.parse(stdout).map((one) => [one.contract, one]))
    const { deployment, functions } = report['src/Shop.sol:Shop']
    const mean = Math.floor((first + second) / 2)
    expect(deployment.gas).to.equal(deployed)
    expect(functions['buy(uint256)']).to.eql({
      calls: 2,
      min: second,
      mean,
      median: mean,
      max: first,
    })
    expect(functions['quote(uint256)'].calls).to.equal(2)
    expect(functions['quote(uint256)'].max).to.be.below(21_000)
    expect(report['test/Mock.sol:Mock'].functions['pay(uint256)']).to.include({
      calls: 1,
      max: mocked,
    })
    // The same call costs the same as a Solidity test's isolated one.
    expect(report['src/Shop.sol:Till'].functions['pay(uint256)']).to.include({
      calls: 1,
      max: mocked,
    })
  })

  it('measures node:test too, and fails when a test there does', async () => {
    write({
      'node.ts': `import { test } from 'node:test'
      import { createRuntime } from 'cheatvm'
      test('overpays', async () => (await (await createRuntime()).deploy('Mock')).pay(11))`,
    })
    const script = join(await bundled([path('node.ts')]), 'node.mjs')
    const flags = ['--report', 'lcov', '--nmt', '.']
    const { code } = await run('coverage', ...flags, '--', process.execPath, '--test', script)
    const hit = readFileSync(path('lcov.info'), 'utf8').match(/^DA:\d+,[1-9].*/gm)
    expect([code, hit]).to.eql([1, [5, 6, 7, 10, 11].map((line) => `DA:${line},1`)])
  })

  it('keeps the counts of a process that is killed, and passes on how it ended', async () => {
    write({
      'killed.ts': `import { createRuntime } from 'cheatvm'
      await (await (await createRuntime()).deploy('Mock')).pay(1)
      process.kill(process.pid, 'SIGKILL')`,
    })
    const script = join(await bundled([path('killed.ts')]), 'killed.mjs')
    const { code, stdout } = await run(
      'gas-report',
      '--json',
      '--nmt',
      '.',
      '--',
      process.execPath,
      script,
    )
    expect(code).to.equal(137)
    expect(JSON.parse(stdout).map(({ contract }) => contract)).to.eql(['test/Mock.sol:Mock'])
  })

  it('passes on an exit code, and says what is wrong with a command', async () => {
    const ended = await run('gas-report', '--', process.execPath, '-e', 'process.exit(7)')
    expect(ended.code).to.equal(7)
    expect(ended.stderr).to.include('the command started no runtime')
    const missing = await run('gas-report', '--', path('nothing'))
    expect([missing.code, missing.stderr.replace(/^Following forge .*\n/, '')]).to.eql([
      1,
      `Error: cannot run "${path('nothing')}": there is no such program\n`,
    ])
    expect((await run('coverage', '--')).stderr).to.include('give a command after "--"')
  })
})
