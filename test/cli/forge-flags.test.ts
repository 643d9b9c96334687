import { expect } from 'chai'
import { testsIn } from './cheatvm.ts'
import { scratch } from './fixtures.ts'

const SOURCE = `pragma solidity ^0.8.0;
import {ANSWER} from "dependency/Answer.sol";
contract FlagsTest {
  function test_chain() public view { require(block.chainid == 1, "not mainnet"); }
  function test_gasLimit() public view { require(gasleft() < 1_000_000, "plenty"); }
  function test_import() public pure { require(ANSWER == 42); }
}`

describe("forge's rarer flags", () => {
  let project
  const run = (args, env) => project.run(`test --hh ${args}`, { env })
  const reasons = (result) => [...testsIn(result).values()].map(({ reason }) => reason)
  before(() => {
    project = scratch({
      'foundry.toml': '[profile.default]\nlibs = ["lib"]\nblock_gas_limit = 30000000',
      'src/Broken.sol': 'not Solidity',
      'contracts/Flags.t.sol': SOURCE,
      'node_modules/dependency/Answer.sol': 'pragma solidity ^0.8.0; uint256 constant ANSWER = 42;',
    })
  })

  it('override the settings that they stand for', async () => {
    expect(reasons(await run('--json'))).to.deep.equal(['not mainnet', 'plenty', null])
    const overridden = await run('--json --chain mainnet --gas-limit 1000000 --jobs 1')
    expect(reasons(overridden)).to.deep.equal([null, null, null])
    expect(overridden.stderr).to.match(/^Following forge 1\.7, .*\n$/)
  })

  it('reach the compiler, from another folder', async () => {
    project.write({ 'elsewhere/foundry.toml': '' })
    const flags = '-C contracts --lib-paths node_modules --no-metadata --revert-strings strip'
    const { code, stderr } = await project.run(`build --config-path ../foundry.toml ${flags}`, {
      cwd: project.path('elsewhere'),
    })
    expect(code, stderr).to.equal(0)
    const { object } = JSON.parse(project.read('out/Flags.t.sol/FlagsTest.json')).deployedBytecode
    for (const text of ['solc', 'plenty']) {
      expect(object).not.to.include(Buffer.from(text).toString('hex'))
    }
  })

  it('write the JSON report beside the usual one', async () => {
    const { stdout } = await run('--json-file report.json')
    expect(stdout).to.include('[PASS] test_import()')
    expect(reasons({ stdout: project.read('report.json') })).to.deep.equal([
      'not mainnet',
      'plenty',
      null,
    ])
  })

  it('reach the settings of a section', async () => {
    expect((await run('--invariant-payable-value-weight 101')).stderr).to.match(/payable.*100/i)
  })

  it('leave only the exit code under --quiet', async () => {
    expect(await run('-q')).to.include({ stdout: '', code: 1 })
  })

  it('are turned on by a variable only when it is true', async () => {
    expect((await run('-q', { FORGE_ALLOW_FAILURE: 'true' })).code).to.equal(0)
    expect((await run('-q', { FORGE_ALLOW_FAILURE: 'false' })).code).to.equal(1)
  })

  it('give a warning when they are not honoured', async () => {
    const { stderr, code } = await run('--mt import --md --build-info --no-rate-limit')
    expect(stderr.match(/(--\w+|`\w+`)(?= is not supported)/g)).to.deep.equal([
      '--md',
      '`build_info`',
    ])
    expect(code).to.equal(0)
  })

  it("stop tests, but not a build, under another network's rules", async () => {
    const { stderr, code } = await run('--network tempo')
    expect([code, stderr]).to.deep.equal([
      1,
      `Error: options: \`network\` is not supported: tests would run under Ethereum's rules, not Tempo's. Remove it, or use forge.\n`,
    ])
    expect((await run('--mt import --network ethereum')).code).to.equal(0)
    expect((await project.run('build --hh', { env: { FOUNDRY_TEMPO: 'true' } })).code).to.equal(0)
  })

  it('include their aliases', async () => {
    const { stdout } = await run('--format-json --cups 5 --disable-proxy --nmco x')
    expect(Object.keys(JSON.parse(stdout))).not.to.have.length(0)
    expect(await run('--silent')).to.include({ stdout: '' })
  })

  for (const [flags, message] of [
    ['--debug', '--debug is not supported. There is no debugger'],
    ['--symbolic-solver z3', '--symbolic-solver is not supported. There is no symbolic engine'],
    ['--showmap-per-input', '--showmap-per-input is not supported. Use forge'],
    ['--config-path missing/foundry.toml', 'needs the path of an existing foundry.toml'],
  ]) {
    it(`are refused by name: ${flags}`, async () => {
      const { stderr, code } = await run(flags)
      expect(stderr).to.include(message)
      expect(code).to.equal(2)
    })
  }
})
