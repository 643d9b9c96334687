import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { REPOSITORY } from '../cli/cheatvm.ts'
import { fakeSolc, project } from '../compiler/project.ts'
import { bundled, MOCHA, node } from './bundled.ts'
import { fixtureRoot } from './hosts.ts'

const read = (path) => readFileSync(join(REPOSITORY, path), 'utf8')

async function expectPasses(cwd, files, count) {
  const pattern = join(await bundled(files), '*.spec.mjs')
  const { stdout, stderr, status } = node(
    cwd,
    MOCHA,
    '--no-config',
    '-R',
    'json',
    '--timeout=0',
    pattern,
  )
  expect(stderr).to.equal('')
  const { stats, failures } = JSON.parse(stdout)
  expect(failures.map(({ title, err }) => `${title}: ${err.message}`)).to.deep.equal([])
  expect([stats.passes, status]).to.deep.equal([count, 0])
}

describe('under a mocha with no set-up', () => {
  it('each sample of the runtime and the provider passes as it is shown', async () => {
    const samples = [
      ...(read('docs/typescript.md') + read('docs/provider.md')).matchAll(/^```ts\n(.*?)^```/gms),
    ]
    const files = Object.fromEntries(samples.map(([, code], index) => [`${index}.spec.ts`, code]))
    const { root } = project({
      ...files,
      'foundry.toml': '',
      'src/Vault.sol': read('examples/src/Vault.sol'),
      'test/Empty.t.sol': 'contract EmptyTest { function test_nothing() external {} }',
    })
    expect(samples).to.have.length.above(1)
    await expectPasses(
      root,
      Object.keys(files).map((name) => join(root, name)),
      samples.length,
    )
  })

  it('starting a chain and compiling do not count toward the timeout, and the rest does', async () => {
    const { root, path } = project({
      'foundry.toml': '[profile.default]\nsolc = "./slow-solc"',
      'slow-solc': fakeSolc().replace('; exec ', '; sleep 3; exec '),
      'src/A.sol': 'contract A {}',
      'a.spec.ts': `import { createRuntime } from 'cheatvm'
        describe('a suite', () => {
          let runtime
          before(async () => void (await (runtime = await createRuntime()).deploy('A')))
          it('waits', () => runtime.deploy('A'))
          it('hangs', () => createRuntime().then(() => new Promise(() => {})))
        })`,
    })
    const file = join(await bundled([path('a.spec.ts')]), 'a.spec.mjs')
    const { passes, failures } = JSON.parse(
      node(root, MOCHA, '--no-config', '-R', 'json', file).stdout,
    )
    expect(passes.map(({ title }) => title)).to.deep.equal(['waits'])
    expect(failures.map(({ err }) => err.code)).to.deep.equal(['ERR_MOCHA_TIMEOUT'])
  })

  it('the cases that users have reported pass', () => {
    const root = fixtureRoot('reported-typescript')
    return expectPasses(root, [join(root, 'reported.spec.mjs')], 22)
  })
})
