import { cpSync } from 'node:fs'
import { expect } from 'chai'
import { testsIn } from '../cli/cheatvm.ts'
import { fixture, scratch } from '../cli/fixtures.ts'
import { runOn } from './cases.ts'

const recordOf = (lcov, source) =>
  lcov.split('end_of_record').find((text) => text.includes(`SF:${source}\n`))

/** A source with `// hits [ways]` comments, as its LCOV record would have them. */
function measured(lcov, source) {
  const record = recordOf(lcov, source)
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
    '--isolate',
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
    // A copy of the project that has been measured has its twin compiled.
    const copy = scratch()
    cpSync(project.root, copy.root, { recursive: true })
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
    const { stdout, stderr } = await runOn('optimized')
    expect(stdout).to.match(/src\/Odd.sol +(\| 100.00% \(\d+\/[1-9]\d*\) +){4}/)
    expect(stderr).not.to.include('Odd.sol: ')
  })

  it('says what it cannot decide when a test goes another way without the optimizer', async () => {
    const { stderr, lcov, project } = await runOn('optimized')
    expect(measured(lcov, 'src/Tight.sol')).to.deep.equal({ 2: '1', 3: '1', 5: '0', 6: '0' })
    expect(stderr).to.match(/may or may not have run.*(\n +src.*)*\n +src\/Tight.sol: 5, 6$/m)
    expect(project.read('coverage/src_tight.sol.html')).to.match(/class="undecided".*return 2/)
  })

  for (const pipeline of ['plain', 'optimized', 'via IR']) {
    it(`leaves undecided only what a call entered before it ran out of gas: ${pipeline}`, async () => {
      const { stdout, stderr, lcov, project } = await runOn(pipeline)
      expect(stdout).to.include('data: 0x')
      expect(stdout).to.match(/src\/Burner.sol +\| 30.00% \(3\/10\) .* 25.00% \(1\/4\)/)
      expect(stderr).to.match(/src\/Burner.sol: 4, 5, 9, 10$/m)
      expect(recordOf(lcov, 'src/Burner.sol'))
        .to.include('FNF:4\nFNH:1\n')
        .and.include('DA:16,0\nLF:10\nLH:3\n')
      const page = project.read('coverage/src_burner.sol.html')
      expect(page).to.include('30.00% (3/10), 3 undecided')
      expect(page).to.match(/class="missed".*return never/)
    })
  }

  for (const pipeline of ['plain', 'via IR']) {
    it(`takes the real code's way at a branch on gasleft(): ${pipeline}`, async () => {
      const { stderr, lcov, project } = await runOn(pipeline)
      expect(stderr).not.to.include('Timer.sol: ')
      expect(measured(lcov, 'src/Timer.sol')).to.deep.equal(
        annotated(project.read('src/Timer.sol')),
      )
      expect(lcov).not.to.include('Deploy')
    })
  }

  it('puts markers into any syntax', async () => {
    const syntax = await fixture('syntax')
    await expectAnnotations(syntax, 'src/Syntax.sol')
  })
})
