import { chmodSync, readFileSync } from 'node:fs'
import { delimiter, relative } from 'node:path'
import { expect } from 'chai'
import { installedCompilers, installedProgram } from '../../packages/compiler/src/solc/installed.ts'
import { PLATFORM } from '../../packages/compiler/src/solc/native.ts'
import { fakeSolc, machine, project, withVariables } from './project.ts'

const { version: OURS } = JSON.parse(
  readFileSync(new URL(import.meta.resolve('solc/package.json')), 'utf8'),
)
const HARDHAT = `${process.platform === 'darwin' ? 'Library/Caches' : 'cache'}/hardhat-nodejs`
const PLACES = {
  forge: (version) => `.svm/${version}/solc-${version}`,
  cheatvm: (version) => `cache/cheatvm/solc/${version}/solc`,
  'Hardhat 2': (version) =>
    `${HARDHAT}/compilers-v2/${PLATFORM.name}/solc-${PLATFORM.name}-v${version}+commit.0a1b2c3d`,
  'Hardhat 3': (version) => `${HARDHAT}/compilers-v3/${PLATFORM.name}/solc-v${version}`,
  'solc-select': (version) => `.solc-select/artifacts/solc-${version}/solc-${version}`,
  'an older solc-select': (version) => `.solc-select/artifacts/solc-${version}`,
  'solc-select in a virtual environment': (version) =>
    `venv/.solc-select/artifacts/solc-${version}/solc-${version}`,
  PATH: () => 'bin/solc',
}
const solcJs = (version) => ({
  'node_modules/solc/package.json': JSON.stringify({ version }),
  'node_modules/solc/soljson.js': '',
})

describe('finding a native solc', () => {
  let home
  withVariables(() => {
    home = machine()
    return home.variables
  })
  const put = (place, version, content = fakeSolc(version)) => {
    home.write({ [PLACES[place](version)]: content })
    return home.path(PLACES[place](version))
  }
  const versions = (files) => installedCompilers(project(files).root).map(({ version }) => version)
  const SOURCE = { 'src/A.sol': 'pragma solidity ^0.8.0; contract A {}' }

  for (const place of Object.keys(PLACES)) {
    it(`compiles with that of ${place}, by the pragmas or by the setting`, async () => {
      put(place, '0.8.21')
      for (const solc of [undefined, '0.8.21']) {
        const { compile, json } = project(SOURCE)
        const events = []
        await compile({ onProgress: (event) => events.push(event) }, { solc, offline: true })
        expect(json('out/A.sol/A.json').metadata.version).to.equal('0.8.21')
        expect(events[0].installable).to.deep.equal([])
      }
    })
  }

  it("ranks forge's versions, then the project's, then other native ones, then solc-js", () => {
    put('forge', '0.8.10')
    put('Hardhat 2', '0.8.9')
    put('solc-select', '0.8.13')
    put('PATH', '0.8.11')
    const others = ['0.8.13', '0.8.11', '0.8.9']
    expect(versions(solcJs('0.8.4'))).to.deep.equal(['0.8.10', '0.8.4', ...others, OURS])
    expect(versions(solcJs(OURS))).to.deep.equal(['0.8.10', ...others, OURS])
    const manifest = { 'package.json': JSON.stringify({ devDependencies: { solc: OURS } }) }
    expect(versions({ ...solcJs(OURS), ...manifest })).to.deep.equal(['0.8.10', OURS, ...others])
  })

  it('prefers it to the solc-js of the same version, unless CHEATVM_SOLC is js', () => {
    const path = put('Hardhat 2', '0.8.4')
    put('forge', '0.8.10')
    const { root } = project(solcJs('0.8.4'))
    expect(installedProgram('0.8.4', root)).to.deep.equal({ kind: 'native', path })
    process.env.CHEATVM_SOLC = 'js'
    expect(installedProgram('0.8.4', root).kind).to.equal('js')
    expect(versions()).to.deep.equal([OURS])
  })

  it('passes over those that are damaged, cannot be run or are another version', () => {
    put('forge', OURS, '\x7fELF')
    chmodSync(put('cheatvm', OURS), 0o644)
    put('Hardhat 3', OURS, fakeSolc('0.8.1'))
    home.write({ [`${PLACES['Hardhat 2'](OURS)}.does.not.work`]: '' })
    put('Hardhat 2', OURS)
    expect(installedProgram(OURS, home.root).kind).to.equal('js')
    const path = put('solc-select', OURS)
    expect(installedProgram(OURS, home.root)).to.deep.equal({ kind: 'native', path })
  })

  it('takes from PATH only a release, and only from an absolute folder', () => {
    const says = (banner) => {
      put(
        'PATH',
        '',
        `#!/bin/sh\necho 'solc, the solidity compiler commandline interface\nVersion: ${banner}'`,
      )
      return versions().includes('0.8.26')
    }
    expect(says('0.8.26-develop.2024.5.1+commit.8a97fa7a.Linux.g++')).to.equal(false)
    expect(says('0.8.26+commit.8a97fa7a.mod.Linux.g++')).to.equal(false)
    expect(says('0.8.26+commit.8a97fa7a.Linux.g++')).to.equal(true)
    process.env.PATH = relative('.', home.path('bin')) + delimiter + home.path('none')
    expect(versions()).to.deep.equal([OURS])
  })

  it("looks past solc-select's launcher on PATH, which may start a download", () => {
    home.write({ 'pip/bin/solc': fakeSolc('0.8.12'), 'pip/bin/solc-select': '' })
    put('PATH', '0.8.11')
    process.env.PATH = home.path('pip/bin') + delimiter + process.env.PATH
    expect(versions()).to.deep.equal(['0.8.11', OURS])
  })

  it('does not run the one on PATH for a warm cache, and notices when it is replaced', async () => {
    const counting = (version) =>
      fakeSolc(version).replace("':' //;", `':' //; echo >> "$HOME/runs";`)
    const { compile, json } = project(SOURCE)
    put('PATH', '', counting('0.8.9'))
    await compile()
    const runs = readFileSync(home.path('runs'), 'utf8')
    await compile()
    expect(readFileSync(home.path('runs'), 'utf8')).to.equal(runs)
    put('PATH', '', counting('0.8.10'))
    await compile()
    expect(json('out/A.sol/A.json').metadata.version).to.equal('0.8.10')
  })
})
