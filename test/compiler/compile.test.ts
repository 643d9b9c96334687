import { readFileSync } from 'node:fs'
import { expect } from 'chai'
import { getCreateAddress, hexlify, id } from 'ethers'
import {
  CompileError,
  type CompileResult,
  LIBRARY_DEPLOYER,
  openBuild,
  ProjectError,
} from '#compiler'
import { failure, fakeSolc, project } from './project.ts'

const PRAGMA = 'pragma solidity ^0.8.0;\n'
const PINNED = '0x00000000000000000000000000000000000000aa'
const library = (name, body = '1') =>
  `library ${name} { function f() external pure returns (uint) { return ${body}; } }`

describe('compiling with solc-js', () => {
  let scratch: ReturnType<typeof project>
  let result: CompileResult
  const named = (name) => result.build.contracts.find((contract) => contract.name === name)

  before(async () => {
    scratch = project({
      'foundry.toml': `[profile.default]
        libraries = ["dep/Pinned.sol:Pinned:${PINNED}"]
        ast = true
        extra_output = ["storage-layout"]
        extra_output_files = ["abi"]`,
      'lib/dep/src/Pinned.sol': PRAGMA + library('Pinned'),
      'src/Zeta.sol': PRAGMA + library('Zeta') + library('Unused'),
      'src/deep/Alpha.sol': `${PRAGMA}import "src/Zeta.sol"; ${library('Alpha', 'Zeta.f()')}`,
      'src/User.sol': `\uFEFF${PRAGMA}import "./deep/Alpha.sol"; import "dep/Pinned.sol";\r
        /// forge-config: default.fuzz.runs = 3
        contract User {
          error Refused(uint why);
          event Used();
          uint stored;
          uint immutable fixedValue;
          constructor(uint value) { fixedValue = value; }
          function use() external view returns (uint) { uint unused; return Alpha.f() + Pinned.f() + fixedValue; }
        }
        interface Empty {}
        // ${'large input '.repeat(300_000)}`,
      'src/Raw.yul': 'object "Raw" { code { sstore(0, 1) } }',
      'src/Other.vy': '',
    })
    result = await scratch.compile()
  })

  it('summarises contracts, errors and events', () => {
    expect(named('User')).to.deep.include({
      id: 'src/User.sol:User',
      artifactPath: scratch.path('out/User.sol/User.json'),
      hasCode: true,
      constructorTakesArguments: true,
      selectors: { 'use()': id('use()').slice(0, 10) },
      inlineConfig: [{ settings: [{ line: 3, text: 'default.fuzz.runs = 3' }] }],
    })
    expect(named('Empty').hasCode).to.equal(false)
    const { errors, events } = result.build.errorsAndEvents()
    expect([...errors, ...events].map(({ name }) => name)).to.deep.equal(['Refused', 'Used'])
  })

  it('links the libraries in use, by nonce in the order of their artifacts', () => {
    const [alpha, zeta] = [0, 1].map((nonce) =>
      getCreateAddress({ from: LIBRARY_DEPLOYER, nonce }).toLowerCase(),
    )
    const { libraries, details } = result.build
    expect(libraries.map(({ contract, address }) => [contract.name, address])).to.deep.equal([
      ['Alpha', alpha],
      ['Zeta', zeta],
    ])
    const { creation, deployed } = details(named('User'))
    for (const { bytes } of [creation, deployed]) {
      expect(hexlify(bytes)).to.include(alpha.slice(2)).and.include(PINNED.slice(2))
    }
    expect(hexlify(details(named('Alpha')).deployed.bytes)).to.include(zeta.slice(2))
    expect(Object.keys(deployed.immutableReferences)).to.have.length(1)
  })

  it('opens again from a cloned descriptor, with source maps', () => {
    const build = openBuild(structuredClone(result.build.descriptor))
    const user = structuredClone(named('User'))
    const { deployed, sourceIds } = build.details(user)
    expect(deployed).to.deep.equal(result.build.details(user).deployed)
    const [start, length, file] = deployed.sourceMap.split(/[:;]/).map(Number)
    expect(build.sourceText(sourceIds[file]).slice(start, start + length)).to.match(
      /^contract User.*}$/s,
    )
  })

  it("writes forge's artifacts, unlinked, with the extra outputs", () => {
    const artifact = scratch.json('out/User.sol/User.json')
    expect(Object.keys(artifact).join()).to.equal(
      'abi,bytecode,deployedBytecode,methodIdentifiers,rawMetadata,metadata,ast,storageLayout,id',
    )
    expect(artifact.bytecode.object).to.match(/^0x.*__\$[\da-f]{34}\$__/)
    expect(artifact.ast.absolutePath).to.equal('src/User.sol')
    expect(artifact.storageLayout.storage[0].label).to.equal('stored')
    expect(artifact.metadata.settings.remappings).to.deep.equal(['dep/=lib/dep/src/'])
    expect(scratch.json('out/User.sol/User.abi.json')).to.deep.equal(artifact.abi)
    expect(scratch.json('out/Raw.yul/Raw.json').bytecode.object).to.match(/^0x60015f55(00)?$/)
  })

  it('returns the warnings that are not ignored', () => {
    expect(result.warnings.map(({ source, code }) => [source, code])).to.deep.equal([
      ['src/User.sol', 2072],
      ['src/Other.vy', undefined],
    ])
  })

  it('shows the file, line and source of an error, without terminal escapes', async () => {
    const source = `${PRAGMA}// é\r\ncontract A { uint x = missing; /* \u001b[2J */ }`
    const error = await failure(project({ 'src/A.sol': source }).compile())
    expect(error).to.be.instanceOf(CompileError)
    expect(error.message).to.include('src/A.sol:3:23').and.include('uint x = missing;')
    expect(error.message).not.to.include('\u001b')
  })

  it('fails on a warning under deny, even one that is cached', async () => {
    const { compile } = project({
      'src/A.sol': `${PRAGMA}contract A { function f() external {uint x;} }`,
    })
    await compile()
    const error = await failure(compile({}, { deny: 'warnings' }))
    expect(error.diagnostics.map(({ code }) => code)).to.include(2072)
  })
})

describe('resolving imports', () => {
  const compile = (files) => project({ solc: fakeSolc(), ...files }).compile({}, { solc: './solc' })

  it('names sources as solc does: by context, longest prefix and the root of a dependency', async () => {
    const { build } = await compile({
      'remappings.txt': 'x/=lib/x1/\nx/deep/=lib/x2/\nlib/dep:x/=lib/x3/',
      'src/A.sol': 'import "x/X.sol"; import "x/deep/X.sol"; import "dep/D.sol"; import "./A.sol";',
      'lib/dep/src/D.sol': 'import "x/X.sol"; import "src/Own.sol";',
      'lib/dep/src/Own.sol': '',
      'lib/x1/X.sol': '',
      'lib/x2/X.sol': '',
      'lib/x3/X.sol': '',
    })
    expect(build.sources).to.deep.equal([
      'lib/dep/src/D.sol',
      'lib/x1/X.sol',
      'lib/x2/X.sol',
      'lib/x3/X.sol',
      'src/A.sol',
      'src/Own.sol',
    ])
  })

  it('serves cheatvm/ from this package, with no remapping, unless the user has one', async () => {
    const files = { 'src/A.sol': 'import "cheatvm/Test.sol"; contract A {}' }
    const ours = readFileSync(new URL('../../contracts/Test.sol', import.meta.url), 'utf8')
    const { build } = await compile(files)
    expect(build.sourceText('cheatvm/Test.sol')).to.equal(ours)
    const installed = await compile({ ...files, 'node_modules/cheatvm/contracts/Vm.sol': '' })
    expect(installed.build.sources.filter((source) => source.endsWith('/Test.sol'))).to.have.length(
      1,
    )
    const remapped = await compile({
      ...files,
      'remappings.txt': 'cheatvm/=my/',
      'my/Test.sol': '',
    })
    expect(remapped.build.sources).to.deep.equal(['my/Test.sol', 'src/A.sol'])
  })

  it('names the line of an import that leads nowhere', async () => {
    const error = await failure(compile({ 'src/A.sol': '\nimport "gone/B.sol";' }))
    expect(error).to.be.instanceOf(ProjectError)
    expect(error.message).to.match(/^src\/A\.sol:2: cannot resolve "gone\/B\.sol".*add a remapping/)
  })
})
