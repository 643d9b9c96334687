import { expect } from 'chai'
import { fixture } from '../cli/fixtures.ts'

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

  for (const profile of ['default', 'optimized', 'ir']) {
    it(`finds exactly the known gaps: --profile ${profile}`, async () => {
      const text = project.read(SOURCE)
      const run = await project.run(`test --mutate --json -j 1 --profile ${profile}`)
      const mutants = mutantsIn(run)
      expect(missed(mutants)).to.deep.equal(annotated(text))
      const count = (status) => mutants.filter((mutant) => mutant.status === status).length
      expect(['Killed', 'Timeout', 'NoCoverage', 'Ignored'].map(count)).to.deep.equal([20, 2, 2, 2])
      expect(run.stderr).to.include('VaultTest.test_size(): too large')
      expect(run.code).to.equal(0)

      expect(project.read(SOURCE)).to.equal(text)
      expect(['snapshots', 'cache/fuzz', 'cache/test-failures'].filter(project.has)).to.be.empty
    })
  }
})
