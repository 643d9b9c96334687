import fs, {
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { join } from 'node:path'
import { expect } from 'chai'
import { ProjectError } from '#compiler'
import { failure, fakeSolc, project, withVariables } from './project.ts'

const ALL = ['lib/dep/src/Dep.sol', 'src/A.sol', 'src/B.sol', 'test/A.t.sol']

async function built(files) {
  const scratch = project({
    solc: fakeSolc(),
    'foundry.toml': '[profile.default]\nsolc = "./solc"',
    'lib/dep/src/Dep.sol': 'contract Dep {}',
    'src/A.sol': 'import "dep/Dep.sol"; contract A {}',
    'src/B.sol': 'contract B {}',
    'test/A.t.sol': 'import "../src/A.sol"; contract ATest {}',
    ...files,
  })
  const { build } = await scratch.compile()
  const recompiled = async (overrides) => (await scratch.compile({}, overrides)).compiled
  return { ...scratch, recompiled, directory: build.descriptor.directory }
}

describe('the build cache', () => {
  it('recompiles an edited file and its importers, and remembers the version before', async () => {
    const { write, recompiled, json } = await built()
    expect(await recompiled()).to.deep.equal([])
    write({ 'lib/dep/src/Dep.sol': 'contract Dep { }' })
    expect(await recompiled()).to.deep.equal(['lib/dep/src/Dep.sol', 'src/A.sol', 'test/A.t.sol'])
    write({ 'lib/dep/src/Dep.sol': 'contract Dep {}' })
    expect(await recompiled()).to.deep.equal([])
    expect(json('out/Dep.sol/Dep.json').metadata.content).to.equal('contract Dep {}')
  })

  it('compiles only what a rewrite changes, and its importers, for each version of it', async () => {
    const { compile, recompiled } = await built()
    const rewritten = async (version) => {
      const apply = (source, text) => (source === 'src/A.sol' ? `${text} // ${version}` : text)
      return (await compile({ rewrite: { id: 'note', version, apply }, publishes: false })).compiled
    }
    expect(await rewritten('1')).to.deep.equal(['src/A.sol', 'test/A.t.sol'])
    expect(await rewritten('2')).to.deep.equal(['src/A.sol', 'test/A.t.sol'])
    expect(await rewritten('1')).to.deep.equal([])
    expect(await recompiled()).to.deep.equal([])
  })

  it('compiles a linked test again for a contract before it only if its gas could move', async () => {
    const { write, recompiled } = await built({
      'foundry.toml': '[profile.default]\nsolc = "./solc"\ndynamic_test_linking = true',
      'test/A.t.sol': 'import "./Base.sol"; contract ATest {}',
      'test/Base.sol': `import "../src/A.sol";
        contract Helper { A a = new A(); } contract Base { Helper helper = new Helper(); }`,
      'test/Heir.t.sol': 'import "./Base.sol"; contract HeirTest is Base {}',
      'test/Own.t.sol': `import {B as Renamed} from "../src/B.sol";
        contract Own { Renamed b = new Renamed(); } contract OwnTest { Own own = new Own(); }`,
    })
    write({ 'test/A.t.sol': 'import "./Base.sol"; contract ATest {} contract Added {}' })
    expect(await recompiled()).to.deep.equal(['test/A.t.sol', 'test/Own.t.sol'])
  })

  it('sees an edit that keeps the size and the modification time', async () => {
    const { write, recompiled, path } = await built()
    const now = Date.now
    Date.now = () => now() + 60_000
    try {
      utimesSync(path('src/B.sol'), 1, 1)
      await recompiled()
      await new Promise((resolve) => setTimeout(resolve, 20))
      write({ 'src/B.sol': 'contract C {}' })
      utimesSync(path('src/B.sol'), 1, 1)
      expect(await recompiled()).to.deep.equal(['src/B.sol'])
    } finally {
      Date.now = now
    }
  })

  it('recompiles for another setting, remapping or compiler, and when forced', async () => {
    const { write, recompiled } = await built()
    expect(await recompiled({ ffi: true })).to.deep.equal([])
    expect(await recompiled({ viaIr: true })).to.deep.equal(ALL)
    expect(await recompiled({ remappings: ['x/=y/'] })).to.deep.equal(ALL)
    expect(await recompiled({ force: true })).to.deep.equal(ALL)
    write({ solc: `${fakeSolc()}\n` })
    expect(await recompiled()).to.deep.equal(ALL)
  })

  it('treats a byte-order mark and CRLF as no change', async () => {
    const { write, recompiled } = await built({ 'src/B.sol': 'contract B {\n}\n' })
    write({ 'src/B.sol': '\uFEFFcontract B {\r\n}\r\n' })
    expect(await recompiled()).to.deep.equal([])
  })

  it('compiles src and only the selected tests', async () => {
    const { compile } = await built({
      'test/B.t.sol': 'contract BTest {}',
      'script/S.sol': 'contract S {}',
    })
    const names = async (...args) =>
      (await compile(...args)).build.contracts.map(({ name }) => name)
    const testFiles = (_source, contracts) => contracts.includes('BTest')
    expect(await names({ testFiles })).to.deep.equal(['A', 'B', 'BTest', 'Dep'])
    expect(await names({}, { skip: ['.t.sol', 'src/B.sol'] })).to.deep.equal(['A', 'Dep', 'S'])
  })

  it('compiles only the test files that can have, or inherit, a test of the wanted name', async () => {
    const { compile } = await built({
      'test/Base.sol': 'abstract contract Base { function testWanted() public {} }',
      'test/Heir.t.sol': 'import "./Base.sol"; contract Heir is Base {}',
      'test/Other.t.sol': 'contract Other { function testOther() public { testWanted; } }',
    })
    const { build } = await compile({
      testFiles: () => true,
      testNames: (name) => name === 'testWanted',
    })
    expect(build.contracts.map(({ name }) => name)).to.deep.equal(['A', 'B', 'Base', 'Dep', 'Heir'])
  })

  it('keeps a rewritten build of some sources apart from the real one', async () => {
    const { compile, recompiled, json } = await built()
    const rewritten = (id) =>
      compile({
        entries: ['src/A.sol'],
        publishes: false,
        rewrite: { id, apply: (_source, text) => text.replace('contract A', `contract ${id}`) },
      })
    for (const id of ['One', 'Two']) {
      expect((await rewritten(id)).build.contracts.map(({ name }) => name)).to.deep.equal([
        id,
        'Dep',
      ])
    }
    expect(json('out/A.sol/A.json').metadata.content).to.include('contract A {}')
    expect(await recompiled()).to.deep.equal([])
  })

  it('notices a deleted file, and a link that leads elsewhere', async () => {
    const { path, recompiled, compile } = await built({ 'v2/dep/src/Dep.sol': 'contract Dep2 {}' })
    renameSync(path('lib'), path('v1'))
    symlinkSync(path('v1'), path('lib'))
    expect(await recompiled()).to.deep.equal([])
    rmSync(path('lib'))
    symlinkSync(path('v2'), path('lib'))
    rmSync(path('test/A.t.sol'))
    expect((await compile()).build.contracts.map(({ name }) => name)).to.deep.equal([
      'A',
      'B',
      'Dep2',
    ])
  })

  it('is usable after a run that ended at any of its writes', async () => {
    const { compile, write, json } = await built()
    const writeFile = fs.writeFileSync
    const replaceWrite = (replacement) => {
      fs.writeFileSync = replacement
      syncBuiltinESMExports()
    }
    let writes = 0
    for (let isCutShort = true; isCutShort; writes++) {
      const content = `contract B { /* ${writes} */ }`
      write({ 'src/B.sol': content })
      let left = writes
      replaceWrite((...args) => {
        if (left-- <= 0) throw new Error('killed')
        writeFile(...args)
      })
      isCutShort = await compile().then(
        () => false,
        () => true,
      )
      replaceWrite(writeFile)
      const { build } = await compile()
      expect(build.contracts.map((one) => build.details(one).creation.bytes.length)).to.deep.equal([
        1, 1, 1, 1,
      ])
      expect(json('out/B.sol/B.json').metadata.content).to.equal(content)
    }
    expect(writes).to.be.above(5)
  })

  it('recovers from lost and damaged files', async () => {
    const { recompiled, directory, path, write } = await built()
    const files = (pattern) => readdirSync(directory).filter((file) => pattern.test(file))
    rmSync(path('out'), { recursive: true })
    write({ [join(directory.slice(path('').length), files(/^index/)[0])]: '{"contr' })
    expect(await recompiled()).to.deep.equal([])
    expect(existsSync(path('out/A.sol/A.json'))).to.equal(true)
    rmSync(join(directory, files(/code/)[0]))
    expect(await recompiled()).to.have.length(1)
  })

  for (const [how, damage] of Object.entries({
    emptied: () => '',
    zeroed: (text) => text.slice(0, 20).padEnd(text.length, '\0'),
    'changed but still JSON': (text) => text.replace(/"(0x)?00"/, '"$1ff"').replace('"A"', '"Z"'),
  })) {
    it(`is rebuilt whichever kind of its files is ${how}`, async () => {
      const { compile, directory, path, json } = await built()
      const artifact = json('out/A.sol/A.json')
      for (const kind of [/\.code\./, /\.artifact\./, /json$/]) {
        for (const name of readdirSync(directory).filter((name) => kind.test(name))) {
          writeFileSync(join(directory, name), damage(readFileSync(join(directory, name), 'utf8')))
        }
        rmSync(path('out'), { recursive: true })
        const { build } = await compile()
        expect(json('out/A.sol/A.json')).to.deep.equal(artifact)
        expect(build.contracts[0].name).to.equal('A')
        expect(build.details(build.contracts[0]).creation.bytes).to.deep.equal(Uint8Array.of(0))
      }
    })
  }

  it('drops what no build has used for a month, and nothing in use', async () => {
    const { recompiled, directory, write } = await built()
    for (const file of readdirSync(directory)) utimesSync(join(directory, file), 1, 1)
    const before = readdirSync(directory).length
    write({ 'src/B.sol': 'contract B { }' })
    await recompiled()
    expect(readdirSync(directory)).to.have.length(before)
    expect(await recompiled()).to.deep.equal([])
  })

  it('serves runs at once', async () => {
    const { compile, recompiled } = await built()
    const results = await Promise.all([1, 2, 3].map(() => compile({}, { viaIr: true })))
    for (const { build } of results) {
      expect(build.details(build.contracts[0]).creation.bytes).to.deep.equal(Uint8Array.of(0))
    }
    expect(await recompiled({ viaIr: true })).to.deep.equal([])
  })
})

// Permissions do not bind root, so a file stands where each folder should be.
describe('a project that cannot be written to', () => {
  let home
  withVariables(() => {
    home = project({ file: '' })
    return { XDG_CACHE_HOME: home.root }
  })
  const blocked = () =>
    project({
      solc: fakeSolc(),
      'foundry.toml': '[profile.default]\nsolc = "./solc"',
      'src/A.sol': 'contract A {}',
      cache: '',
      out: '',
    })
  const forTests = { testFiles: () => true }

  it("is compiled once, into the user's cache", async () => {
    const { compile } = blocked()
    const { build, compiled, warnings } = await compile(forTests)
    expect(compiled).to.deep.equal(['src/A.sol'])
    expect(build.descriptor.directory).to.include(home.root)
    expect(warnings[0].text).to.include('out cannot be written to')
    expect((await compile(forTests)).compiled).to.deep.equal([])
  })

  it('is compiled although the user has no cache either', async () => {
    process.env.XDG_CACHE_HOME = home.path('file')
    const { build } = await blocked().compile(forTests)
    expect(build.details(build.contracts[0]).creation.bytes).to.deep.equal(Uint8Array.of(0))
  })

  it('fails a build, whose result is the artifacts', async () => {
    const error = await failure(blocked().compile())
    expect(error).to.be.instanceOf(ProjectError)
    expect(error.message).to.match(/Cannot write .*A\.json/)
  })
})

describe('artifacts', () => {
  it('of files with one name get more of their path, and those of lost contracts go', async () => {
    const { path, json, write, recompiled } = await built({ 'test/mocks/B.sol': 'contract B { }' })
    expect(json('out/B.sol/B.json').metadata.content).to.equal('contract B {}')
    expect(json('out/mocks/B.sol/B.json').metadata.content).to.equal('contract B { }')
    rmSync(path('test/mocks/B.sol'))
    write({ 'src/B.sol': 'contract Renamed {}' })
    await recompiled()
    expect(readdirSync(path('out/B.sol'))).to.deep.equal(['Renamed.json'])
    expect(existsSync(path('out/mocks/B.sol/B.json'))).to.equal(false)
  })

  it('get their extra files when an output that they had is asked for as one', async () => {
    const { json, recompiled } = await built()
    await recompiled({ extraOutput: ['abi'] })
    await recompiled({ extraOutputFiles: ['abi'] })
    expect(json('out/B.sol/B.abi.json')).to.deep.equal([])
  })

  it('are written again when damaged, as are their extra files', async () => {
    const { json, write, recompiled } = await built()
    const overrides = { extraOutputFiles: ['abi'] }
    await recompiled(overrides)
    const artifact = json('out/B.sol/B.json')
    write({
      'out/A.sol/A.abi.json': '',
      'out/B.sol/B.json': JSON.stringify({ ...artifact, abi: [{}] }),
    })
    expect(await recompiled(overrides)).to.deep.equal([])
    expect(json('out/A.sol/A.abi.json')).to.deep.equal([])
    expect(json('out/B.sol/B.json')).to.deep.equal(artifact)
  })

  it('that forge wrote stay if equal, and are struck from its cache if replaced', async () => {
    const { path, json, write, recompiled } = await built()
    const entry = (name) => ({
      artifacts: { [name]: { '0.8.30': { default: { path: `${name}.sol/${name}.json` } } } },
    })
    write({
      'cache/solidity-files-cache.json': JSON.stringify({
        files: { 'src/A.sol': entry('A'), 'src/B.sol': entry('B') },
      }),
      'out/A.sol/A.json': JSON.stringify(json('out/A.sol/A.json'), undefined, 1),
      'out/B.sol/B.json': JSON.stringify({ bytecode: { object: '0xff' } }),
    })
    const { size } = statSync(path('out/A.sol/A.json'))
    await recompiled()
    expect(statSync(path('out/A.sol/A.json')).size).to.equal(size)
    expect(json('out/B.sol/B.json').bytecode.object).to.equal('0x00')
    expect(json('cache/solidity-files-cache.json').files).to.have.all.keys('src/A.sol')
  })
})
