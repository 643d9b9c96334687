import { readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { rulesOf } from '#cheatcodes'
import { loadConfig } from '#compiler'
import { chooseForge, followForge } from '#project'
import { REPOSITORY } from './cheatvm.ts'
import { scratch } from './fixtures.ts'

function forgeStd(folder, version) {
  return { [`${folder}/package.json`]: JSON.stringify({ name: 'forge-std', version }) }
}

function configOf(files, overrides = {}) {
  return loadConfig({ root: scratch({ 'foundry.toml': '', ...files }).root, overrides })
}

describe('the version of forge that a project follows', () => {
  const soldeer = { 'foundry.toml': '[profile.default]\nlibs = ["dependencies"]' }
  const remapped = { 'remappings.txt': 'forge-std/=vendor/std/src/' }
  for (const [name, files, version] of [
    ['no forge-std', {}, '1.7'],
    ['forge-std 1.9.7', forgeStd('lib/forge-std', '1.9.7'), '1.7'],
    ['forge-std 1.16.2', forgeStd('lib/forge-std', '1.16.2'), '1.7'],
    ['forge-std 1.17.0', forgeStd('lib/forge-std', '1.17.0'), '1.8'],
    ["a dependency's forge-std", forgeStd('lib/other/lib/forge-std', '2.0.0'), '1.8'],
    ['Soldeer', { ...soldeer, ...forgeStd('dependencies/forge-std-1.17.0', '1.17.0') }, '1.8'],
    ...['forge-std-1.17.0', '@forge-std-1.17.0', 'std'].map((prefix) => [
      `Soldeer's remapping of ${prefix}, beside an older forge-std`,
      {
        ...soldeer,
        'remappings.txt': `${prefix}/=dependencies/forge-std-1.17.0/`,
        ...forgeStd('dependencies/forge-std-1.16.0', '1.16.0'),
        ...forgeStd('dependencies/forge-std-1.17.0', '1.17.0'),
      },
      '1.8',
    ]),
    [
      'a remapping to another forge-std',
      { ...remapped, ...forgeStd('vendor/std', '1.17.1'), ...forgeStd('lib/forge-std', '1.9.7') },
      '1.8',
    ],
  ]) {
    it(`is ${version} with ${name}`, () => {
      expect(chooseForge(configOf(files), {}).version).to.equal(version)
    })
  }

  it('gives defaults that foundry.toml beats', () => {
    const config = configOf({ 'foundry.toml': '[profile.default]\nisolate = false' })
    expect(followForge(config, '1.8')).to.include({ isolate: false, dynamicTestLinking: true })
    expect(followForge(config, '1.7')).to.include({ isolate: false, dynamicTestLinking: false })
  })

  it('is the first thing that a run says, with the reason', async () => {
    const project = scratch({ 'foundry.toml': '', ...forgeStd('lib/forge-std', '1.17.0') })
    const firstLine = async (args) => (await project.run(args)).stderr.split('\n')[0]
    expect(await firstLine('test')).to.equal('Following forge 1.8, since forge-std is 1.17.0')
    project.write({ 'cheatvm.config.ts': "export default { forge: '1.7' }" })
    expect(await firstLine('test')).to.equal('Following forge 1.7, as cheatvm.config.ts says')
    expect(await firstLine('test --forge 1.8')).to.equal('Following forge 1.8, as asked')
    expect(await firstLine('compare --forge 1.8')).to.equal('Following forge 1.8, as asked')
    expect(await firstLine('test --forge 1.9')).to.contain('Allowed choices are 1.7, 1.8')
    expect(await firstLine('test --symbolic')).to.contain('There is no symbolic engine')
  })

  it('lets `libraries` name a file by another path than its imports do', async () => {
    const project = scratch({
      'foundry.toml': `[profile.default]\nlibraries = ["packages/Math.sol:Math:0x${'11'.repeat(20)}"]`,
      'packages/Math.sol':
        'library Math { function one() external pure returns (uint) { return 1; } }',
      'test/A.t.sol': `import "linked/Math.sol";
        contract A { function test_pinned() public view { require(address(Math) == 0x${'11'.repeat(20)}); } }`,
    })
    symlinkSync(project.path('packages'), project.path('linked'), 'junction')
    expect((await project.run('test --forge 1.8')).stdout).to.include('[PASS] test_pinned()')
  })

  it('takes a random depth for each run of a campaign', async () => {
    const project = scratch({
      'foundry.toml': '[invariant]\nruns = 40\ndepth = 6\nmin_depth = 3\n[fuzz]\nseed = "1"',
      'test/A.t.sol': `contract Counter { uint public count; function add() external { count++; } }
        contract A {
          Counter counter;
          function setUp() public { counter = new Counter(); }
          function invariant_holds() public view {}
          function afterInvariant() public view { require(counter.count() == 6, "short"); }
        }`,
    })
    expect((await project.run('test')).stdout).to.include('(runs: 40, calls: 240,')
    const { stdout } = await project.run('test --invariant-depth-mode random')
    expect(stdout).to.include('short')
    const [, runs, calls] = /\(runs: (\d+), calls: (\d+),/.exec(stdout).map(Number)
    expect(calls).to.be.within(3 * runs, 6 * runs - 1)
  })

  it('decides whether a filtered run compiles fixtures, and reads none for unit tests', async () => {
    const project = scratch({
      'foundry.toml': '[profile.default]\nfs_permissions = [{ access = "write", path = "read" }]',
      'test/fixtures/Fixture.sol': 'contract Fixture {}',
      'test/Broken.t.sol': 'contract Broken { function test_other() public { missing(); } }',
      'test/A.t.sol': `interface Vm {
          function getCode(string memory) external returns (bytes memory);
          function writeFile(string memory, string memory) external;
        }
        contract A {
          Vm vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
          function fixtureAmount() public returns (uint[] memory none) { vm.writeFile("read", ""); }
          function test_finds() public { vm.getCode("Fixture.sol"); }
        }`,
    })
    const flags = 'test --mt test_finds --no-dynamic-test-linking'
    expect((await project.run(flags)).stdout).to.include('[FAIL: vm.getCode: ')
    expect((await project.run(`${flags} --forge 1.8`)).stdout).to.include('[PASS] test_finds()')
    expect(project.has('read')).to.equal(false)
  })

  it('decides rules that each have a test and a line in the manual', () => {
    const read = (path) => readFileSync(join(REPOSITORY, path), 'utf8')
    const tests = [
      'test/suites/forge-1.8/test/Rules.t.sol',
      'test/suites/op-stack/test/OpStack.t.sol',
      'test/fork/suite/test/Newer.t.sol',
    ]
      .map(read)
      .join('')
    // test/compiler/remappings.test.ts and the test above have those.
    const { release: _, scopesRemappings: __, compilesFixtures: ___, ...rules } = rulesOf('1.8')
    for (const rule of Object.keys(rules)) {
      expect(tests.includes(`_${rule}()`), `a test of ${rule}`).to.equal(true)
      expect(read('docs/forge-versions.md').includes(`\`${rule}\``), rule).to.equal(true)
    }
  })
})
