import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { testsIn } from './cheatvm.ts'
import { fixture, scratch, shown } from './fixtures.ts'

describe('a filtered run', () => {
  it('has the libraries and the suites that it has under forge', async () => {
    const project = await fixture('../suites/profiles')
    const results = testsIn(await project.run('test --json --nmt adds|new|small|linked'))
    expect([...results].map(([id, { status }]) => [id, status])).to.deep.equal([
      ['test/Library.t.sol:LibraryTest test_isFirstLibrary()', 'Success'],
    ])
  })
})

describe('tests run', () => {
  it('when every file of the cache has a block of garbage', async () => {
    const project = await fixture('everyday')
    project.write({ 'cheatvm.config.ts': 'export default { timeout: 100 as number }' })
    await project.run('test --mc Standalone|Failing')
    const entries = readdirSync(project.path('cache'), { recursive: true, withFileTypes: true })
    for (const { parentPath, name } of entries.filter((entry) => entry.isFile())) {
      const bytes = readFileSync(join(parentPath, name))
      writeFileSync(join(parentPath, name), bytes.fill(0xff, 0, Math.min(bytes.length, 60)))
    }
    const run = await project.run('test --mc Standalone --rerun')
    expect([run.code, shown(run, 'PASS')], run.stderr).to.deep.equal([0, ['test_alone']])
  })

  // Permissions do not bind root, so a file stands where each folder should be.
  it("on this run's artifacts when `out` cannot be written to", async () => {
    const project = scratch({
      'foundry.toml': '[profile.default]\nfs_permissions = [{ access = "read", path = "out" }]',
      'test/A.t.sol': `interface Vm { function getCode(string calldata) external returns (bytes memory); }
        contract B {}
        contract A {
          function test_path() public {
            bytes memory code = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).getCode("out/A.t.sol/B.json");
            require(keccak256(code) == keccak256(type(B).creationCode));
          }
        }`,
      out: '',
    })
    expect(shown(await project.run('test'), 'PASS')).to.deep.equal(['test_path'])
  })

  it('and are explained when nothing can be written', async () => {
    const project = scratch({
      'cheatvm.config.ts': 'export default {}',
      'test/A.t.sol': 'contract A { function testFuzz(uint8 x) public pure { require(x > 255); } }',
      cache: '',
      out: '',
    })
    const run = await project.run('test', { env: { XDG_CACHE_HOME: project.path('cache') } })
    expect(shown(run, 'FAIL')).to.deep.equal(['testFuzz'])
    expect(run.stdout).to.include('at A.testFuzz (test/A.t.sol:1)')
    expect(run.stderr).not.to.include('Error')
  })
})
