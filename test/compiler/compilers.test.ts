import { existsSync, readFileSync } from 'node:fs'
import { expect } from 'chai'
import { ProjectError } from '#compiler'
import { makeIndex } from '../../packages/compiler/src/build/make-index.ts'
import { splitWork } from '../../packages/compiler/src/build/split.ts'
import { hasOfficialBuild } from '../../packages/compiler/src/solc/native.ts'
import { failure, fakeSolc, machine, project, withVariables } from './project.ts'

const artifacts = ({ build }) =>
  build.contracts.map(({ artifactPath }) => artifactPath.slice(build.descriptor.out.length + 1))

/** Records its arguments, and installs a solc-js that compiles nothing. */
const FAKE_NPM = `#!${process.execPath}
const fs = require('fs')
if (process.argv[2] === 'prefix') process.exit()
process.chdir(process.argv[4].replace('--prefix=', ''))
fs.appendFileSync(process.env.HOME + '/npm.log', process.argv.slice(2).join(' ') + '\\n')
const version = process.argv[3].split(/[@-]/)[1]
if (version === '0.8.999') { console.error('no such version'); process.exit(1) }
fs.mkdirSync('node_modules/solc', { recursive: true })
fs.writeFileSync('node_modules/solc/soljson.js', \`module.exports = {
  _solidity_compile: 1, _malloc: () => 0, HEAPU8: new Uint8Array(1e5),
  cwrap: (name) => () => (name === 'solidity_version' ? '\${version}+commit.0' : '{}'),
}\`)
`

describe('choosing compilers', () => {
  let home: ReturnType<typeof machine>
  withVariables(() => {
    home = machine({
      '.svm/0.7.6/solc-0.7.6': fakeSolc('0.7.6'),
      '.svm/0.8.10/solc-0.8.10': fakeSolc('0.8.10'),
      '.svm/0.8.20/solc-0.8.20': fakeSolc('0.8.20'),
      'bin/npm': FAKE_NPM,
    })
    return home.variables
  })

  it("takes one version for all from forge's store where it can", async () => {
    const { build } = await project({
      'src/A.sol': 'pragma solidity ^0.8.0; contract A {}',
      'src/B.sol': 'pragma solidity >=0.8.0<0.8.15; contract B {}',
    }).compile()
    expect(build.contracts.map(({ version }) => version)).to.deep.equal(['0.8.10', '0.8.10'])
  })

  it('builds shared sources with each version, and with the settings that it knows', async () => {
    const { compile, json } = project({
      'src/New.sol': 'pragma solidity ^0.8.0; import "./Shared.sol"; contract New {}',
      'src/Old.sol': 'pragma solidity ^0.7.0; import "./Shared.sol"; contract Old {}',
      'src/Shared.sol': 'contract Shared {}',
    })
    expect(artifacts(await compile())).to.deep.equal([
      'New.sol/New.json',
      'Old.sol/Old.json',
      'Shared.sol/Shared.0.7.6.json',
      'Shared.sol/Shared.0.8.20.json',
    ])
    expect((await compile()).build.contracts.map(({ id }) => id)).to.include.members([
      'src/New.sol:New',
      'src/Shared.sol:Shared.0.7.6',
      'src/Shared.sol:Shared.0.8.20',
    ])
    const { settings } = json('out/Old.sol/Old.json').metadata
    expect(settings.evmVersion).to.equal('istanbul')
    expect(settings.metadata).to.deep.equal({ useLiteralContent: false, bytecodeHash: 'ipfs' })
    expect(json('out/New.sol/New.json').metadata.settings.evmVersion).to.equal('shanghai')
  })

  it('follows compilation restrictions', async () => {
    const { compile, json } = project({
      'foundry.toml': `[profile.default]
        additional_compiler_profiles = [{ name = "ir", via_ir = true, optimizer_runs = 9 }]
        compilation_restrictions = [{ paths = "src/Big*", via_ir = true, version = "=0.8.10" }]`,
      'src/Big.sol': 'import "./Small.sol"; contract Big {}',
      'src/Small.sol': 'contract Small {}',
    })
    expect(artifacts(await compile())).to.deep.equal([
      'Big.sol/Big.json',
      'Small.sol/Small.ir.json',
      'Small.sol/Small.json',
    ])
    const { version, settings } = json('out/Big.sol/Big.json').metadata
    expect(version).to.equal('0.8.10')
    expect(settings).to.deep.include({ viaIR: true, optimizer: { enabled: true, runs: 9 } })
    const error = await failure(compile({}, { additionalCompilerProfiles: [] }))
    expect(error.message).to.include('No compiler profile meets')
  })

  it('names the pragmas that conflict', async () => {
    const { compile } = project({
      'src/A.sol': 'pragma solidity ^0.8.0; import "./B.sol";',
      'src/B.sol': 'pragma solidity ^0.7.0;',
    })
    const { message } = await failure(compile())
    expect(message).to.include('src/A.sol needs ^0.8.0\n  src/B.sol needs ^0.7.0')
  })

  it('fetches the newest suitable version once, without scripts, and never offline', async () => {
    const files = { 'src/A.sol': 'pragma solidity ^0.6.2;' }
    for (const overrides of [{ offline: true }, { offline: true, solc: '0.6.12' }]) {
      expect((await failure(project(files).compile({}, overrides))).message).to.include('offline')
    }
    expect(existsSync(home.path('npm.log'))).to.equal(false)

    const events = []
    await project(files).compile({ onProgress: (event) => events.push(event) })
    await project(files).compile({}, { offline: true })
    const [versions, installable] = [['0.6.12'], ['0.6.12'].filter(hasOfficialBuild)]
    expect(events).to.deep.equal([
      { kind: 'fetching', version: '0.6.12' },
      { kind: 'compiling', versions, installable, files: 1, done: 0 },
      { kind: 'compiling', versions, installable, files: 1, done: 1 },
    ])
    const log = readFileSync(home.path('npm.log'), 'utf8')
    expect(log).to.match(/^install solc@0\.6\.12 .*--ignore-scripts.*\n$/)
  })

  it('fetches the corrected package of a version that was published twice', async () => {
    await project({ 'src/A.sol': 'pragma solidity 0.8.7;' }).compile()
    expect(readFileSync(home.path('npm.log'), 'utf8')).to.match(/^install solc@0\.8\.7-fixed /)
  })

  it('fetches a compiler again when its copy is damaged', async () => {
    home.write({ 'cache/cheatvm/solc/0.6.12/soljson.cjs': '' })
    const { compiled } = await project({ 'src/A.sol': 'pragma solidity 0.6.12;' }).compile()
    expect(compiled).to.deep.equal(['src/A.sol'])
  })

  for (const [solc, message] of [
    ['0.8.999', /Cannot fetch solc 0\.8\.999.*no such version/s],
    ['./missing', /neither a version nor a program/],
    ['./crash', /solc 0\.8\.1 .* crashed.*exit code 3\nout of memory/s],
    ['./killed', /crashed.*SIGKILL/s],
    ['./garbled', /crashed.*JSON/s],
  ]) {
    it(`reports a compiler that cannot run: ${solc}`, async () => {
      const script = (body) =>
        `#!/bin/sh\n[ "$1" = --version ] && exec echo Version: 0.8.1\n${body}`
      const { compile } = project({
        crash: script('echo out of memory >&2; exit 3'),
        killed: script('kill -9 $$'),
        garbled: script('echo {'),
        'src/A.sol': '',
      })
      const error = await failure(compile({}, { solc }))
      // What is imported late comes from a second copy of the sources, with classes of its own.
      expect(error.constructor.name).to.equal(ProjectError.name)
      expect(error.message).to.match(message)
    })
  }
})

describe('a library that two compilers built', () => {
  it('is deployed from the build of the contract that links to it', async () => {
    const profile = { name: 'default' }
    const [library, user] = ['Lib.sol', 'User.sol'].map((name) => ({
      name,
      file: { contracts: [] },
    }))
    const target = (source, version, name, links = []) => ({
      source,
      group: { compiler: { version }, profile, entries: [] },
      unit: { contracts: [{ name, links, errorsAndEvents: [] }] },
    })
    const { contracts, libraries } = await makeIndex({ sources: [] }, [
      target(library, '0.7.6', 'Lib'),
      target(library, '0.8.20', 'Lib'),
      target(user, '0.8.20', 'User', ['Lib.sol:Lib']),
    ])
    expect(libraries.map(({ contract }) => contracts[contract].id)).to.deep.equal([
      'Lib.sol:Lib.0.8.20',
    ])
  })
})

describe('splitWork', () => {
  const items = (...sizes) => {
    const { path } = project(
      Object.fromEntries(sizes.map((size, name) => [name, ' '.repeat(size)])),
    )
    return sizes.map((size, name) => ({
      size,
      source: { path: path(String(name)), imports: [], file: { contracts: [{}] } },
    }))
  }
  const split = (sizes, limit) =>
    splitWork(items(...sizes), limit).map((part) => part.map(({ size }) => size))

  it('balances large work over the cores', () => {
    expect(split([50_000, 100_000, 60_000], 2)).to.deep.equal([[100_000], [60_000, 50_000]])
  })

  it('keeps small work whole', () => {
    expect(split([300, 200, 100], 8)).to.deep.equal([[300, 200, 100]])
  })
})
