import { expect } from 'chai'
import { getAddress } from 'ethers'
import { CHEATS_ADDRESS } from '#cheatcodes'
import { fixture, scratch } from '../cli/fixtures.ts'
import { commitAll } from './git.ts'

const SOURCE = 'src/Vault.sol'

const mutantsIn = ({ stdout, stderr }) => {
  if (stdout === '') throw new Error(`no report:\n${stderr}`)
  return JSON.parse(stdout).files[SOURCE].mutants
}

/** By line, as the comments in the source list them. */
function missed(mutants) {
  const lines = {}
  for (const { status, location, replacement } of mutants) {
    if (!['Survived', 'NoCoverage'].includes(status)) continue
    lines[location.start.line] ??= []
    lines[location.start.line].push(replacement || 'nothing')
  }
  return lines
}

function annotated(text) {
  const lines = text
    .split('\n')
    .map((line, index) => [index + 1, /\S \/\/ (?!mutation)(.*)$/.exec(line)?.[1].split('; ')])
  return Object.fromEntries(lines.filter(([, texts]) => texts))
}

describe('cheatvm test --mutate', () => {
  let project
  before(async () => {
    project = await fixture('mutants')
  })

  for (const flags of ['--mutate', '--mutate --mutation-via-ir false']) {
    it(`finds exactly the known gaps: ${flags}`, async () => {
      const text = project.read(SOURCE)
      const run = await project.run(`test ${flags} --json -j 1`)
      const mutants = mutantsIn(run)
      expect(missed(mutants)).to.deep.equal(annotated(text))
      const count = (status) => mutants.filter((mutant) => mutant.status === status).length
      expect(['Killed', 'Timeout', 'NoCoverage', 'Ignored'].map(count)).to.deep.equal([24, 2, 2, 2])
      expect(run.stderr).to.include('VaultTest.test_size(): too large')
      expect(run.stderr).to.match(/^Following forge 1\.7, /)
      expect(run.code).to.equal(0)

      // A test that fails for the settings of a mutant's own build has not noticed the mutant.
      expect(mutants.find(({ replacement }) => replacement === '3 + 1').statusReason).to.equal(
        'fee',
      )
      expect(run.stderr.includes('test_pipeline(): optimized without IR')).to.equal(
        flags.endsWith('false'),
      )

      expect(project.read(SOURCE)).to.equal(text)
      expect(
        ['snapshots', 'cache/fuzz', 'cache/invariant', 'cache/test-failures'].filter(project.has),
      ).to.be.empty
    })
  }

  it('stops if the sources do not compile under the settings for mutants', async () => {
    const names = [...'abcdefghijklmnopq']
    const { code, stdout, stderr } = await scratch({
      'foundry.toml': '[profile.default]\nvia_ir = true\noptimizer = true',
      'src/Deep.sol': `contract Deep {
        function test_nothing() external pure { deep(${names.map(() => 0)}); }
        function deep(uint ${names.join(', uint ')}) internal pure returns (uint) { return a - q; }
      }`,
    }).run('test --mutate -j 1 --mutation-via-ir false --min-score 100')
    expect(stderr).to.match(/even with no mutant in them.*--mutation-via-ir[\s\S]*Stack too deep/)
    expect([code, stdout]).to.deep.equal([1, ''])
  })

  it('does not take a bug in a handler for a kill', async () => {
    const { run } = scratch({
      'foundry.toml': '',
      [SOURCE]: 'function isOpen() pure returns (bool) { return true; }',
      'test/A.t.sol': `import "../src/Vault.sol"; interface Cheats { function boom() external; }
        contract A { function test_a(bool) public { if (!isOpen()) Cheats(${getAddress(CHEATS_ADDRESS)}).boom(); } }`,
      'cheatvm.config.ts': `import { defineCheatcodes } from 'cheatvm'
        const cheats = (cheat) => [cheat('boom()', '', () => JSON.parse(''))]
        export default { cheatcodes: [defineCheatcodes({ name: 'buggy', cheats })] }`,
    })
    const mutants = mutantsIn(await run('test --mutate --json -j 1 --fuzz-runs 1'))
    expect([...new Set(mutants.map(({ status }) => status))]).to.deep.equal(['RuntimeError'])
  })

  it('refuses a run in which every test skips itself', async () => {
    const { code, stderr } = await scratch({
      'foundry.toml': '',
      'src/A.sol': 'contract A { function one() external pure returns (uint) { return 1; } }',
      'test/A.t.sol': `interface Vm { function skip(bool) external; }
        contract T { function test_a() public { Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).skip(true); } }`,
    }).run('test --mutate')
    expect([code, stderr.includes('every test has skipped itself')], stderr).to.deep.equal([
      1,
      true,
    ])
  })

  it('refuses flags that do not go together', async () => {
    for (const [flags, message] of [
      ['--since main', '--since needs --mutate'],
      ['--mutate --watch', 'cannot be used with'],
      ['--mutate --min-score 101', 'from 0 to 100'],
    ]) {
      const { code, stderr } = await project.run(`test ${flags}`)
      expect([code, stderr.includes(message)], stderr).to.deep.equal([2, true])
    }
  })

  it('refuses a path with nothing to mutate, and at once one that it cannot write', async () => {
    for (const [flags, message] of [
      ['test', /there is nothing to mutate in test/],
      ['--html src', /^Error: Cannot write .*src: it is a folder/],
    ]) {
      const { code, stderr } = await project.run(`test --mutate ${flags}`)
      expect(stderr).to.match(message)
      expect(code).to.equal(1)
    }
  })
})

const ODD = `library Odd {
  struct Box { uint value; }
  function old(uint x) internal pure { while (x > 0) x--; }
  function box() internal pure returns (Box storage b) { assembly { b.slot := 7 } }
  function shifted(int x, uint by) internal pure returns (int y) { y = x; y <<= by; }
  function left(uint x, uint y) internal pure returns (uint) { return x & y; } // </script><b>\x1b[2J
  function right(uint x, uint y) internal pure returns (uint) { return x & y; }
  function spin(uint x, uint y) internal pure { old(x & y); }
}`

const ODD_TEST = `import "../src/Odd.sol";
interface Vm {
  function envOr(string calldata, bool) external returns (bool);
  function setEnv(string calldata, string calldata) external;
  function toString(uint) external returns (string memory);
  function writeFile(string calldata, string calldata) external;
  function createDir(string calldata, bool) external;
  function removeDir(string calldata, bool) external;
}
contract OddTest {
  Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
  function setUp() external {
    vm.setEnv("READY", "true");
  }
  function test_values() external {
    require(vm.envOr("READY", false) && !vm.envOr("BROKEN", false), "broken");
    if (Odd.shifted(3, 1) != 6) vm.setEnv("BROKEN", "true");
    require(Odd.left(3, 3) == 3 && Odd.right(3, 1) == 1 && Odd.shifted(3, 1) == 6);
  }
  function test_sameGas() external view {
    uint start = gasleft();
    Odd.left(3, 3);
    uint middle = gasleft();
    Odd.right(3, 3);
    uint end = gasleft();
    require(start - middle < middle - end + 30 && middle - end < start - middle + 30);
  }
  function test_spin() external pure {
    Odd.spin(10000, 0);
  }
  function test_files() external {
    Odd.Box storage box = Odd.box();
    uint slot;
    assembly { slot := box.slot }
    vm.writeFile("data/slot", vm.toString(slot));
    if (slot == 7) return;
    vm.createDir("data/new/deep", true);
    vm.removeDir("data/kept", true);
  }
}`

describe('mutating the lines that have changed', () => {
  let project
  let run
  before(async () => {
    project = scratch({
      'foundry.toml':
        '[profile.default]\ngas_limit = 1500000\nfs_permissions = [{ access = "write", path = "data" }]',
      'src/Odd.sol': ODD.replace(/ {2}function (?!old).*\n/g, ''),
      'test/Odd.t.sol': ODD_TEST,
      'data/kept/file': 'precious',
    })
    commitAll(project.root)
    project.write({ 'src/Odd.sol': `\ufeff${ODD.replaceAll('\n', '\r\n')}` })
    run = await project.run('test --mutate --since HEAD --min-score 70 --html report.html -j 2')
  })

  it('shows each survivor, and lets no test kill one for the gas of its switch', () => {
    expect(run.stdout.match(/^\[.*/gm), run.stderr).to.deep.equal([
      '[SURVIVED] src/Odd.sol:4 (Assignment)',
      '[DID NOT COMPILE] src/Odd.sol:5 (Assignment)',
      '[SURVIVED] src/Odd.sol:6 (Bitwise)',
      '[SURVIVED] src/Odd.sol:8 (RemovedCall)',
    ])
    expect(run.stdout).to.include(
      [
        '  - function left(uint x, uint y) internal pure returns (uint) { return x & y; } // </script><b>\\u{1b}[2J',
        '  + function left(uint x, uint y) internal pure returns (uint) { return x | y; } // </script><b>\\u{1b}[2J',
        '  Passed OddTest.test_sameGas(), OddTest.test_values()',
      ].join('\n'),
    )
  })

  it('counts a mutant that does not compile outside the score, and gates on the score', () => {
    expect(run.stdout).to.match(/Total +\| 66\.66% \| 6 +\| 0 +\| 3 /)
    expect(run.stdout).to.match(/y = by; }\n {2}TypeError: Type uint256 is not implicitly/)
    expect(run.stdout).to.include('Outside the score: 1 did not compile.')
    expect(run.stderr).to.include('the mutation score is 66.66%, below --min-score 70')
    expect(run.code).to.equal(1)
  })

  it('kills a mutant that passes only with more gas than gas_limit', () => {
    const [, json] = /<script id="report"[^>]*>(.*?)<\/script>/s.exec(project.read('report.html'))
    const { mutants } = JSON.parse(json).files['src/Odd.sol']
    const { status, statusReason } = mutants.at(-1)
    expect(`${status}: ${statusReason}`).to.match(/^Killed: .*OutOfGas/)
  })

  it('keeps the variables of setUp, and none that a test sets under a mutant', () => {
    expect(run.stderr).to.not.include('failed with no mutant on')
  })

  it('puts back the files that tests change under a mutant', () => {
    expect(['data/slot', 'data/kept/file'].map(project.read)).to.deep.equal(['7', 'precious'])
    expect(project.has('data/new')).to.equal(false)
  })

  it('keeps the source as text in the terminal and in the page', () => {
    expect(run.stdout).to.include('</script><b>\\u{1b}[2J')
    const page = project.read('report.html')
    const [, json] = /<script id="report"[^>]*>(.*?)<\/script>/s.exec(page)
    expect(JSON.parse(json).files['src/Odd.sol'].source).to.equal(ODD)
    expect(page).to.include("default-src 'none'")
  })

  it('needs the tests to pass first', async () => {
    const { code, stdout, stderr } = await project.run('test --mutate', { env: { BROKEN: 'true' } })
    expect(stderr).to.match(/broken.*test_values[\s\S]*the tests must pass/)
    expect([code, stdout]).to.deep.equal([1, ''])
  })
})
