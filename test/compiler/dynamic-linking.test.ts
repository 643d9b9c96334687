import { expect } from 'chai'
import { compilerFlags, foundryBinary } from '../../bench/forge.ts'
import { start, testsIn } from '../cli/cheatvm.ts'
import { scratch } from '../cli/fixtures.ts'

const FILES = {
  'foundry.toml': `[profile.default]
    dynamic_test_linking = true
    isolate = true
    additional_compiler_profiles = [{ name = "paris", evm_version = "paris" }]
    compilation_restrictions = [{ paths = "test/Aside.t.sol", evm_version = "paris" }]
    [lint]
    lint_on_build = false`,
  'src/Parts.sol': `contract Plain {}
    contract Named { constructor(string memory name, uint256) payable {} }
    contract Sized { constructor(uint256[] memory sizes) {} }`,
  'script/Deploy.s.sol': 'contract Deploy {}',
  'test/Aside.t.sol': 'contract Aside {} contract Apart {}',
  'test/Before.t.sol': 'contract Before {}',
  'test/wanted/Attempt.t.sol': `import "../../src/Parts.sol";
    contract AttemptTest { function test_attempt() public { try new Plain() returns (Plain) {} catch {} } }`,
  'test/wanted/Helper.t.sol': `import "../../src/Parts.sol";
    contract Helper { function make() external { new Sized(new uint256[](1)); } }
    contract HelperTest {
      function test_helper() public {
        new Helper().make();
        new Sized({sizes: new uint256[](0)});
        new Named{salt: 0, value: 1}("a", type(Plain).creationCode.length);
      }
    }`,
  'test/wanted/Renamed.t.sol': `import "../../src/Parts.sol" as Parts;
    contract Maker { function make() external { new Parts.Plain(); } }
    contract RenamedTest { function test_renamed() public { new Maker().make(); } }`,
}

describe('dynamic test linking', () => {
  it("gives a clean forge's code and gas, whatever is filtered out or cached", async () => {
    const project = scratch(FILES)
    const outcome = (run) => {
      const artifact = (path) => JSON.parse(project.read(`out/${path}.json`))
      return {
        gas: [...testsIn(run).values()].map(({ kind }) => kind.Unit.gas),
        functions: artifact('Attempt.t.sol/AttemptTest').methodIdentifiers,
        helper: artifact('Helper.t.sol/Helper').bytecode.object,
        maker: artifact('Renamed.t.sol/Maker').bytecode.object,
      }
    }
    const filtered = async () => outcome(await project.run('test --json --mp test/wanted/*'))

    const before = await filtered()
    project.write({ 'test/Before.t.sol': 'contract Before {} contract Added {}' })
    const after = await filtered()
    expect(after.functions).not.to.deep.equal(before.functions)
    expect(after.helper).not.to.equal(before.helper)

    const flags = ['test', '--json', '--force', ...compilerFlags(project.root)]
    const forge = await start(foundryBinary('forge'), flags, { cwd: project.root }).ended
    expect(after.gas).to.have.length(3)
    expect(after).to.deep.equal(outcome(forge))
  })

  it('replaces under --force an artifact that the cache has kept with older numbers', async () => {
    const project = scratch({
      'foundry.toml': '[profile.default]\ndynamic_test_linking = true',
      'src/Plain.sol': 'contract Plain {}',
      'test/User.t.sol': 'import "../src/Plain.sol"; contract User { Plain plain = new Plain(); }',
    })
    const code = () => JSON.parse(project.read('out/User.t.sol/User.json')).bytecode.object
    await project.run('build')
    const before = code()
    project.write({ 'test/Before.t.sol': 'contract Before {}' })
    await project.run('build --force')
    expect(code()).not.to.equal(before)
  })
})
