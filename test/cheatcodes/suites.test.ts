// Each folder of test/suites is a Foundry project, and its expected.tsv holds forge's results.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { EventFragment } from 'ethers'
import { cheatvm, testsIn } from '../cli/cheatvm.ts'
import { scratch } from '../cli/fixtures.ts'
import { useFolder } from './data/vm.ts'
import { uncalledCheatcodes } from './exercised.ts'
import { differences, readTable, TABLES, tableOf, WITHOUT_SIGNATURES } from './expected.ts'

const SUITES = join(import.meta.dirname, '../suites')
/** The reference engine has Ethereum's prices after `setEvmVersion`, where forge mixes hardforks. */
const MIXED_PRICES = 'test/Switching.t.sol'

describe("Solidity suites against forge's results", () => {
  for (const name of readdirSync(SUITES)) {
    const root = join(SUITES, name)
    for (const [table, flags] of Object.entries(TABLES)) {
      if (!existsSync(join(root, table))) continue
      for (const engine of ['wasm', 'reference']) {
        it(`${[name, ...flags].join(' ')} on the ${engine} engine`, async () => {
          // A saved failure would be tried first, and found again without the fuzzer.
          for (const saved of ['fuzz', 'invariant']) {
            rmSync(join(root, 'cache', saved), { recursive: true, force: true })
          }
          const expected = readTable(join(root, table))
          const skips = engine === 'reference' ? ['--no-match-path', MIXED_PRICES] : []
          for (const id of expected.keys()) if (id.startsWith(`${skips[1]}:`)) expected.delete(id)
          const run = await cheatvm(['test', '--json', '--engine', engine, ...flags, ...skips], {
            cwd: root,
            env: WITHOUT_SIGNATURES,
          })
          expect(differences(expected, tableOf(run)).join('\n')).to.equal('')
          const hasFailure = [...expected.values()].some(({ status }) => status === 'Failure')
          expect(run.code, run.stderr).to.equal(hasFailure ? 1 : 0)
        })
      }
    }
  }
})

describe('the rules of forge 1.8', () => {
  const cwd = join(SUITES, 'forge-1.8')
  const EXCEPTIONS = {
    'test_fails_whenTheCallIsNotDelegated()':
      /^Failure .* call type DelegateCall to be called 1 time,/,
    'test_countsMismatchedTopics()':
      /^Failure Filled indexed topic count mismatch: expected 0, got 1$/,
    'test_namesMismatchedEvents()': /^Failure Filled param mismatch at amount: expected=1, got=2$/,
    'test_skipsAfterRevert()': /^Skipped after a revert$/,
  }
  for (const engine of ['wasm', 'reference']) {
    it(`hold on the ${engine} engine`, async () => {
      rmSync(join(cwd, 'cache/invariant'), { recursive: true, force: true })
      const flags = ['test', '--json', '--forge', '1.8', '--engine', engine]
      const results = [...tableOf(await cheatvm(flags, { cwd })).values()]
      expect(results).to.have.length(readTable(join(cwd, 'expected.tsv')).size)
      for (const { test, status, reason } of results) {
        expect(`${status} ${reason}`, test).to.match(EXCEPTIONS[test] ?? /^Success/)
      }
    })
  }

  it('take in Karst', async () => {
    const flags = ['test', '--forge', '1.8', '--no-dynamic-test-linking', '--mt', 'runsKarst']
    const { stdout } = await cheatvm(flags, { cwd: join(SUITES, 'op-stack') })
    expect(stdout).to.include('[PASS] test_runsKarst()')
  })

  it("show a storage hook's callback in the trace", async () => {
    const { stdout } = await cheatvm(['test', '--forge', '1.8', '--mt', 'storeHook', '-vvvv'], {
      cwd,
    })
    expect(stdout).to.match(/::setTotal\(13\)\n.*::onStore\(.*\n.*\[Revert\] unlucky/)
  })

  it('explain a call that was not delegated', async () => {
    const { stdout } = await cheatvm(['test', '--forge', '1.8', '--mt', 'NotDelegated'], { cwd })
    expect(stdout).to.match(
      /Expected: .*, by delegatecall, at least once\n +Nearest: .*, by staticcall/,
    )
  })
})

describe('a failure under dynamic test linking', () => {
  it('names the line as it was written', async () => {
    const { stdout } = await cheatvm(['test', '--mt', 'test_reverts'], {
      cwd: join(SUITES, 'linking'),
    })
    expect(stdout).to.include('at LinkingTest.test_reverts (test/Linking.t.sol:92)')
  })

  it('includes init code over the limit, but not a namesake in a dependency', async () => {
    const project = scratch({
      'foundry.toml': '[profile.default]\ndynamic_test_linking = true\ncode_size_limit = 5000',
      'src/A.sol':
        'import "../lib/dep/src/A.sol" as dep; contract A { constructor(bytes memory) {} }',
      'lib/dep/src/A.sol': 'contract A {}',
      'test/A.t.sol': `import {A} from "../src/A.sol";
        contract T {
          function test_fits() public { new A(new bytes(9000)); }
          function test_tooLong() public { try new A(new bytes(10000)) {} catch {} }
        }`,
    })
    const results = [...testsIn(await project.run('test --json')).values()]
    expect(results.map(({ status }) => status)).to.deep.equal(['Success', 'Failure'])
  })

  it('is one without it too, for the same reason', async () => {
    const cwd = join(SUITES, 'linking')
    const plain = await cheatvm(['test', '--json', '--no-dynamic-test-linking'], { cwd })
    const rows = [...readTable(join(cwd, 'expected.tsv'))]
    const verdicts = new Map(rows.map(([id, row]) => [id, { ...row, gas: '' }]))
    expect(differences(verdicts, tableOf(plain))).to.deep.equal([])
  })
})

describe("a mismatch in expectEmit, with forge's signature cache", () => {
  const home = useFolder()
  // As `forge build` writes them.
  const SIGNATURES = [
    'event Paid(address indexed to, uint256 amount, bool isLast)',
    'event Late(uint256 amount, address indexed to)',
    'event Noted(string indexed topic, string text)',
    'event Unnamed(uint256, int8 indexed)',
    'event Plain(uint256, address who)',
    'event Paired(tuple(uint256 a, address b) pair)',
    'event Listed(uint16[] items, bytes2 tag)',
    'event Hidden(uint256 amount)',
    'event Empty()',
  ]

  it("has forge's reasons", async () => {
    const events = SIGNATURES.map((text) => [EventFragment.from(text).topicHash, text])
    mkdirSync(join(home.path, '.foundry/cache'), { recursive: true })
    writeFileSync(
      join(home.path, '.foundry/cache/signatures'),
      JSON.stringify({ functions: {}, errors: {}, events: Object.fromEntries(events) }),
    )
    const run = await cheatvm(['test', '--json', '--mc', 'EventNames'], {
      cwd: join(SUITES, 'evm'),
      env: { HOME: home.path },
    })
    const reasons = [...testsIn(run)].map(([id, { reason }]) => [
      /fails_(\w+)/.exec(id)[1],
      reason.replaceAll(/0x0{32,}/g, '0x…').replaceAll(/(0x\w{4})\w{60}/g, '$1…'),
    ])
    const numbers = 'expected=1, got=20000 [2e4]'
    const [addresses, words] = ['4E20', '4e20'].map((end) => `expected=0x…1, got=0x…${end}`)
    expect(Object.fromEntries(reasons)).to.deep.equal({
      parameters: `Paid param mismatch at to: ${addresses}, amount: ${numbers}`,
      indexedAfterData: 'Late param mismatch at to: expected=0x…1, got=0x…1',
      strings:
        'Noted param mismatch at topic: expected=0x3ac2…, got=0xb555…, ' +
        'param 2: expected=0x…1, got=0x…2, param 3: expected=0x6300…, got=0x6422…',
      unnamed: `Unnamed param mismatch at param0: ${numbers}, param1: expected=-1, got=-32`,
      unnamedWithoutTopics: `Plain param mismatch at param0: ${numbers}, who: ${addresses}`,
      guessedTopic: `Plain param mismatch at param0: ${numbers}, who: ${addresses}`,
      struct: `log mismatch at param 0: ${words}, param 1: ${words}`,
      list: 'Listed param mismatch at tag: expected=0x0001, got=0x4e20',
      otherLength: 'Listed != expected Listed',
      anonymous: `anonymous log mismatch at param 0: ${words}`,
      otherEvent: 'Empty != expected Paid',
      unknownEvent: 'log != expected Paid',
      unknownTemplate: 'Paid != expected log',
      missingTopic: `log mismatch at param 0: ${words}`,
    })
  })
})

// In this file, since two files run at once and the suites write to their folders.
describe('every built-in cheatcode', () => {
  it('is called by a test', async () => {
    expect((await uncalledCheatcodes()).join('\n')).to.equal('')
  })
})
