import { expect } from 'chai'
import { fixture } from './fixtures.ts'

/** What forge writes for the fixture. */
const FORGES = `CounterTest:test_increments() (gas: 30404)
CounterTest:test_later() (gas: 0)
CounterTest:test_startsAtZero() (gas: 7716)
StandaloneTest:test_alone() (gas: 121)`

const WITH_FILTERS = '$&\nmatch_contract = "Counter|Standalone"\nno_match_test = "Fuzz"'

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

  for (const flags of ['--shard 1/2', '--shard 9/9', '--mp test/Standalone*']) {
    it(`keeps the entries of the tests that do not run: ${flags}`, async () => {
      const other = 'CounterTest:test_startsAtZero() (gas: 99999)\nOther:test_x() (gas: 1)'
      const sorted = (text) => text.split('\n').sort().join('\n')
      project.write({ '.gas-snapshot': `${FORGES}\n${other}` })
      project.edit('foundry.toml', '[profile.default]', WITH_FILTERS)
      expect((await project.run(`snapshot ${flags}`)).code).to.equal(0)
      expect(project.read('.gas-snapshot')).to.equal(sorted(`${FORGES}\n${other}`))
    })
  }

  it('updates entries in a partial run, and drops those of lost tests in a whole one', async () => {
    project.write({ '.gas-snapshot': `${withGas(1)}\nZ:test_gone() (gas: 1)` })
    await snapshot()
    expect(project.read('.gas-snapshot')).to.equal(`${FORGES}\nZ:test_gone() (gas: 1)`)
    project.edit('foundry.toml', '[profile.default]', WITH_FILTERS)
    await project.run('snapshot')
    expect(project.read('.gas-snapshot')).to.equal(FORGES)
  })

  it('treats the files in snapshots/ in the same way', async () => {
    const file = 'snapshots/ValuesTest.json'
    const valuesAfter = async (command) => {
      project.write({ [file]: '{"answer": "1", "other": "2"}' })
      await project.run(command)
      return JSON.parse(project.read(file))
    }
    expect(await valuesAfter('test --mc Values')).to.deep.equal({ answer: '42', other: '2' })
    // Some tests of the fixture fail.
    expect(await valuesAfter('test')).to.deep.equal({ answer: '42', other: '2' })
    project.edit('foundry.toml', '[profile.default]', '$&\nmatch_contract = "Values"')
    expect(await valuesAfter('test')).to.deep.equal({ answer: '42' })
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
