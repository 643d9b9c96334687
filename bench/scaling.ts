// How time and memory grow with ten times the tests, the stored slots and the fuzz runs.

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
const CASES: Record<string, readonly [Size, Size]> = {
  '200 to 2,000 tests': [SMALL, { ...SMALL, tests: 2000 }],
  '20,000 to 200,000 slots': [SMALL, { ...SMALL, slots: 200_000 }],
  '100,000 to 1,000,000 runs': [
    { ...SMALL, runs: 100_000 },
    { ...SMALL, runs: 1_000_000 },
  ],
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

function project(cheatvm: Tool, root: string, size: Size): Command {
  mkdirSync(join(root, 'test'), { recursive: true })
  writeFileSync(join(root, 'foundry.toml'), '[profile.default]\ngas_limit = 100000000000\n')
  for (let number = 0; number < size.tests / TESTS_IN_SUITE; number++) {
    writeFileSync(join(root, 'test', `Suite${number}.t.sol`), suite(number, size))
  }
  return cheatvm(root, '-j', '1', '--fuzz-runs', String(size.runs))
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
