import { readFileSync } from 'node:fs'
import { expect } from 'chai'
import { ProjectError } from '#compiler'
import { failure, fakeSolc, project } from './project.ts'

const withSettings = (settings, files) =>
  project({ 'foundry.toml': `[profile.default]\n${settings}`, ...files })

describe('a setting that changes results', () => {
  for (const setting of [
    'network = "tempo"',
    'tempo = true',
    'celo = true',
    'fuzz.run = 4',
    'fuzz.payable_value_weight = 15',
  ]) {
    it(`stops tests, but not a build: ${setting}`, () => {
      const { config } = withSettings(setting)
      expect(config).to.throw(ProjectError, `foundry.toml: \`${setting.split(' ')[0]}\` is not`)
      expect(config({ purpose: 'build' }).warnings).to.deep.equal([])
    })
  }

  it('stops tests from a comment too', async () => {
    const { compile } = withSettings('solc = "./solc"', {
      solc: fakeSolc(),
      'test/A.t.sol': '/// forge-config: default.celo = true\ncontract A {}',
    })
    const { message } = await failure(compile({ testFiles: () => true }))
    expect(message).to.include('test/A.t.sol:1: `celo` is not supported')
  })

  it('stops nothing when it is off, or set only in a dependency', async () => {
    const { compile, config } = withSettings(
      'solc = "./solc"\nnetwork = "ethereum"\ncelo = false\nfuzz.payable_value_weight = "0"',
      {
        solc: fakeSolc(),
        'lib/dep/foundry.toml': '[profile.default]\ntempo = true',
        'lib/dep/src/Dep.sol': 'contract Dep {}',
        'src/A.sol': 'import "dep/Dep.sol";',
      },
    )
    expect(config().warnings).to.deep.equal([])
    expect((await compile()).compiled).to.have.length(2)
  })

  it('includes the SMT checker only when its warnings are denied', () => {
    const { config } = withSettings('model_checker = { engine = "chc" }')
    expect(config().warnings).to.have.length(1)
    expect(() => config({ purpose: 'build', overrides: { deny: 'warnings' } })).to.throw(
      ProjectError,
      "the SMT checker's warnings would decide the build",
    )
  })

  it('is honoured if it is a hardfork that changed only the difficulty', () => {
    expect(withSettings('hardfork = "GrayGlacier"').config().hardfork).to.equal('london')
  })

  it('is honoured if it is extra_args, also from a warm cache', async () => {
    const { compile, path } = withSettings('solc = "./solc"', {
      solc: '#!/bin/sh\n[ "$1" = --version ] && exec echo Version: 0.8.1\necho "$@" > "$0.log"; echo {}',
      'src/A.sol': '',
    })
    await compile()
    await compile({}, { extraArgs: ['--threads', '2'] })
    expect(readFileSync(path('solc.log'), 'utf8')).to.equal('--threads 2 --standard-json\n')
  })
})
