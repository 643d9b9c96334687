import { expect } from 'chai'
import { testsIn } from '../cli/cheatvm.ts'
import { fixture, scratch } from '../cli/fixtures.ts'

/** A source with `// hits [ways]` comments, as its LCOV record would have them. */
function measured(lcov, source) {
  const record = lcov.split('end_of_record').find((text) => text.includes(`SF:${source}\n`))
  const lines = {}
  for (const [, line, hits] of record.matchAll(/^DA:(\d+),(\d+)/gm)) {
    const ways = [...record.matchAll(new RegExp(`^BRDA:${line},\\d+,\\d+,(.*)`, 'gm'))]
    const counts = ways.map(([, count]) => count.replace('-', '0')).join(', ')
    lines[line] = counts ? `${hits} [${counts}]` : hits
  }
  return lines
}

function annotated(text) {
  const lines = text
    .split('\n')
    .map((line, index) => [index + 1, /\/\/ (\d+( \[.*\])?)$/.exec(line)?.[1]])
  return Object.fromEntries(lines.filter(([, hits]) => hits))
}

async function expectAnnotations(project, source, flags = '') {
  const run = await project.run(`coverage --json --report lcov ${flags}`.trim())
  expect(run.stderr).not.to.include('may or may not')
  expect(project.has('lcov.info'), run.stderr).to.equal(true)
  expect(measured(project.read('lcov.info'), source)).to.deep.equal(annotated(project.read(source)))
  return run
}

function verdicts(run) {
  return [...testsIn(run)].map(([id, { status, reason, kind }]) => [id, status, reason, kind])
}

const VM = 'Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D)'

describe('cheatvm coverage', () => {
  let project
  before(async () => {
    project = await fixture('coverage')
  })

  for (const flags of [
    '--profile default',
    '--profile optimized',
    '--profile ir',
    '--engine reference',
  ]) {
    it(`counts every line and branch, with the verdicts and gas of a plain run: ${flags}`, async () => {
      const run = await expectAnnotations(project, 'src/Shop.sol', flags)
      expect(verdicts(run)).to.deep.equal(verdicts(await project.run(`test --json ${flags}`)))
      expect(run.code).to.equal(1)
    })
  }

  it('prints a summary, and writes pages', async () => {
    const { stdout } = await project.run('coverage --report summary,html')
    expect(stdout).to.match(/src\/Shop.sol +\| 77.10% \(64\/83\) .* 85.71% \(18\/21\)/)
    expect(project.read('coverage/index.html')).to.include('href="src_shop.sol.html"')
    const page = project.read('coverage/src_shop.sol.html')
    expect(page).to.match(/class="missed".*return price \* 3/)
    expect(page).to.match(/class="partial".*0 \/ 12.*firstPrice == 0/)
    expect(page).to.include('shelf &lt; shelves')
  })

  it('leaves out what --no-match-coverage names, and refuses an unknown report', async () => {
    const { stdout } = await project.run('coverage --no-match-coverage Shop\\.sol')
    expect(stdout).to.match(/Total +\| 100.00% \(0\/0\)/)
    const { stderr, code } = await project.run('coverage --report xml')
    expect(stderr).to.include('Expected summary, lcov, html')
    expect(code).to.equal(2)
  })

  it('takes its defaults from the [coverage] section', async () => {
    const copy = await fixture('coverage')
    const section =
      '[coverage]\nreport = ["lcov"]\nreport_file = "own.info"\nskip_files = ["src/S*"]'
    copy.write({ 'foundry.toml': `${copy.read('foundry.toml')}\n${section}` })
    expect((await copy.run('coverage')).stdout).not.to.include('Total')
    expect(copy.read('own.info')).not.to.include('Shop.sol')
    expect((await copy.run('coverage --report summary')).stdout).to.match(/Total .*\(0\/0\)/)
  })

  it('works on code that is too deep without via-IR and its optimizer', async () => {
    // Assembly that is not memory-safe keeps solc from moving variables to memory.
    const names = [...'abcdefghijklmnopqrst']
    const deep = scratch({
      'foundry.toml': '[profile.default]\nvia_ir = true\noptimizer = true',
      'src/Deep.sol': `contract Deep {
        function sum(uint256 seed) external pure returns (uint256) { // 1
          assembly { mstore(seed, 0) } // 1
          ${names.map((name, index) => `uint256 ${name} = ${index};`).join(' ')} // 1
          if (seed > t) { // 1 [0, 1]
            return 0; // 0
          }
          return ${names.join(' + ')}; // 1
        }
      }`,
      'test/Deep.t.sol': `import "../src/Deep.sol";
        contract DeepTest {
          function test_sum() public { require(new Deep().sum(0) == 190); }
        }`,
    })
    expect((await expectAnnotations(deep, 'src/Deep.sol')).code).to.equal(0)
  })

  it('follows deployCode, CREATE2, gas assertions, and rare paths of fuzz and invariant tests', async () => {
    const odd = scratch({
      'foundry.toml':
        '[profile.default]\noptimizer = true\n[fuzz]\nruns = 2000\n[invariant]\nruns = 8\ndepth = 40',
      'src/Odd.sol': `contract Odd {
          uint256 immutable seven;
          uint256 calls;
          constructor() { seven = 7; }
          function pick(uint8 value) external view returns (uint256) {
            if (value % 64 == 37 + seven) return 1;
            return 2;
          }
          function count() external {
            if (++calls == 30) calls = 0;
          }
        }`,
      'test/Odd.t.sol': `import "../src/Odd.sol";
        interface Vm {
          function deployCode(string calldata) external returns (address);
          function assertLt(uint256, uint256) external pure;
        }
        contract OddTest {
          Odd odd;
          function setUp() public { odd = Odd(${VM}.deployCode("Odd.sol:Odd")); }
          function testFuzz_pick(uint8 value) public view { odd.pick(value); }
          function invariant_any() public view {}
          function test_gas() public {
            Odd salted = new Odd{salt: 0}();
            uint256 gas = gasleft();
            salted.pick(0);
            ${VM}.assertLt(gas - gasleft(), 1000);
          }
        }`,
    })
    const { stdout, stderr, code } = await odd.run('coverage')
    expect(stdout).to.match(/src\/Odd.sol +(\| 100.00% \(\d+\/[1-9]\d*\) +){4}/)
    expect(stderr).not.to.include('may or may not')
    expect(code).to.equal(0)
  })

  it('says what it cannot decide when a test goes another way without the optimizer', async () => {
    const tight = scratch({
      'foundry.toml': '[profile.default]\noptimizer = true',
      'src/Tight.sol': `contract Tight {
        function one() external pure returns (uint256) {
          return 1;
        }
        function two() external pure returns (uint256) {
          return 2;
        }
      }`,
      'test/Tight.t.sol': `import "../src/Tight.sol";
        contract TightTest {
          function test_one() public { require(new Tight().one() == 1); }
          function test_two() public { require(new Tight().two{gas: 180}() == 2); }
        }`,
    })
    const { stderr, code } = await tight.run('coverage --report lcov,html')
    expect(code).to.equal(0)
    expect(measured(tight.read('lcov.info'), 'src/Tight.sol')).to.deep.equal({
      2: '1',
      3: '1',
      5: '0',
      6: '0',
    })
    expect(stderr).to.match(/may or may not have run.*\n +src\/Tight.sol: 5, 6/)
    expect(tight.read('coverage/src_tight.sol.html')).to.match(/class="undecided".*return 2/)
  })

  for (const settings of ['', 'optimizer = true', 'optimizer = true\nvia_ir = true']) {
    it(`leaves undecided only what a call entered before it ran out of gas: ${JSON.stringify(settings)}`, async () => {
      const burner = scratch({
        'foundry.toml': `[profile.default]\n${settings}`,
        'src/Burner.sol': `contract Burner {
          function burn() external {
            for (uint256 turn; ; turn++) {
              if (turn == 200) {
                note();
              }
            }
          }
          function note() internal {
            assembly { log0(0, 0) }
          }
          function burn(uint256 fuel) external pure returns (uint256) {
            return never(fuel);
          }
          function never(uint256 fuel) internal pure returns (uint256) {
            return fuel + 1;
          }
        }`,
        'test/Burner.t.sol': `import "../src/Burner.sol";
          contract BurnerTest {
            function test_burn() public { try new Burner().burn{gas: GAS}() {} catch {} }
          }`.replace('GAS', settings ? '24000' : '39000'),
      })
      const { stdout, stderr } = await burner.run('coverage --report summary,lcov,html -vvvv')
      expect(stdout).to.include('data: 0x')
      expect(stdout).to.match(/src\/Burner.sol +\| 30.00% \(3\/10\) .* 25.00% \(1\/4\)/)
      expect(stderr).to.match(/src\/Burner.sol: 4, 5, 9, 10$/m)
      expect(burner.read('lcov.info'))
        .to.include('FNF:4\nFNH:1\n')
        .and.include('DA:16,0\nLF:10\nLH:3\n')
      const page = burner.read('coverage/src_burner.sol.html')
      expect(page).to.include('30.00% (3/10), 3 undecided')
      expect(page).to.match(/class="missed".*return never/)
    })
  }

  for (const settings of ['', 'optimizer = true\nvia_ir = true']) {
    it(`takes the real code's way at a branch on gasleft(): ${JSON.stringify(settings)}`, async () => {
      const timer = scratch({
        'foundry.toml': `[profile.default]\n${settings}`,
        'src/Timer.sol': `contract Timer {
          function isCheap() external view returns (bool) { // 1
            uint256 start = gasleft(); // 1
            uint256 used = start - gasleft(); // 1
            if (used < 20) { // 1 [1, 0]
              return true; // 1
            }
            return false; // 0
          }
        }`,
        'test/Timer.t.sol': `import "../src/Timer.sol";
          contract TimerTest {
            function test_cheap() public { new Timer().isCheap(); }
          }`,
        'script/Deploy.s.sol': 'contract Deploy { function run() public {} }',
      })
      await expectAnnotations(timer, 'src/Timer.sol', '--mt cheap')
      expect(timer.read('lcov.info')).not.to.include('Deploy')
    })
  }

  it('puts markers into any syntax', async () => {
    const syntax = await fixture('syntax')
    await expectAnnotations(syntax, 'src/Syntax.sol')
  })
})
