// Small projects whose coverage is hard to measure.

import { expect } from 'chai'
import { scratch } from '../cli/fixtures.ts'

const VM = 'Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D)'

const ODD = {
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
}

const TIGHT = {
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
}

const burner = (gas) => ({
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
      function test_burn() public { try new Burner().burn{gas: ${gas}}() {} catch {} }
    }`,
})

const TIMER = {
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
}

const CAMPAIGNS = '[fuzz]\nruns = 2000\n[invariant]\nruns = 8\ndepth = 40'
const PIPELINES = {
  plain: ['', { ...burner(39_000), ...TIMER }],
  optimized: [`optimizer = true\n${CAMPAIGNS}`, { ...burner(24_000), ...ODD, ...TIGHT }],
  'via IR': ['optimizer = true\nvia_ir = true', { ...burner(24_000), ...TIMER }],
}
const runs = {}

/** Starting solc takes most of a run, so the cases of one pipeline share one. Its filter brings in scripts. */
export function runOn(pipeline) {
  runs[pipeline] ??= (async ([settings, files]) => {
    const project = scratch({ 'foundry.toml': `[profile.default]\n${settings}`, ...files })
    const run = await project.run('coverage --report summary,lcov,html -vvvv --mt .')
    expect(run.code, run.stdout + run.stderr).to.equal(0)
    return { ...run, project, lcov: project.read('lcov.info') }
  })(PIPELINES[pipeline])
  return runs[pipeline]
}
