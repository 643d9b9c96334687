import { expect } from 'chai'
import { fixture } from './fixtures.ts'

/** What forge writes for the fixture. */
const FORGES = `CounterTest:test_increments() (gas: 30404)
CounterTest:test_later() (gas: 0)
CounterTest:test_startsAtZero() (gas: 7716)
StandaloneTest:test_alone() (gas: 121)`

describe('cheatvm snapshot', () => {
  let project
  const snapshot = (flags = '') =>
    project.run(`snapshot --mc Counter|Standalone --nmt Fuzz ${flags}`.trim())
  const withGas = (gas) => FORGES.replace(/(test_increments\(\) \(gas: )\d+/, `$1${gas}`)
  beforeEach(async () => {
    project = await fixture('everyday')
  })

  it("writes forge's file", async () => {
    expect((await snapshot()).code).to.equal(0)
    expect(project.read('.gas-snapshot')).to.equal(FORGES)
  })

  it('gives fuzz tests the same inputs each time', async () => {
    await project.run('snapshot --mt Fuzz')
    expect(project.read('.gas-snapshot')).to.match(/^CounterTest:\S+ \(runs: 20, μ: \d+, ~: \d+\)$/)
    await project.run('snapshot --mt Fuzz --snap again')
    expect(project.read('again')).to.equal(project.read('.gas-snapshot'))
    expect((await project.run('snapshot --mt Fuzz --check')).code).to.equal(0)
  })

  it('writes nothing when a test fails', async () => {
    expect((await project.run('snapshot')).code).to.equal(1)
    expect(project.has('.gas-snapshot')).to.equal(false)
  })

  it('checks a file, however it was saved', async () => {
    const other = 'Gone:invariant_x() (runs: 1, calls: 2, reverts: 0)'
    project.write({ saved: `\ufeff${`${FORGES}\n${other}\n\n`.replaceAll('\n', ' \r\n')}` })
    expect((await snapshot('--check saved')).code).to.equal(0)
  })

  it('fails the check on a change beyond the tolerance, or on a new test', async () => {
    project.write({ '.gas-snapshot': withGas(30_000) })
    const { stdout, code } = await snapshot('--check')
    expect(stdout).to.include(
      'Diff in "CounterTest::test_increments()": consumed "(gas: 30404)" gas, expected "(gas: 30000)" gas',
    )
    expect(code).to.equal(1)
    expect((await snapshot('--check --tolerance 1')).code).to.equal(1)
    expect((await snapshot('--check --tolerance 2')).code).to.equal(0)
    expect(project.read('.gas-snapshot')).to.equal(withGas(30_000))

    project.write({ '.gas-snapshot': FORGES.replace('test_alone', 'test_other') })
    const added = await snapshot('--check')
    expect(added.stdout).to.include(
      'No matching snapshot entry found for "StandaloneTest::test_alone()"',
    )
    expect(added.code).to.equal(1)
  })

  it('shows a diff', async () => {
    project.write({ '.gas-snapshot': withGas(30_000) })
    const { stdout, code } = await snapshot('--diff')
    expect(stdout).to.include(`↑ CounterTest::test_increments() (gas: 30000 → 30404 | 404 1.347%)

${'-'.repeat(80)}
Total tests: 4, ↑ 1, ↓ 0, ━ 3
`)
    expect(code).to.equal(0)
  })

  it('names a missing file and a damaged line', async () => {
    expect((await snapshot('--check')).stderr).to.include('there is no ')
    project.write({ '.gas-snapshot': `${FORGES}\n<<<<<<< HEAD` })
    const { stderr, code } = await snapshot('--diff')
    expect(stderr).to.include('.gas-snapshot:5: "<<<<<<< HEAD" is not a snapshot entry')
    expect(code).to.equal(1)
  })
})
