// How time and memory grow with ten times the tests, slots, fuzz runs, mocks and expectations.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { type Command, compare, peakMemory, type Tool } from './measure.ts'

const TESTS_IN_SUITE = 50

interface Size {
  readonly tests: number
  readonly slots: number
  readonly runs: number
}

const SMALL: Size = { tests: 200, slots: 20_000, runs: 256 }

interface Workload {
  readonly sources: readonly string[]
  readonly runs: number
}

const MOCK = 'vm.mockCall(callee(key), data(key), abi.encode(key));'
const CALL = '(bool success,) = callee(key).call(data(key)); require(success);'
const EXPECT = 'vm.expectCall(callee(key), data(key));'
const EXPECT_EMIT = 'vm.expectEmit(); emit Seen(key);'

const tenfold = (make: (count: number) => Workload): [Workload, Workload] => [
  make(4000),
  make(40_000),
]
const each = (count: number, step: string): string =>
  `for (uint256 key; key < ${count}; key++) { ${step} }`
const declareAndCall = (declare: string, callees: number) => (count: number) =>
  cheating(callees, `function test() public { ${each(count, declare)} ${each(count, CALL)} }`)
const mockedInSetUp = (count: number): Workload =>
  cheating(
    1,
    `function setUp() public { ${each(count, MOCK)} }
  function test_fuzz(uint256 key) public { key %= ${count}; ${MOCK} ${CALL} }`,
    100_000,
  )

export const CASES: Record<string, readonly [Workload, Workload]> = {
  '200 to 2,000 tests': [storing(SMALL), storing({ ...SMALL, tests: 2000 })],
  '20,000 to 200,000 slots': [storing(SMALL), storing({ ...SMALL, slots: 200_000 })],
  '100,000 to 1,000,000 runs': [
    storing({ ...SMALL, runs: 100_000 }),
    storing({ ...SMALL, runs: 1_000_000 }),
  ],
  '4,000 to 40,000 mocks of one function': tenfold(declareAndCall(MOCK, 1)),
  '4,000 to 40,000 mocked contracts': tenfold(declareAndCall(MOCK, 40_000)),
  '4,000 to 40,000 expected calls of one function': tenfold(declareAndCall(EXPECT, 1)),
  '4,000 to 40,000 expected callees': tenfold(declareAndCall(EXPECT, 40_000)),
  '4,000 to 40,000 expected events': tenfold((count) =>
    cheating(
      1,
      `function emitAll() external { ${each(count, 'emit Seen(key);')} }
  function test() public { ${each(count, EXPECT_EMIT)} this.emitAll(); }`,
    ),
  ),
  '100,000 runs over 1 to 4,000 mocks': [mockedInSetUp(1), mockedInSetUp(4000)],
}

function cheating(callees: number, functions: string, runs = 256): Workload {
  const source = `pragma solidity ^0.8.0;
interface Vm {
  function mockCall(address, bytes calldata, bytes calldata) external;
  function expectCall(address, bytes calldata) external;
  function expectEmit() external;
}
contract Cheating {
  Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
  event Seen(uint256 key);
  function callee(uint256 key) private pure returns (address) {
    return address(uint160(0x10000 + key % ${callees}));
  }
  function data(uint256 key) private pure returns (bytes memory) {
    return abi.encodeWithSignature("priceOf(uint256)", key);
  }
  ${functions}
}`
  return { sources: [source], runs }
}

function storing(size: Size): Workload {
  const length = size.tests / TESTS_IN_SUITE
  return { sources: Array.from({ length }, (_, number) => suite(number, size)), runs: size.runs }
}

function suite(number: number, { slots }: Size): string {
  const tests = Array.from(
    { length: TESTS_IN_SUITE },
    (_, test) => `function test_${test}() public { require(++held[${test}] == 2); }`,
  )
  const fuzzTest = 'function test_fuzz(uint256 key) public { require(++held[key] <= 2); }'
  return `pragma solidity ^0.8.0;
contract Suite${number} {
  mapping(uint256 => uint256) held;
  function setUp() public { for (uint256 key; key < ${slots}; key++) held[key] = 1; }
  ${[...tests, number === 0 ? fuzzTest : ''].join('\n')}
}`
}

export function project(cheatvm: Tool, root: string, { sources, runs }: Workload): Command {
  mkdirSync(join(root, 'test'), { recursive: true })
  writeFileSync(join(root, 'foundry.toml'), '[profile.default]\ngas_limit = 100000000000\n')
  for (const [number, source] of sources.entries()) {
    writeFileSync(join(root, 'test', `Suite${number}.t.sol`), source)
  }
  return cheatvm(root, '-j', '1', '--fuzz-runs', String(runs))
}

export async function scalingRows(cheatvm: Tool, pairs: number): Promise<Record<string, object>> {
  const rows: Record<string, object> = {}
  for (const [name, sizes] of Object.entries(CASES)) {
    const folder = mkdtempSync(join(tmpdir(), 'cheatvm-bench-'))
    const small = project(cheatvm, join(folder, 'small'), sizes[0])
    const large = project(cheatvm, join(folder, 'large'), sizes[1])
    const { subject, baseline } = await compare(large, small, pairs)
    rows[name] = {
      seconds: `${baseline.toFixed(2)} to ${subject.toFixed(2)}`,
      MB: `${(await peakMemory(small))?.toFixed(0)} to ${(await peakMemory(large))?.toFixed(0)}`,
    }
    rmSync(folder, { recursive: true })
  }
  return rows
}
